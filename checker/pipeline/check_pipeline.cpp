// Carries ranges and gaps from stage to stage.
#include "checker/pipeline/check_pipeline.h"

#include <deque>
#include <set>

#include <fmt/core.h>

#include "bounds/abstract_value.h"
#include "checker/engines.h"
#include "checker/pipeline/pipeline_search.h"
#include "checker/prove/provers.h"
#include "checker/summary.h"

namespace cldrift::checker {
namespace {

// What is proved of one result, on any two platforms.
struct Carried {
  std::optional<ir::Range> range;
  std::optional<Real> gap;  // zero still leaves the sign of a zero open
};

Carried carried_out(const SearchState& state, ir::ObjectId output) {
  const Model& model = state.problem.model;
  const ir::Object& object = model.kernel.objects[output];
  const std::vector<ValueId>& writers = model.flow.writers[output];
  Carried carried;
  if (state.verdicts.is_void() || !object.is_result()) return {.gap = ir::infinity};
  if (std::ranges::any_of(writers, [&](ValueId write) { return state.verdicts.stores().contains(write); }))
    carried.gap = state.verdicts.proved_gaps(Given::statements)[output];
  if (!model.flow.reducible) return carried;
  const bounds::Bounds known =
      state.verdicts.bounds().empty() ? bounds_of(state.problem) : state.verdicts.bounds();
  const ir::Scalar scalar = object.layout.fields[0].scalar;
  ir::Range range = bounds::nothing;
  for (const ValueId write : writers) {
    const ir::Op& op = model.kernel[write];
    if (known[write].nan || op.code == ir::Opcode::atomic || model.kernel.access_type(op) != scalar.type)
      return carried;
    if (!bounds::is_empty(known[write].range))
      range = bounds::hull(range, ir::is_float(scalar.type) ? known[write].range
                                                            : bounds::values_as(scalar, known[write].range));
  }
  // A range of nearly everything says nothing, and would make extreme inputs look intended.
  if (!bounds::is_empty(range) && bounds::largest(range) < scalar.highest() / 4) carried.range = range;
  return carried;
}

std::string exactly(Real value) { return fmt::format("{:a}", value); }

void take_in(PipelineStage& stage, ir::ObjectId input, const Carried& carried) {
  Model& model = stage.model;
  const std::string& name = model.kernel.objects[input].name;
  const auto names_it = [&](const ir::RangeRequest& range) { return range.name.argument == name; };
  if (carried.range && std::ranges::none_of(stage.request.ranges, names_it) &&
      std::ranges::none_of(model.kernel.annotations.ranges, names_it))
    stage.request.ranges.push_back({{name}, exactly(carried.range->low), exactly(carried.range->high)});
  if (!carried.gap) return;
  model.carried_gaps[input] = *carried.gap;
  for (const ValueId read : model.flow.readers[input])
    model.choices_at[read].push_back(
        model.choices.add({fp_models::Freedom::unspecified, {.open = fp_models::always}, {read}}));
}

std::string words_for(const PipelineStage& stage, const Link& link, const PipelineStage& feeder,
                      const Carried& carried) {
  const ir::Object& input = stage.model.kernel.objects[link.input];
  const ir::Scalar scalar = input.layout.fields[0].scalar;
  const Real gap = carried.gap.value_or(0);
  const auto shown = [&](Real value) { return scalar.show(scalar.bits(value)); };
  return fmt::format(
      "fed '{}' by '{}', {}{}", input.name, feeder.label.kernel,
      gap == 0 ? "with no gap"
               : (std::isinf(gap)
                      ? "with no bound on the gap"
                      : fmt::format("with a gap of at most {:.3g}", static_cast<double>(gap * 1.005L))),
      carried.range ? fmt::format(", in [{}, {}]", shown(carried.range->low), shown(carried.range->high))
                    : "");
}

}  // namespace

report::Kernel check_pipeline(std::vector<PipelineStage> stages, const Settings& settings) {
  // A feeder is checked for its bounds alone; it has its own place in the report.
  Settings brief = settings;
  if (settings.effort == Effort::normal) brief.effort = Effort::quick;
  std::deque<ir::Question> questions;
  std::deque<Problem> problems;
  std::deque<Verdicts> verdicts;
  std::deque<SearchState> searches;
  std::vector<std::string> hints;
  std::set<std::string> assumed;
  for (PipelineStage& stage : stages) {
    const bool is_last = &stage == &stages.back();
    for (const Link& link : stage.links) {
      const Carried carried = carried_out(searches[link.stage], link.output);
      take_in(stage, link.input, carried);
      if (is_last) hints.push_back(words_for(stage, link, stages[link.stage], carried));
    }
    const Problem& problem = problems.emplace_back(
        stage.model, questions.emplace_back(stage.model.kernel, stage.request), is_last ? settings : brief);
    SearchState& state = searches.emplace_back(problem, verdicts.emplace_back(problem));
    for (const Step& step : steps_for(problem.settings)) step.take(state);
    if (is_last && settings.engines != Engines::bounds) search_pipeline(stages, searches);
    for (const std::string& name : is_last ? std::vector<std::string>{"fed-whole"} : summarise(state).assumes)
      assumed.insert(name);
  }
  report::Kernel kernel = summarise(searches.back());
  std::ranges::move(hints, std::back_inserter(kernel.hints));
  for (const std::string& name : assumed)
    if (!kernel.assumes.empty() && std::ranges::count(kernel.assumes, name) == 0)
      kernel.assumes.push_back(name);
  return kernel;
}

}  // namespace cldrift::checker
