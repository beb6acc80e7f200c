#include "checker/check.h"

#include <algorithm>

#include "checker/engines.h"
#include "checker/summary.h"

namespace cldrift::checker {
namespace {

struct Checked {
  report::Kernel report;
  std::vector<Hazard> to_state;  // if stating their conditions may tighten a bound that is too wide
};

// Engines run cheapest first; each sees only the sites that are still open.
Checked run_steps(const Problem& problem) {
  Verdicts verdicts(problem);
  SearchState search(problem, verdicts);
  for (const Step& step : steps_for(problem.settings)) step.take(search);
  Checked checked{summarise(search)};
  if (problem.question.has_tolerance() && verdicts.results(Given::conditions) == report::Results::undecided &&
      !verdicts.is_void() && !verdicts.bears_on_results(verdicts.spoiled(Given::conditions)) &&
      search.presumed.launch_relations.size() > problem.question.launch_relations.size())
    std::ranges::copy_if(verdicts.hazards(Given::statements), std::back_inserter(checked.to_state),
                         [](const Hazard& hazard) { return !hazard.conditions.empty(); });
  return checked;
}

void add_new(std::vector<std::string>& all, const std::vector<std::string>& more) {
  for (const std::string& each : more)
    if (std::ranges::count(all, each) == 0) all.push_back(each);
}

// An id is below the size of its launch only without an offset, which matters where it becomes a float.
std::vector<std::string> no_offsets(const Problem& problem) {
  const ir::Kernel& kernel = problem.model.kernel;
  std::vector<ValueId> conversions = kernel.placed();
  std::erase_if(conversions, [&](ValueId id) { return kernel[id].code != ir::Opcode::int_to_float; });
  const ValueSet upstream = problem.dependence.upstream(conversions, Through::data);
  std::vector<std::string> all;
  for (const ValueId id : kernel.placed()) {
    const ir::Op& op = kernel[id];
    if (!upstream[id] || op.code != ir::Opcode::query ||
        static_cast<ir::Query>(op.mask) != ir::Query::global_id)
      continue;
    const ir::Bits dimension = kernel.constant(op.args[0]).value_or(3);
    const ir::Quantity offset = ir::Quantity::along(dimension, ir::Query::global_offset);
    if (dimension < 3 && !problem.question.global_size && !problem.question.relates_offset(dimension))
      add_new(all, {"assume " + offset.name(kernel) + " == 0"});
  }
  return all;
}

// The bounds know only what is stated. A condition that limits a size may be what a tolerance needs, so the
// kernel is checked again as it would be with the conditions pasted before it.
void add_verdict_once_stated(const Problem& problem, Checked& checked) {
  std::vector<std::string> conditions;
  for (const Hazard& hazard : checked.to_state) add_new(conditions, hazard.conditions);
  add_new(conditions, no_offsets(problem));
  const ir::Question stated = problem.question.stating(conditions);
  Settings quiet = problem.settings;
  quiet.observer = {};
  const report::Kernel again = run_steps(Problem(problem.model, stated, quiet, problem.variation)).report;
  const report::Conditional then =
      again.conditional.value_or(report::Conditional{again.control, again.results});
  if (then.results >= report::Results::differ) return;
  report::Kernel& kernel = checked.report;
  add_new(conditions, then.conditions);
  add_new(kernel.assumes, again.assumes);
  const Hazard& first = checked.to_state[0];
  if (!kernel.conditional)
    kernel.undecided.push_back({report::place_of(problem.model.kernel.span_of(first.at)),
                                report::Reason::condition, first.why.message});
  kernel.conditional = {kernel.conditional ? kernel.conditional->control : kernel.control, then.results,
                        conditions};
}

}  // namespace

report::Kernel check(const Model& model, const ir::Question& question, const Settings& settings,
                     const Variation& variation) {
  const Problem problem(model, question, settings, variation);
  Checked checked = run_steps(problem);
  if (!checked.to_state.empty() && !settings.is_trial) add_verdict_once_stated(problem, checked);
  return std::move(checked.report);
}

}  // namespace cldrift::checker
