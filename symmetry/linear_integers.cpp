#include "symmetry/linear_integers.h"

#include <isl/ctx.h>
#include <isl/mat.h>
#include <isl/options.h>
#include <isl/point.h>
#include <isl/set.h>
#include <isl/space.h>
#include <isl/val.h>

namespace cldrift::symmetry {
namespace {

// isl counts its pivots and allocations, so that it gives up at the same point on every run.
constexpr unsigned long max_operations = 200'000;

using Columns = std::map<Sum::Monomial, int>;

isl_mat* rows_of(isl_ctx* context, std::span<const Formula> literals, Connective::Kind kind,
                 const Columns& columns) {
  const auto count = std::ranges::count(literals, kind, &Connective::kind);
  isl_mat* rows = isl_mat_add_zero_rows(isl_mat_alloc(context, 0, columns.size()), count);
  int row = 0;
  for (const Formula& literal : literals) {
    if (literal->kind != kind) continue;
    for (const auto& [monomial, factor] : literal->sum.terms())
      rows = isl_mat_set_element_val(rows, row, columns.at(monomial), isl_val_int_from_si(context, factor));
    ++row;
  }
  return rows;
}

}  // namespace

LinearSolver::LinearSolver() : context_(isl_ctx_alloc(), isl_ctx_free) {
  isl_options_set_on_error(context_.get(), ISL_ON_ERROR_CONTINUE);
  isl_ctx_set_max_operations(context_.get(), max_operations);
}

LinearSolver::Answer LinearSolver::solve(std::span<const Formula> literals) {
  isl_ctx* context = context_.get();
  isl_ctx_reset_error(context);
  isl_ctx_reset_operations(context);
  Columns columns{{{}, 0}};
  for (const Formula& literal : literals)
    for (const auto& [monomial, factor] : literal->sum.terms()) columns.emplace(monomial, columns.size());
  const std::unique_ptr<isl_point, decltype(&isl_point_free)> found(
      isl_basic_set_sample_point(isl_basic_set_from_constraint_matrices(
          isl_space_set_alloc(context, 0, columns.size() - 1),
          rows_of(context, literals, Connective::Kind::zero, columns),
          rows_of(context, literals, Connective::Kind::not_negative, columns), isl_dim_cst, isl_dim_param,
          isl_dim_set, isl_dim_div)),
      isl_point_free);
  if (!found || isl_ctx_last_error(context) != isl_error_none) return {};
  if (isl_point_is_void(found.get()) == isl_bool_true) return {.is_refuted = true};
  Point point;
  for (const auto& [monomial, column] : columns) {
    isl_val* value = column == 0 ? isl_val_one(context)
                                 : isl_point_get_coordinate_val(found.get(), isl_dim_set, column - 1);
    point[monomial] = isl_val_get_d(value);
    isl_val_free(value);
  }
  return {.point = std::move(point)};
}

}  // namespace cldrift::symmetry
