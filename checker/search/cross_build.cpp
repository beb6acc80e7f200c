#include "checker/search/cross_build.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "checker/diagnose/source_names.h"
#include "checker/witness/concretise.h"

namespace cldrift::checker {
namespace {

class Runs {
 public:
  Runs(SearchState& state, const Contrast& contrast)
      : machines{executor::Machine(*contrast.sides[0].model), executor::Machine(*contrast.sides[1].model)},
        state_(state),
        contrast_(contrast) {}

  Machines machines;
  executor::Item item = 0;  // that stored the gap

  // The gap that is widest for the size of its values.
  std::optional<Gap> compare(std::array<const executor::Inputs*, 2> inputs) {
    executor::Limits limits = state_.runner.whole_launch();
    limits.stops_at_race = !contrast_.allows_races;
    // A race has been seen in a part of this launch, so the whole is worth its cost.
    limits.steps = contrast_.allows_races ? limits.steps + 64 * inputs[0]->geometry().items()
                                          : std::min(limits.steps, 2 * state_.problem.budget.search_steps);
    for (std::size_t run = 0; run < 2; ++run) {
      const Side& side = contrast_.sides.at(run);
      const executor::Tape tape(*side.model, fp_models::ieee(*side.model),
                                ValueSet(side.model->kernel.ops.size()), side.schedule);
      const executor::Outcome& outcome = machines.at(run).run(tape, *inputs.at(run), limits);
      state_.runner.spent += outcome.steps + tape.code.size();
      if (outcome.ending != executor::Ending::cleanly) return std::nullopt;
    }
    std::optional<Gap> widest;
    for (const executor::Written& written : machines[0].memory().results()) {
      std::optional<Gap> gap = gap_at(state_.problem.model, machines, written);
      if (!gap && contrast_.allows_races) gap = unset_in_one_run(written);
      if (!gap || (gap->is_nonfinite_flip() && !contrast_.counts_nonfinite) || !contrast_.counts(*gap) ||
          state_.problem.question.accepts(gap->place.object, gap->scalar, gap->bits[0], gap->bits[1]) ||
          (widest && state_.scales.relative(*gap) <= state_.scales.relative(*widest)))
        continue;
      widest = gap;
      item = written.item;
    }
    return widest;
  }

 private:
  // A read that comes too early finds local memory unset. That may hold anything, and holds zeros here.
  std::optional<Gap> unset_in_one_run(const executor::Written& written) {
    const executor::Value a = machines[0].memory().peek(written.place, written.type);
    const executor::Value b = machines[1].memory().peek(written.place, written.type);
    const Gap gap{written.place, {written.type, ir::is_float(written.type)}, {a.bits, b.bits}, written.op};
    return (a.undefined == 0) != (b.undefined == 0) && gap.value(0) != gap.value(1) ? std::optional(gap)
                                                                                    : std::nullopt;
  }

  SearchState& state_;
  const Contrast& contrast_;
};

}  // namespace

std::optional<Shown> show(SearchState& state, const Contrast& contrast, const Sample& sample) {
  const auto& [first, second] = contrast.sides;
  if (std::max(first.shape.items(), second.shape.items()) > max_witness_items) return std::nullopt;
  Runs runs(state, contrast);
  std::array samples{sample, sample};
  samples[0].shape = first.shape;
  samples[1].shape = second.shape;
  if (!samples[1].meets_relations() || !runs.compare({&samples[0], &samples[1]})) return std::nullopt;
  const std::optional<ir::Launch> launch = launch_from(state.subject, samples[0], runs.machines);
  if (!launch) return std::nullopt;
  const ir::Launch other{second.shape, launch->arguments};
  const std::array inputs{executor::LaunchInputs(*launch), executor::LaunchInputs(other)};
  const std::optional<Gap> gap = runs.compare({&inputs[0], &inputs[1]});
  if (!gap) return std::nullopt;

  state.verdicts.overrule(gap->store, Engine::search);
  for (const Measure measure : {Measure::absolute, Measure::relative})
    state.verdicts.overrule_gap({gap->place.object, measure}, gap->size(measure));
  Shown shown{.gap = *gap};
  shown.finding.check = report::Check::order_dependence;
  shown.finding.is_ordinary = true;
  const std::string named = name_inputs(state.problem.model, *launch, runs.machines[0].memory(),
                                        state.problem.dependence.upstream(gap->store, Through::data));
  report::Witness& witness = shown.finding.witness =
      witness_of(state.problem.model, *launch, runs.machines, runs.item);
  for (std::size_t run = 0; run < 2; ++run) witness.runs[run].observed = gap->scalar.show(gap->bits.at(run));
  shown.note =
      fmt::format("{}{} is {} {} and {} {}", named, name_at(state.problem.model.kernel, *launch, gap->place),
                  witness.runs[0].observed, first.label, witness.runs[1].observed, second.label);
  return shown;
}

}  // namespace cldrift::checker
