#include "tests/fuzz/index_trials.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "checker/generate/input_generator.h"
#include "executor/machine.h"
#include "symmetry/barriers.h"

namespace cldrift::fuzz {
namespace {

using executor::Ending;
using Words = std::vector<std::string>;

constexpr unsigned launch_count = 120;
constexpr std::uint64_t work = 20'000;

checker::Sample small_launch(const checker::Subject& subject, checker::Random& random) {
  checker::Sample sample(subject);
  sample.seed = random.bits();
  sample.width = 12;
  sample.shape.dimensions = subject.question.dimensions;
  for (unsigned d = 0; d < 3; ++d) {
    sample.shape.local[d] = subject.question.varies[d] ? random.between(1, 5) : 1;
    sample.shape.global[d] = sample.shape.local[d] * (subject.question.varies[d] ? random.between(1, 3) : 1);
  }
  const ir::Kernel& kernel = subject.model.kernel;
  for (const ir::ObjectId id : kernel.objects.ids()) {
    if (kernel.objects[id].role != ir::Role::value) continue;
    const ir::Scalar scalar = kernel.objects[id].layout.fields.at(0).scalar;
    sample.pinned[{id}] = scalar.bits(random.between(scalar.is_signed ? -3 : 0, 12));
  }
  return sample;
}

Words arguments_of(const executor::Memory& memory, const ir::Kernel& kernel) {
  Words words;
  for (const executor::Datum& datum : memory.inputs_read())
    if (const ir::Object& object = kernel.objects[datum.place.object]; object.role == ir::Role::value)
      words.push_back(object.name + " = " + datum.scalar.show(datum.bits));
  return words;
}

bool has(const std::vector<ValueId>& ops, ValueId op) { return std::ranges::count(ops, op) != 0; }

bool covers(const symmetry::PossibleRace& open, const executor::Race& race) {
  const auto [a, b] = race.ops;
  return (has(open.writes, a) && has(open.others, b)) || (has(open.writes, b) && has(open.others, a));
}

}  // namespace

void refute_indices(const Claims& claims, std::uint64_t seed, nlohmann::json& reply) {
  const fp_models::Model& model = claims.model;
  const checker::ValueSet none(model.kernel.ops.size());
  const std::vector<symmetry::PossibleRace> races =
      symmetry::possible_races(model, claims.question, none, work);
  const std::vector<symmetry::PossibleDivergence> divergences =
      symmetry::possible_divergences(model, claims.question, work);
  Words conditions;
  for (const auto& open : races)
    conditions.insert(conditions.end(), open.conditions.begin(), open.conditions.end());
  for (const auto& open : divergences)
    conditions.insert(conditions.end(), open.conditions.begin(), open.conditions.end());
  reply["race_free"] = races.empty();
  reply["conditional"] = !conditions.empty();
  const ir::Question conditioned = claims.question.stating(conditions);
  executor::Machine machine(model);
  const executor::Tape tape(model, fp_models::ieee(model), none);
  checker::Random random{seed};
  for (unsigned round = 0; round < launch_count; ++round) {
    const bool is_conditioned = round % 2 == 1;
    const checker::Subject subject{model, is_conditioned ? conditioned : claims.question};
    checker::Sample sample = small_launch(subject, random);
    std::erase_if(sample.pinned,
                  [&](const auto& entry) { return subject.question.restricts(entry.first.object); });
    if (!sample.settle() || sample.shape.items() > 1024) continue;
    const executor::Outcome& outcome = machine.run(tape, sample, {.steps = 200'000});
    const auto stands = [&](const auto& open) { return !is_conditioned || open.conditions.empty(); };
    const auto fault = [&](const char* kind) {
      return fault_at(model, outcome.ended_at, kind,
                      fmt::format("proved absent{}, but seen with the sizes {} and {}, and the arguments {}",
                                  is_conditioned ? fmt::format(" given {}", fmt::join(conditions, "; ")) : "",
                                  fmt::join(sample.shape.global, "x"), fmt::join(sample.shape.local, "x"),
                                  fmt::join(arguments_of(machine.memory(), model.kernel), ", ")));
    };
    const bool may_diverge = std::ranges::any_of(divergences, stands);
    if (outcome.ending == Ending::barrier_divergence && !may_diverge) throw fault("divergence");
    if (outcome.ending != Ending::race || may_diverge) continue;
    reply["raced"] = true;
    if (std::ranges::none_of(races, [&](const auto& open) {
          return stands(open) && covers(open, machine.memory().races.at(0));
        }))
      throw fault("race");
  }
}

}  // namespace cldrift::fuzz
