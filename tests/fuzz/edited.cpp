#include "tests/fuzz/edited.h"

#include <nlohmann/json.hpp>

#include "checker/diagnose/severity.h"

namespace cldrift::fuzz {
namespace {

using executor::Ending;

constexpr unsigned launch_count = 400;
constexpr std::uint64_t steps_in_all = 5'000'000;
constexpr ir::Real beyond_rounding = 1e-5L;

}  // namespace

void compare_edited(const ir::Kernel& before, const ir::Kernel& after, nlohmann::json& reply) {
  const std::array models{fp_models::mark(before, {}), fp_models::mark(after, {})};
  const auto tape_of = [](const fp_models::Model& model) {
    return executor::Tape(model, fp_models::ieee(model), checker::ValueSet(model.kernel.ops.size()));
  };
  const std::array tapes{tape_of(models[0]), tape_of(models[1])};
  checker::Machines machines{executor::Machine(models[0]), executor::Machine(models[1])};
  const ir::Question question(models[0].kernel, {});
  const checker::Subject subject{models[0], question};
  checker::Scales scales(models[0]);
  checker::Random random{987};
  std::map<std::string, unsigned> counts{{"compared", 0}, {"moved", 0}, {"far", 0}};
  std::uint64_t steps = 0;
  for (unsigned round = 0; round < launch_count && steps < steps_in_all; ++round) {
    const checker::Sample sample = draw_sample(subject, random, 2 * round + 1);
    if (sample.style >= checker::Style::plain) continue;
    const executor::Limits limits{
        .steps = 300'000, .only = executor::item_at(sample.shape, sample.focus), .stops_at_race = false};
    const Ending first = machines[0].run(tapes[0], sample, limits).ending;
    const Ending second = machines[1].run(tapes[1], sample, limits).ending;
    steps += machines[0].outcome().steps;
    if (first != Ending::cleanly || second == Ending::steps_spent || machines[0].memory().results().empty())
      continue;
    scales.learn(machines[0]);
    ir::Real widest = second == first ? 0 : 1;
    for (const executor::Written& written : machines[0].memory().results())
      if (const std::optional<checker::Gap> gap = checker::gap_at(models[0], machines, written))
        widest = std::max(widest, gap->is_nonfinite_flip() ? 1 : scales.relative(*gap));
    ++counts["compared"];
    counts["moved"] += widest > 0 ? 1 : 0;
    counts["far"] += widest > beyond_rounding ? 1 : 0;
  }
  reply = counts;
}

}  // namespace cldrift::fuzz
