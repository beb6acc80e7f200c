// Bounds the totals that work-items add up in any order. If the decisions before its increments agree, both
// runs add the same terms to each element, so only their order and their own gaps can part the totals.
#include <algorithm>

#include <fmt/core.h>

#include "checker/prove/provers.h"
#include "checker/prove/total_bound.h"
#include "symmetry/counting.h"
#include "symmetry/locks.h"

namespace cldrift::checker {
namespace {

using bounds::AbstractValue;
using symmetry::Increment;
using symmetry::Total;
using Advice = FinalProofs::Advice;
using Flips = FinalProofs::Flips;

class Totals {
 public:
  Totals(const Problem& problem, const Verdicts& known, std::vector<Total> totals, Flips flips)
      : problem_(problem),
        model_(problem.model),
        known_(known),
        totals_(std::move(totals)),
        task_{model_, problem.question, problem.dependence, {}, {}, problem.budget.bounds_work, problem.sums},
        found_(problem, known, flips, {ir::Assumption::same_launch, ir::Assumption::int_ids}) {
    task_.lemmas = known.proved_bounds().lemmas;
    if (flips == Flips::covered) task_.after_flip = known.in_doubt();
    bounds_ = flips == Flips::covered ? bounds::analyse(task_) : known.bounds();
  }

  // Each pass of the bounds takes in the totals that the one before has bounded, so none rests on itself.
  Proofs prove() {
    std::set<const Total*> settled;
    for (bool grew = true; std::exchange(grew, false);) {
      for (const Total& total : totals_)
        if (!settled.contains(&total) && settle(total)) grew = settled.insert(&total).second;
      if (grew) bounds_ = bounds::analyse(task_);
    }
    if (!settled.empty()) prove_what_follows();
    for (const Total& total : totals_) {
      const TotalBound bound = bound_of(total);
      // The first try has given the reasons.
      if (!task_.after_flip.empty() && std::holds_alternative<std::string>(bound)) continue;
      if (model_.kernel.objects[total.object].is_result())
        found_.add(total, bound);
      else if (const auto* why = std::get_if<std::string>(&bound))
        explain_downstream(total, *why);
    }
    return std::move(found_.proofs);
  }

 private:
  bool may_differ(ValueId id) const {
    return problem_.dependence.taint[id] == Taint::value ||
           (!task_.after_flip.empty() && task_.after_flip[id]);
  }

  // Whether both runs execute it equally often, but for the trips of this loop. The test that sends a spin
  // round is no decision, so no other proof answers for what it steers.
  bool runs_alike(ValueId id, const ir::Loop* retries) const {
    const std::optional<ir::LocationId> home = model_.flow.home[id];
    std::vector<ValueId> tests = home ? symmetry::tests_before(model_, *home) : std::vector<ValueId>();
    for (const ir::LocationId at : retries != nullptr ? retries->body : std::vector<ir::LocationId>())
      if (const std::vector<ir::Edge>& edges = model_.kernel.locations[at].edges;
          std::ranges::any_of(edges, [&](const ir::Edge& edge) { return !retries->contains[edge.target]; }))
        std::erase(tests, edges[0].guard);
    return std::ranges::none_of(tests, [&](ValueId test) { return may_differ(test); });
  }

  // A gap is between results of the same trip, so it says nothing of a value from a loop that two runs may
  // leave after different trips.
  bool is_steady(ValueId access, const std::vector<ValueId>& values, const ir::Loop* retries) const {
    return runs_alike(access, retries) && !may_differ(model_.kernel[access].args[0]) &&
           std::ranges::all_of(values, [&](ValueId value) { return runs_alike(value, retries); });
  }

  // A work-item passes it at most once for each time that it passes the header of the nearest loop.
  Real passes_of(const Increment& increment) const {
    std::vector<const ir::Loop*> loops = symmetry::loops_around(model_, increment.writes[0]);
    std::erase(loops, increment.retries);
    if (loops.empty()) return 1;
    if (increment.retries == nullptr) return bounds_[increment.writes[0]].runs;
    const std::vector<ValueId>& ops = model_.kernel.locations[loops.back()->header].ops;
    return ops.empty() ? ir::infinity : bounds_[ops[0]].runs;
  }

  std::variant<Real, std::string> count_of(const Increment& increment) const {
    try {
      symmetry::Counter counter(model_, problem_.question, problem_.dependence.is_decision,
                                problem_.budget.index_work + least_index_work, increment.writes[0]);
      const Real items = counter.work_items();
      if (const Real visits =
              std::min(counter.visits(increment.retries), items * std::max<Real>(passes_of(increment), 1));
          visits < ir::infinity)
        return visits;
      if (items < ir::infinity)
        return "the number of terms in this total has no limit, so state the range of what ends its loop";
      return fmt::format("the number of terms in this total has no limit, so state {}",
                         counter.groups() < ir::infinity ? "--local-size" : "--global-size");
    } catch (const ir::CoefficientOverflow&) {
      return "the terms in this total cannot be counted, since an index has too large a factor";
    }
  }

  bounds::Terms term_of(const Increment& increment) const {
    AbstractValue term = bounds::fact_from(bounds_, model_, increment.factors[0]);
    if (increment.factors.size() == 2)
      term = bounds::real_product(term, bounds::fact_from(bounds_, model_, increment.factors[1]));
    return increment.subtracts ? bounds::Terms::one(term).negated() : bounds::Terms::one(term);
  }

  TotalBound bound_of(const Total& total) {
    const char* unsteady =
        "platforms may add different terms to this total, or add them to different elements";
    if (!std::ranges::all_of(total.starts, [&](ValueId start) {
          return is_steady(start, {model_.kernel[start].args[1]}, nullptr);
        }))
      return unsteady;
    bounds::Terms added;
    for (const Increment& increment : total.increments) {
      if (!is_steady(increment.writes[0], increment.factors, increment.retries)) return unsteady;
      auto count = counts_.find(&increment);
      if (count == counts_.end()) count = counts_.emplace(&increment, count_of(increment)).first;
      if (const auto* why = std::get_if<std::string>(&count->second)) return *why;
      added += term_of(increment).repeated(std::get<Real>(count->second));
    }
    return bound_of_total(problem_, bounds_, total, added);
  }

  // Hands the bounds what the reads find once barriers have ended the adding.
  bool settle(const Total& total) {
    if (total.settled_reads.empty()) return false;
    const TotalBound bound = bound_of(total);
    const auto* fact = std::get_if<AbstractValue>(&bound);
    if (fact == nullptr || fact->may_be_nonfinite()) return false;
    for (const ValueId read : total.settled_reads) {
      if (may_differ(model_.kernel[read].args[0]) ||
          (!task_.after_flip.empty() && !runs_alike(read, nullptr)))
        continue;
      if (model_.kernel[read].type == total.type) task_.closed_forms[read] = *fact;
      for (const ValueId user : model_.flow.users[read])
        if (model_.kernel[user].code == ir::Opcode::bitcast && model_.kernel[user].type == total.type)
          task_.closed_forms[user] = *fact;
    }
    return true;
  }

  void prove_what_follows() {
    for (const ValueId store : problem_.dependence.stores) found_.add(store, bounds_[store]);
    const Premises premises(problem_, Premises::Rules::of_values);
    for (const ValueId site : known_.open_decisions()) {
      if (bounds_[site].agreement == bounds::Agreement::open || !task_.after_flip.empty()) continue;
      Assumptions assumes = premises.of(site);
      assumes.insert({ir::Assumption::same_launch, ir::Assumption::int_ids});
      found_.proofs.sites.push_back({site, Engine::bounds, std::move(assumes)});
    }
  }

  void explain_downstream(const Total& total, const std::string& why) {
    const ValueSet reached = problem_.dependence.downstream(total.settled_reads);
    for (const ValueId store : problem_.dependence.stores)
      if (reached[store])
        found_.leave_open(store,
                          fmt::format("this follows '{}': {}", model_.kernel.objects[total.object].name, why),
                          Advice::given);
  }

  // A count takes some dozens of small proofs, at any effort.
  static constexpr std::uint64_t least_index_work = 50'000;

  const Problem& problem_;
  const Model& model_;
  const Verdicts& known_;
  std::vector<Total> totals_;
  bounds::Problem task_;
  FinalProofs found_;
  bounds::Bounds bounds_;
  std::map<const Increment*, std::variant<Real, std::string>> counts_;
};

// A launch that ends leaves every lock as it found it.
void prove_locks(const Problem& problem, const Verdicts& known, Proofs& proofs) {
  FinalProofs found(problem, known, Flips::covered, {});
  for (const symmetry::Lock& lock : symmetry::locks_in(problem.model))
    for (const ValueId atomic : problem.model.carried_gaps.empty() ? lock.atomics : std::vector<ValueId>())
      found.add(atomic, {});
  std::ranges::move(found.proofs.sites, std::back_inserter(proofs.sites));
}

std::vector<Total> totals_to_bound(const Problem& problem, const Verdicts& known) {
  if (!can_bound_sums(problem, known) || !problem.question.asks_for_gaps()) return {};
  return symmetry::totals_in(problem.model);
}

}  // namespace

Proofs prove_totals(const Problem& problem, const Verdicts& known) {
  std::vector<Total> totals = totals_to_bound(problem, known);
  Proofs proofs =
      totals.empty() ? Proofs{} : Totals(problem, known, std::move(totals), Flips::excluded).prove();
  if (can_bound_sums(problem, known) && !problem.model.retries.empty()) prove_locks(problem, known, proofs);
  return proofs;
}

Proofs prove_totals_behind_flips(const Problem& problem, const Verdicts& known) {
  std::vector<Total> totals = totals_to_bound(problem, known);
  if (totals.empty()) return {};
  const ValueSet in_doubt = known.in_doubt();
  if (std::ranges::none_of(problem.dependence.stores, [&](ValueId id) { return in_doubt[id]; })) return {};
  return Totals(problem, known, std::move(totals), Flips::covered).prove();
}

}  // namespace cldrift::checker
