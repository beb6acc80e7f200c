// Bounds the results that sub-groups of every width compute alike, but for the order of sums. The decisions
// on the way may differ between widths, so these proofs cover flips.
#include "symmetry/any_width.h"

#include <algorithm>

#include "checker/prove/provers.h"
#include "checker/prove/total_bound.h"
#include "symmetry/counting.h"
#include "symmetry/sub_groups.h"

namespace cldrift::checker {
namespace {

using symmetry::Total;

ValueSet following_width(const Problem& problem) {
  std::vector<ValueId> seeds = problem.model.kernel.placed();
  std::erase_if(seeds, [&](ValueId id) { return !symmetry::involves_sub_group(problem.model.kernel[id]); });
  return problem.dependence.downstream(seeds);
}

// The facts are of values, so they serve only where the host reads what was stored as that.
void add_stored(const Model& model, ir::ObjectId object,
                const std::map<ir::Type, bounds::AbstractValue>& facts, FinalProofs& found) {
  const std::vector<ValueId>& writers = model.flow.writers[object];
  const auto is_plain = [&](ValueId store) {
    return !model.leeway[store].shows_bits && !ir::may_be_torn(model.kernel, model.flow, store) &&
           model.flow.targets[model.kernel[store].args[0]].size() == 1;
  };
  const auto is_same = [](const auto& entry) { return entry.second.gap == 0; };
  if (!std::ranges::all_of(writers, is_plain) || (facts.size() > 1 && !std::ranges::all_of(facts, is_same)))
    return;
  for (const ValueId store : writers) {
    if (facts.empty())
      found.add(store, {});
    else
      found.add(store, facts.begin()->first, facts.begin()->second);
  }
}

// Each group adds to one element at most what it adds to all.
TotalBound bound_over_groups(const Problem& problem, const Verdicts& known, const Total& total,
                             const bounds::Terms& of_group) {
  const auto groups_at = [&](const symmetry::Increment& increment) {
    return symmetry::Counter(problem.model, problem.question, problem.dependence.is_decision,
                             problem.budget.index_work, increment.writes[0])
        .groups();
  };
  Real groups = 0;
  try {
    for (const symmetry::Increment& increment : total.increments) groups += groups_at(increment);
  } catch (const ir::CoefficientOverflow&) {
    groups = ir::infinity;
  }
  if (const ir::Question& question = problem.question; question.global_size && question.local_size) {
    const ir::Geometry launch{3, *question.global_size, *question.local_size};
    groups = std::min(groups, std::ceil(static_cast<Real>(launch.items()) / launch.items_per_group()));
  }
  if (std::isinf(groups)) return "the number of terms in this total has no limit, so state --global-size";
  return bound_of_total(problem, known.bounds(), total, of_group.repeated(groups));
}

}  // namespace

Proofs prove_for_any_width(const Problem& problem, const Verdicts& known) {
  const Model& model = problem.model;
  if (!can_bound_sums(problem, known) || std::ranges::none_of(model.kernel.ops, symmetry::involves_sub_group))
    return {};
  const ValueSet follows_width = following_width(problem);
  FinalProofs found(problem, known, FinalProofs::Flips::covered,
                    {ir::Assumption::same_launch, ir::Assumption::int_ids, ir::Assumption::sub_group_widths});
  for (const ValueId store : problem.dependence.stores)
    if (follows_width[store] && symmetry::sub_group_widths(model.kernel).size() > 1)
      found.leave_open(
          store,
          problem.question.local_size
              ? "sub-groups of different widths are not shown to compute the same sums here"
              : "sub-groups of different widths are compared only with --local-size",
          problem.question.local_size ? FinalProofs::Advice::wanted : FinalProofs::Advice::given);
  if (!problem.question.local_size) return std::move(found.proofs);
  const std::vector<Total> totals = symmetry::totals_in(model);
  const symmetry::AnyWidth alike = symmetry::compare_widths({.model = model,
                                                             .bounds = known.bounds(),
                                                             .exposure = problem.dependence,
                                                             .local_size = *problem.question.local_size,
                                                             .follows_width = follows_width,
                                                             .in_doubt = known.in_doubt(),
                                                             .totals = totals});
  const auto follows = [&](ValueId id) { return follows_width[id]; };
  for (const auto& [object, facts] : alike.stored)
    if (std::ranges::any_of(model.flow.writers[object], follows)) add_stored(model, object, facts, found);
  for (const auto& [index, terms] : alike.added)
    if (const Total& total = totals[index]; follows(total.increments[0].writes[0]))
      found.add(total, bound_over_groups(problem, known, total, terms));
  return std::move(found.proofs);
}

}  // namespace cldrift::checker
