// Proves that no two work-items race.
#include <algorithm>

#include "checker/prove/provers.h"
#include "checker/solvers.h"
#include "symmetry/ownership.h"
#include "symmetry/races.h"

namespace cldrift::checker {
namespace {

using Status = encoder::Answer::Status;

bool can_prove(const Problem& problem, const Verdicts& known) {
  return !known.race_freedom() && problem.model.flow.reducible &&
         !problem.model.kernel.contains(ir::Opcode::unsupported);
}

// Both provers take ids and sizes to fit an int, and different arguments to be different memory.
Proofs proof_by(Engine engine, const ir::Question& question) {
  RaceFreedom proof{engine, {ir::Assumption::in_bounds}};
  if (!question.global_size && std::ranges::count(question.varies, true) > 0)
    proof.assumes.insert(ir::Assumption::int_ids);
  return {.race_freedom = proof};
}

}  // namespace

Proofs prove_ownership(const Problem& problem, const Verdicts& known) {
  if (!can_prove(problem, known)) return {};
  return proof_by(Engine::bounds, problem.question);
}

// Most of these queries are easy or hopeless, so by default one solver gets a little.
Proofs prove_race_free(const Problem& problem, const Verdicts& known) {
  const Settings& settings = problem.settings;
  const bool thorough = is_thorough(settings);
  const double effort = thorough ? 8 : problem.budget.solver_effort / 2;
  if (!can_prove(problem, known) || effort == 0 || settings.is_trial) return {};
  try {
    Engine last = settings.solvers[0];
    for (const auto& [query, sparse] :
         symmetry::race_queries(problem.model, problem.question, problem.dependence)) {
      if (static_cast<double>(query.size) > 4 * terms_per_effort * effort ||
          encoder::ask(solver_of(settings.solvers[0]), sparse, effort / 4).status == Status::sat)
        return {};
      Status status = Status::unknown;
      for (std::size_t i = 0; i < (thorough ? settings.solvers.size() : 1) && status == Status::unknown;
           ++i) {
        last = settings.solvers[i];
        status = encoder::ask(solver_of(last), query, effort).status;
      }
      if (status != Status::unsat) return {};
    }
    return proof_by(last, problem.question);
  } catch (const encoder::TooLarge&) {
    return {};
  }
}

}  // namespace cldrift::checker
