#include "checker/solvers.h"

#include <algorithm>

namespace cldrift::checker {

using report::Reason;
using Status = encoder::Answer::Status;

Solvers::Solvers(const Problem& problem)
    : problem_(problem), queries_left_(problem.budget.solver_queries), effort_(problem.budget.solver_effort) {
  if (problem.settings.engines != Engines::smt) return;
  queries_left_ = ~0U;
  effort_ = 8 * std::max(effort_, 1.0);
}

std::vector<std::pair<ValueId, UnknownReason>> Solvers::for_each_site(
    const Verdicts& verdicts, const std::function<void(ValueId)>& visit) {
  std::vector<std::pair<ValueId, UnknownReason>> unknown;
  if (queries_left_ == 0) return unknown;
  const ValueSet scheduled = problem_.dependence.scheduled();
  const bool thorough = is_thorough(problem_.settings);
  // Without ranges they seldom decide a site, so one that a race spoils anyway is not worth their time.
  const bool skips_spoiled = !thorough && !problem_.question.restricts_any();
  const ValueSet spoiled = skips_spoiled ? verdicts.spoiled(Given::conditions) : ValueSet(scheduled.size());
  const auto attempt = [&](ValueId site) {
    if (queries_left_ == 0 || scheduled[site] || spoiled[site] || !verdicts.is_open(site)) return;
    if (!problem_.model.flow.reducible) {
      unknown.push_back(
          {site, {Reason::unsupported, "a jump into the middle of a loop is not modelled for the solvers"}});
      return;
    }
    try {
      visit(site);
    } catch (const encoder::TooLarge&) {
      unknown.push_back(
          {site,
           {Reason::budget,
            "no input was found that makes this differ, and the kernel is too large for the solvers"}});
      queries_left_ = 0;
    }
    if (!trouble_.empty()) unknown.push_back({site, {Reason::budget, trouble_}});
  };
  for (const ValueId site : verdicts.open_decisions())
    if (thorough || verdicts.control() == report::Control::undecided) attempt(site);
  queries_left_ =
      std::max(queries_left_, problem_.budget.solver_queries / 2);  // the second verdict gets a share too
  if (!thorough && verdicts.results() != report::Results::undecided) return unknown;
  for (const ValueId site : verdicts.open_stores()) attempt(site);
  return unknown;
}

encoder::Problem Solvers::encoding(encoder::Purpose purpose, encoder::Restriction restriction) const {
  return {problem_.model,
          problem_.question,
          problem_.dependence,
          purpose,
          std::move(restriction),
          purpose == encoder::Purpose::proof && problem_.settings.effort != Effort::deep ? 1U : 2U};
}

// Each gets a little first, since neither wins everywhere.
Solvers::Reply Solvers::ask(encoder::Product& product, encoder::Goal goal, double part) {
  const std::vector<Engine>& solvers = problem_.settings.solvers;
  const encoder::Query query = product.query(goal);
  if (query.is_false) return {{Status::unsat}, solvers[0]};
  // Where nothing is stated, a query about floats that is not easy is nearly always hopeless.
  const bool is_bare = goal.kind == encoder::Goal::Kind::differs && !is_thorough(problem_.settings) &&
                       !problem_.question.restricts_any() && !problem_.question.has_tolerance();
  const double whole = is_bare ? effort_ / 3 : effort_;
  if (queries_left_ == 0 || static_cast<double>(query.size) > terms_per_effort * whole) return {};
  const double effort = part * whole;
  for (const double share : {0.125, 1.0}) {
    for (const Engine engine : solvers) {
      if (queries_left_ == 0 || (share < 1 && (solvers.size() == 1 || effort < 4))) continue;
      --queries_left_;
      encoder::Answer answer = encoder::ask(solver_of(engine), query, share * effort);
      if (answer.status != Status::unknown) return {std::move(answer), engine};
      if (!answer.trouble.empty()) trouble_ = answer.trouble;
    }
  }
  return {};
}

}  // namespace cldrift::checker
