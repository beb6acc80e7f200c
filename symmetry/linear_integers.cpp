#include "symmetry/linear_integers.h"

#include <isl/ctx.h>
#include <isl/mat.h>
#include <isl/options.h>
#include <isl/point.h>
#include <isl/set.h>
#include <isl/space.h>
#include <isl/val.h>

#include "symmetry/elimination.h"

namespace cldrift::symmetry {
namespace {

// isl counts its pivots and allocations, so that it gives up at the same point on every run.
constexpr unsigned long max_operations = 200'000;

// Those of the unknowns that some row names. The constants stand before them.
using Columns = std::map<unsigned, int>;

isl_mat* matrix_of(isl_ctx* context, const std::vector<Row>& rows, const Columns& columns) {
  isl_mat* matrix = isl_mat_add_zero_rows(isl_mat_alloc(context, 0, columns.size() + 1), rows.size());
  for (int i = 0; const Row& row : rows) {
    matrix = isl_mat_set_element_val(matrix, i, 0, isl_val_int_from_si(context, row.constant));
    for (const auto& [unknown, factor] : row.terms)
      matrix =
          isl_mat_set_element_val(matrix, i, columns.at(unknown) + 1, isl_val_int_from_si(context, factor));
    ++i;
  }
  return matrix;
}

struct Solution {
  bool is_refuted = false;
  std::optional<std::vector<long double>> point;
};

Solution solve_by_isl(isl_ctx* context, const LinearSystem& system, std::uint64_t& work) {
  std::vector<long double> point(system.unknowns);
  if (system.zero.empty() && system.not_negative.empty()) return {.point = std::move(point)};
  isl_ctx_reset_error(context);
  isl_ctx_reset_operations(context);
  Columns columns;
  for (const std::vector<Row>* rows : {&system.zero, &system.not_negative})
    for (const Row& row : *rows)
      for (const auto& [unknown, factor] : row.terms) columns.emplace(unknown, columns.size());
  work += columns.size() * columns.size() * columns.size() / 8;
  const std::unique_ptr<isl_point, decltype(&isl_point_free)> found(
      isl_basic_set_sample_point(isl_basic_set_from_constraint_matrices(
          isl_space_set_alloc(context, 0, columns.size()), matrix_of(context, system.zero, columns),
          matrix_of(context, system.not_negative, columns), isl_dim_cst, isl_dim_param, isl_dim_set,
          isl_dim_div)),
      isl_point_free);
  if (!found || isl_ctx_last_error(context) != isl_error_none) return {};
  if (isl_point_is_void(found.get()) == isl_bool_true) return {.is_refuted = true};
  for (const auto& [unknown, column] : columns) {
    isl_val* value = isl_point_get_coordinate_val(found.get(), isl_dim_set, column);
    point[unknown] = isl_val_get_d(value);
    isl_val_free(value);
  }
  return {.point = std::move(point)};
}

Solution solution_of(isl_ctx* context, const LinearSystem& system, std::uint64_t& work) {
  try {
    const Elimination elimination(system);
    if (elimination.is_refuted()) return {.is_refuted = true};
    Solution solution = solve_by_isl(context, elimination.rest(), work);
    if (solution.point) elimination.complete(*solution.point);
    return solution;
  } catch (const ir::CoefficientOverflow&) {
    return solve_by_isl(context, system, work);
  }
}

}  // namespace

LinearSolver::LinearSolver() : context_(isl_ctx_alloc(), isl_ctx_free) {
  isl_options_set_on_error(context_.get(), ISL_ON_ERROR_CONTINUE);
  isl_ctx_set_max_operations(context_.get(), max_operations);
}

LinearSolver::Answer LinearSolver::solve(std::span<const Formula> literals) {
  std::map<Sum::Monomial, unsigned> unknowns;
  LinearSystem system;
  for (const Formula& literal : literals) {
    Row& row = (literal->kind == Connective::Kind::zero ? system.zero : system.not_negative).emplace_back();
    for (const auto& [monomial, factor] : literal->sum.terms()) {
      if (monomial.empty())
        row.constant = factor;
      else
        row.terms.emplace_back(unknowns.try_emplace(monomial, unknowns.size()).first->second, factor);
    }
    std::ranges::sort(row.terms);
  }
  system.unknowns = static_cast<unsigned>(unknowns.size());
  std::uint64_t work = literals.size();
  const Solution solution = solution_of(context_.get(), system, work);
  if (!solution.point) return {.is_refuted = solution.is_refuted, .work = work};
  Point point{{{}, 1}};
  for (const auto& [monomial, unknown] : unknowns)
    point.emplace_hint(point.end(), monomial, (*solution.point)[unknown]);
  return {.point = std::move(point), .work = work};
}

}  // namespace cldrift::symmetry
