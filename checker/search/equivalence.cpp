#include "checker/search/equivalence.h"

#include <algorithm>
#include <cmath>

#include "checker/diagnose/severity.h"

namespace cldrift::checker {
namespace {

using executor::Ending;

constexpr unsigned launches = 256;
constexpr unsigned fewest_compared = 8;
constexpr unsigned launches_per_outlier = 32;
constexpr std::uint64_t steps_per_launch = 500'000;
constexpr std::uint64_t steps_in_all = 8'000'000;
constexpr int bits_for_rounding = 8;

bool has_same_arguments(const ir::Kernel& a, const ir::Kernel& b) {
  return std::ranges::equal(a.objects, b.objects, [](const ir::Object& x, const ir::Object& y) {
    return x.role == y.role && (!x.is_argument() || x.layout.size == y.layout.size);
  });
}

bool is_beyond_rounding(const Gap& gap, const Scales& scales) {
  if (!ir::is_float(gap.scalar.type)) return true;
  if (gap.is_nonfinite_flip()) return std::isfinite(gap.value(0)) || std::isfinite(gap.value(1));
  const int precision = ir::format_of(gap.scalar.type).precision;
  return scales.relative(gap) > std::ldexp(1.0L, std::min(bits_for_rounding, precision / 3) - precision);
}

bool results_part(const Model& model, Machines& machines, const Scales& scales) {
  const std::vector<executor::Written> results = machines[0].memory().results();
  return results.size() != machines[1].memory().results().size() ||
         std::ranges::any_of(results, [&](const executor::Written& written) {
           const std::optional<Gap> gap = gap_at(model, machines, written);
           return gap && is_beyond_rounding(*gap, scales);
         });
}

}  // namespace

bool computes_alike(const Model& before, const Model& after, const ir::Question& question,
                    Scrutiny scrutiny) {
  if (!has_same_arguments(before.kernel, after.kernel)) return false;
  const Subject subject{before, question};
  const auto tape_of = [](const Model& model) {
    return executor::Tape(model, fp_models::ieee(model), ValueSet(model.kernel.ops.size()));
  };
  const std::array tapes{tape_of(before), tape_of(after)};
  Machines machines{executor::Machine(before), executor::Machine(after)};
  Scales scales(before);
  Random random{11};
  unsigned compared = 0;
  unsigned outliers = 0;
  std::uint64_t steps = 0;
  const std::uint64_t most_steps = scrutiny == Scrutiny::brief ? steps_in_all / 8 : steps_in_all;
  for (unsigned round = 0; round < launches && steps < most_steps; ++round) {
    const Sample sample = draw_sample(subject, random, round);
    if (sample.style == Style::extreme) continue;
    const executor::Limits limits{.steps = steps_per_launch,
                                  .only = executor::item_at(sample.shape, sample.focus),
                                  .stops_at_race = false};
    const executor::Outcome& first = machines[0].run(tapes[0], sample, limits);
    const executor::Outcome& second = machines[1].run(tapes[1], sample, limits);
    steps += first.steps + second.steps;
    if (first.ending == Ending::steps_spent || second.ending == Ending::steps_spent) continue;
    if (first.ending == Ending::cleanly && second.ending != Ending::cleanly) return false;
    if (is_plain(sample.style) || first.ending != second.ending || machines[0].memory().results().empty())
      continue;
    scales.learn(machines[0]);
    ++compared;
    outliers += results_part(before, machines, scales) ? 1 : 0;
  }
  return outliers * launches_per_outlier <= compared &&
         (scrutiny != Scrutiny::strict || compared >= fewest_compared);
}

}  // namespace cldrift::checker
