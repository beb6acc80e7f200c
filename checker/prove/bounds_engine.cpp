// Proves sites by the ranges and gaps of bounds/.
#include <algorithm>

#include "checker/prove/assumptions.h"
#include "checker/prove/provers.h"
#include "symmetry/expansion.h"

namespace cldrift::checker {
namespace {

using bounds::Agreement;

constexpr std::uint64_t factor_while_open = 8;

bool can_bound(const Problem& problem) {
  return problem.model.flow.reducible && !problem.model.kernel.contains(ir::Opcode::unsupported) &&
         !(problem.dependence.decisions.empty() && problem.dependence.stores.empty());
}

bounds::Problem task_for(const Problem& problem) {
  return {problem.model, problem.question, problem.dependence, {}, {}, problem.budget.bounds_work,
          problem.sums};
}

bounds::Bounds analyse(const Problem& problem, const bounds::Problem& task) {
  if (problem.settings.symmetry) return bounds::analyse(task);
  return symmetry::analyse_expanded(task).value_or(bounds::no_bounds(problem.model));
}

// No division proves a site that has a witness.
bounds::Problem divided_for(const Problem& problem, const Verdicts& known, std::vector<ValueId> wanted) {
  bounds::Problem task = task_for(problem);
  task.lemmas = known.proved_bounds().lemmas;
  task.wanted = std::move(wanted);
  for (const ValueId site : task.wanted)
    if (!known.lacks_witness(site)) task.refuted.insert(site);
  return task;
}

Proofs proofs_from(const Problem& problem, bounds::Bounds found, const std::vector<ValueId>& sites) {
  const Premises premises(problem, Premises::Rules::of_values);
  Proofs proofs;
  for (const ValueId site : sites)
    if (const Agreement agreement = found[site].agreement;
        agreement != Agreement::open && problem.settings.engines != Engines::smt)
      proofs.sites.push_back(
          {site, Engine::bounds, premises.of(site), agreement == Agreement::within_tolerance});
  proofs.bounds = {std::move(found), premises.of(problem.dependence.stores)};
  return proofs;
}

// Few checks get here with their verdict open, so those can have much more work.
bool deserves_more_work(const Problem& problem, const Verdicts& known) {
  return problem.question.has_tolerance() && problem.question.restricts_any() && problem.settings.symmetry &&
         problem.settings.effort == Effort::normal && !problem.settings.is_trial &&
         known.results(Given::conditions) == report::Results::undecided && !known.is_void() &&
         !known.bears_on_results(known.spoiled(Given::conditions));
}

std::vector<ValueId> joined(std::vector<ValueId> first, const std::vector<ValueId>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace

bounds::Bounds bounds_of(const Problem& problem) { return analyse(problem, task_for(problem)); }

Proofs prove_by_bounds(const Problem& problem, const Verdicts& known) {
  if (!can_bound(problem)) return {};
  return proofs_from(problem, bounds_of(problem), joined(known.open_decisions(), known.open_stores()));
}

// Without a range there is nothing to divide. Dividing also tightens the gaps of the stores that are settled.
Proofs prove_by_divided_bounds(const Problem& problem, const Verdicts& known) {
  if (!can_bound(problem) || !problem.question.restricts_any() || !problem.settings.symmetry) return {};
  const std::vector<ValueId> sites = joined(known.open_decisions(), problem.dependence.stores);
  return proofs_from(problem, analyse(problem, divided_for(problem, known, sites)), sites);
}

Proofs prove_by_further_division(const Problem& problem, const Verdicts& known) {
  if (!can_bound(problem) || !deserves_more_work(problem, known)) return {};
  const ValueSet doubtful = known.in_doubt();
  std::vector<ValueId> stores = known.open_stores();
  std::erase_if(stores, [&](ValueId store) { return doubtful[store]; });
  if (stores.empty()) return {};
  bounds::Problem task = divided_for(problem, known, stores);
  task.work *= factor_while_open;
  bounds::Bounds found = analyse(problem, task);
  bounds::narrow(found, known.bounds());
  Proofs proofs = proofs_from(problem, std::move(found), stores);
  proofs.bounds.value().lemmas = task.lemmas;
  return proofs;
}

Proofs prove_with_lemmas(const Problem& problem, const Verdicts& known,
                         const std::map<ValueId, ir::Range>& lemmas, Division division) {
  const std::vector<ValueId> sites = joined(known.open_decisions(), problem.dependence.stores);
  bounds::Problem task =
      divided_for(problem, known, division == Division::none ? std::vector<ValueId>() : sites);
  task.lemmas = lemmas;
  bounds::Bounds found = analyse(problem, task);
  bounds::narrow(found, known.bounds());
  Proofs proofs = proofs_from(problem, std::move(found), sites);
  proofs.bounds.value().lemmas = lemmas;
  return proofs;
}

Proofs prove_behind_flips(const Problem& problem, const Verdicts& known) {
  if (!can_bound(problem)) return {};
  std::vector<ValueId> stores = problem.dependence.stores;
  bounds::Problem task = divided_for(problem, known, stores);
  task.after_flip = known.in_doubt();
  const auto is_before_flips = [&](ValueId store) { return !task.after_flip[store]; };
  if (std::ranges::all_of(stores, is_before_flips)) return {};
  bounds::Bounds found = analyse(problem, task);
  const auto is_open = [&](ValueId store) {
    return task.after_flip[store] && found[store].agreement == Agreement::open;
  };
  if (std::ranges::any_of(stores, is_open) && deserves_more_work(problem, known)) {
    task.work *= factor_while_open;
    bounds::narrow(found, analyse(problem, task));
  }
  for (const ValueId store : stores)
    if (is_before_flips(store)) found[store] = known.bounds()[store];
  std::erase_if(stores, is_before_flips);
  Proofs proofs = proofs_from(problem, std::move(found), stores);
  proofs.bounds.value().covers_flips = task.after_flip;
  proofs.bounds.value().if_agreed = known.bounds();
  proofs.bounds.value().lemmas = task.lemmas;
  for (Proof& proof : proofs.sites) proof.covers_flips = true;
  return proofs;
}

}  // namespace cldrift::checker
