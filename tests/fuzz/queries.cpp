#include "tests/fuzz/queries.h"

#include <cmath>

#include <fmt/core.h>

#include "encoder/product.h"
#include "symmetry/races.h"
#include "tests/fuzz/runs.h"

namespace cldrift::fuzz {
namespace {

using Status = encoder::Answer::Status;

constexpr double solver_effort = 0.05;
constexpr std::size_t max_query_size = 8000;

Status ask(const Claims& claims, ValueId site, encoder::Solver solver, const encoder::Query& query) {
  if (query.is_false) return Status::unsat;
  if (query.size > max_query_size) return Status::unknown;
  const encoder::Answer answer = encoder::ask(solver, query, solver_effort);
  if (!answer.trouble.empty()) throw fault_at(claims.model, site, "query", answer.trouble);
  return answer.status;
}

// Each float keeps to the values that it had in the two runs, so the encoding has to compute what the
// executor did, and not only something that differs. A half, or a double that may be a float, can hold
// another value than the executor shows.
bounds::Bounds narrowed_to_runs(const fp_models::Model& model, bounds::Bounds bounds,
                                const Difference& difference) {
  checker::ValueSet is_seen(model.kernel.ops.size());
  for (const executor::Event& event : difference.events) {
    const ir::Type type = watched_type(model.kernel[event.op]);
    if (type != ir::Type::f32 && (type != ir::Type::f64 || model.latitude.has(fp_models::Freedom::fp64)))
      continue;
    bounds::Bound& bound = bounds[event.op];
    if (!is_seen[event.op]) bound = {};
    is_seen[event.op] = true;
    const ir::Real value = ir::float_value(type, event.value);
    bound.nan |= std::isnan(value);
    bound.range = {std::min(bound.range.low, value), std::max(bound.range.high, value)};
  }
  return bounds;
}

encoder::Query pinned_query(const Claims& claims, const Lemmas& lemmas, const Difference& difference) {
  const ir::Launch& launch = *difference.launch;
  ir::Question question = claims.question;
  question.global_size = launch.geometry.global;
  question.local_size = launch.geometry.local;
  const auto pinned = [&](ir::ObjectId object, std::uint64_t offset, ir::Scalar scalar) {
    return std::optional(launch.arguments[object].read(offset, scalar.type));
  };
  encoder::Problem problem{
      claims.model,
      question,
      lemmas.dependence,
      encoder::Purpose::proof,
      {std::pair(launch.geometry, executor::position_of(launch.geometry, difference.item)), pinned}};
  for (const bounds::Bound& bound : narrowed_to_runs(claims.model, lemmas.bounds, difference))
    problem.lemmas.add(bound.nan || bound.range.low > bound.range.high ? std::nullopt
                                                                       : std::optional(bound.range));
  return encoder::Product(std::move(problem)).query({difference.site});
}

}  // namespace

unsigned refute_encoding(const Claims& claims, const Lemmas& lemmas, const Difference& difference,
                         std::span<const encoder::Solver> solvers) {
  encoder::Query query;
  try {
    query = pinned_query(claims, lemmas, difference);
  } catch (const encoder::TooLarge&) {
    return 0;
  }
  if (query.is_false)
    throw fault_at(claims.model, difference.site, "encoding", "it differs, and its query is false");
  unsigned confirmed = 0;
  for (const encoder::Solver solver : solvers) {
    const Status status = ask(claims, difference.site, solver, query);
    if (status == Status::unsat)
      throw fault_at(
          claims.model, difference.site, "encoding",
          fmt::format("it differs, and {} says unsat", solver == encoder::Solver::z3 ? "z3" : "cvc5"));
    confirmed += status == Status::sat ? 1 : 0;
  }
  return confirmed;
}

bool refute_race_queries(const Claims& claims, const Lemmas& lemmas, ValueId race, encoder::Solver solver) {
  try {
    for (const ir::Space space : {ir::Space::local, ir::Space::global})
      if (const Status status =
              ask(claims, race, solver,
                  symmetry::race_query(claims.model, claims.question, lemmas.dependence, space).whole);
          status != Status::unsat)
        return status == Status::sat;
  } catch (const encoder::TooLarge&) {
    return false;
  }
  throw fault_at(claims.model, race, "race", "this races, and no query for a race is satisfiable");
}

}  // namespace cldrift::fuzz
