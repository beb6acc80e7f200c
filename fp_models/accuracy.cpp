#include "fp_models/accuracy.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include <fmt/format.h>

namespace cldrift::fp_models {
namespace {

// The provers' rules for errors in ulps take it that a result keeps its sign and about its size.
constexpr Real max_stated_share = 0.125;

// The numbers behind one entry of the specification's tables.
Accuracy accuracy_by(Rule rule, Real ulps, Type type) {
  const Conditions unless_float = type == Type::f32 ? never : always;
  switch (rule) {
    case Rule::exact: return {};
    case Rule::ulps: return {.ulps = ulps};
    case Rule::products:  // The table says FLT_EPSILON for double too.
      return {.of_square = ulps * (type == Type::f16 ? 0x1p-10L : FLT_EPSILON), .open = large_products};
    case Rule::mix:  // Devices compute x + (y - x) * a, which the stated 1e-3 cannot always cover.
      return {
          .absolute = 1e-3L, .formula_ulps = 6, .open = static_cast<Conditions>(bad_blend | unless_float)};
    case Rule::smoothstep:
      return {.absolute = 1e-5L, .open = static_cast<Conditions>(crossed_edges | unless_float)};
    case Rule::half_trig: return {.ulps = ulps, .open = beyond_65536};
    case Rule::fast_norm: return {.ulps = ulps, .open = extreme_squares};
    case Rule::trig: return {.absolute = 0x1p-11L, .open = beyond_pi};
    case Rule::trig_pi: return {.absolute = 0x1p-11L, .open = beyond_one};
    case Rule::exponential: return {.ulps = ulps, .ulps_per_unit = 2};
    case Rule::logarithm: return {.ulps = ulps, .absolute = 0x1p-21L, .absolute_for = {0.5L, 2}};
    case Rule::quotient: return {.ulps = ulps, .open = extreme_operands};
    case Rule::formula: return {.ulps = ulps, .binding = false, .or_formula = true};
    case Rule::unbounded: break;
  }
  return {.open = always};
}

// Where OpenCL's bound is loose or missing, that of the library's own formula.
Accuracy portable_accuracy(Rule rule, Real ulps, Type type) {
  Accuracy accuracy = accuracy_by(rule, ulps, Type::f32);
  if (rule == Rule::products) accuracy.of_square = ulps * ir::ulp_at(type, 1);
  if (rule == Rule::mix) return {.ulps = 0.5, .formula_ulps = accuracy.formula_ulps, .open = accuracy.open};
  return accuracy;
}

// A value is less than 2^precision of its ulps, and at least half as many unless it is subnormal.
std::optional<Accuracy> stated_accuracy(const Builtin& builtin, Type type, const Latitude& latitude) {
  std::optional<Accuracy> accuracy;
  Accuracy::Stated stated;
  Real absolute = 0;
  const Real ulps_in_value = std::ldexp(1.0L, ir::format_of(type).precision);
  for (const auto& [function, error, line] : latitude.accuracies) {
    if (function != builtin.name) continue;
    using Kind = ir::Tolerance::Kind;
    Real& part =
        error.kind == Kind::abs ? absolute : (error.kind == Kind::rel ? stated.relative : stated.ulps);
    part = std::max(part, error.amount);
    accuracy = {.ulps = std::max(stated.ulps, stated.relative * ulps_in_value),
                .absolute = absolute,
                .exact_edges = false,
                .stated = stated};
  }
  return accuracy && accuracy->ulps <= max_stated_share * ulps_in_value ? accuracy : std::nullopt;
}

// No statement covers a NaN, an infinity or an overflow.
Real stated_error(const Accuracy& accuracy, Accuracy::Stated stated, const Domain& domain) {
  const Real size = domain.result.largest();
  if (size > ir::largest_finite(domain.type) || may_hold(nonfinite, domain)) return ir::infinity;
  return std::max({accuracy.absolute, stated.relative * size, stated.ulps * ir::ulp_at(domain.type, size)});
}

}  // namespace

void check_statement(const ir::AccuracyRequest& request) {
  const auto& [function, error, line] = request;
  const Builtin* builtin = find_builtin(function);
  if (builtin == nullptr || builtin->rule != Rule::unbounded) {
    std::vector<std::string_view> names;
    for (const Builtin& row : all_builtins())
      if (row.rule == Rule::unbounded) names.push_back(row.name);
    throw ir::InputError(
        fmt::format("{}; an accuracy can be stated for {}",
                    builtin != nullptr ? fmt::format("OpenCL itself says how accurate '{}' is", function)
                                       : fmt::format("'{}' is no mathematical built-in", function),
                    fmt::join(names, ", ")),
        line);
  }
  constexpr Real max_ulps = max_stated_share * 0x1p23L;
  if ((error.kind == ir::Tolerance::Kind::rel && error.amount > max_stated_share) ||
      (error.kind == ir::Tolerance::Kind::ulp && error.amount > max_ulps))
    throw ir::InputError(fmt::format("the accuracy of '{}' has to be at most rel:{} or ulp:{}", function,
                                     max_stated_share, max_ulps),
                         line);
}

Accuracy Accuracy::promised() const {
  Accuracy part = *this;
  part.formula_ulps = 0;
  part.binding = true;
  return part;
}

bool divides_by_power_of_two(const ir::Kernel& kernel, ir::ValueId id) {
  const ir::Op& op = kernel[id];
  const std::optional<Bits> divisor =
      op.code == ir::Opcode::fdiv ? kernel.constant(op.args[1]) : std::nullopt;
  if (!divisor) return false;
  int exponent = 0;
  const double fraction = std::frexp(std::fabs(ir::float_value(op.type, *divisor)), &exponent);
  return fraction == 0.5 && std::abs(exponent - 1) <= -ir::format_of(op.type).min_exponent;
}

Accuracy accuracy_of(const ir::Op& op, Type type, const Latitude& latitude) {
  const Builtin* builtin = builtin_of(op);
  if (builtin == nullptr || builtin->rule == Rule::exact) return {};
  if (const std::optional<Accuracy> stated = stated_accuracy(*builtin, type, latitude)) return *stated;
  if (op.code != ir::Opcode::call && type == Type::f32 && latitude.exact_float_division) return {};
  const std::size_t column = type == Type::f32 ? 0 : (type == Type::f64 ? 1 : 2);
  const Real ulps = builtin->ulps.at(column) + builtin->per_lane.at(column) * static_cast<Real>(lanes_of(op));
  if (builtin->portable != nullptr) return portable_accuracy(builtin->rule, ulps, type);
  Accuracy accuracy = accuracy_by(builtin->rule, ulps, type);
  if (latitude.relaxed) {
    if (type == Type::f32 && builtin->relaxed != Rule::exact)
      accuracy = accuracy_by(builtin->relaxed, builtin->relaxed_ulps, type);
    if (accuracy.is_exact()) accuracy.ulps = 0.5;
    accuracy.binding &= latitude.has_bounds_for(type);
    accuracy.exact_edges = false;
  }
  if (builtin->family == Family::native) accuracy.exact_edges = false;
  return accuracy;
}

Real allowed_error(const Accuracy& accuracy, const Domain& domain) {
  if (!accuracy.binding || may_hold(accuracy.open, domain)) return ir::infinity;
  if (accuracy.stated) return stated_error(accuracy, *accuracy.stated, domain);
  const Values& x = domain.args[0];
  const ir::Range where = accuracy.absolute_for;
  Real error = 0;
  if (accuracy.absolute == 0 || x.nan || x.range.low < where.low || x.range.high > where.high) {
    const Real more = accuracy.ulps_per_unit > 0 ? std::floor(accuracy.ulps_per_unit * x.largest()) : 0;
    error = (accuracy.ulps + more) * ir::ulp_at(domain.type, Values{domain.result.range}.largest());
  }
  if (x.nan || (x.range.high >= where.low && x.range.low <= where.high))
    error = std::max(error, accuracy.absolute);
  const Real size = domain.largest_operand();
  if (accuracy.of_square > 0)  // each product and sum may underflow too
    error += accuracy.of_square * size * size +
             static_cast<Real>(domain.args.size() - 1) * ir::ulp_at(domain.type, 0);
  if (accuracy.formula_ulps > 0)
    error = std::max(error, accuracy.formula_ulps * ir::ulp_at(domain.type, size));
  return error;
}

}  // namespace cldrift::fp_models
