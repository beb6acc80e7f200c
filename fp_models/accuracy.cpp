#include "fp_models/accuracy.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numbers>

namespace cldrift::fp_models {
namespace {

Real largest(ir::Range range) { return std::max(std::fabs(range.low), std::fabs(range.high)); }
Real smallest(ir::Range range) {
  return range.contains(0) ? 0 : std::min(std::fabs(range.low), std::fabs(range.high));
}

Real largest(std::span<const ir::Range> ranges) {
  Real most = 0;
  for (const ir::Range range : ranges) most = std::max(most, largest(range));
  return most;
}

// "Undefined if a is outside [0, 1]". Devices compute x + (y - x) * a, which the stated 1e-3 cannot always
// cover.
Real mix_error(Type type, std::span<const ir::Range> args) {
  if (type != Type::f32 || args[2].low < 0 || args[2].high > 1) return ir::infinity;
  const Real size = largest(args.first(2));
  return 2 * size > ir::largest_finite(type) ? ir::infinity : std::max(1e-3L, 3 * ir::ulp_at(type, 2 * size));
}

// The fast_ functions square their lanes in float, unscaled. For fast_distance, the result stands for the
// lanes.
bool squares_are_normal(const Domain& domain) {
  Real least = 0;
  for (const ir::Range range : domain.args) least = std::max(least, smallest(range));
  return largest(domain.args) < 0x1p61L && least > 0x1p-40L &&
         (smallest(domain.result) > 0x1p-40L || largest(domain.result) == 0);
}

}  // namespace

const Builtin* builtin_of(const ir::Op& op) {
  if (op.code == ir::Opcode::fdiv) return find_builtin("divide");
  if (op.code == ir::Opcode::sqrt) return find_builtin("sqrt");
  return op.code == ir::Opcode::call ? find_builtin(op.name) : nullptr;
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
  if (op.code != ir::Opcode::call && type == Type::f32 && latitude.exact_float_division) return {};
  const std::size_t column = type == Type::f32 ? 0 : (type == Type::f64 ? 1 : 2);
  const auto lanes = static_cast<Real>(lanes_of(op));
  Accuracy accuracy{builtin->rule, builtin->ulps.at(column) + builtin->per_lane * lanes};
  if (op.name == "length" && type == Type::f64) accuracy.ulps += builtin->per_lane * lanes;  // 5.5 + n
  if (accuracy.rule == Rule::products) accuracy.ulps = op.name == "cross" ? 3 : 2 * lanes - 1;
  if (latitude.relaxed) {
    if (type == Type::f32 && builtin->relaxed != Rule::exact)
      accuracy = {builtin->relaxed, builtin->relaxed_ulps};
    accuracy.binding = type == Type::f32 && latitude.relaxed_table_binds && accuracy.rule != Rule::formula;
    accuracy.exact_edges = false;
  } else if (accuracy.rule == Rule::ulps && accuracy.ulps == 0) {
    return {};
  }
  if (builtin->family == Family::native) accuracy.exact_edges = false;
  return accuracy;
}

Real allowed_error(const Accuracy& accuracy, Type type, const Domain& domain) {
  const Real ulp = ir::ulp_at(type, largest(domain.result));
  const Real in_ulps = std::max(accuracy.ulps, 0.5L) * ulp;
  const ir::Range x = domain.args[0];
  const auto only_if = [](bool defined, Real error) { return defined ? error : ir::infinity; };
  switch (accuracy.rule) {
    case Rule::exact:
    case Rule::ulps:
    case Rule::formula: return in_ulps;
    case Rule::products: {
      // The table says FLT_EPSILON for double too. A product or a partial sum may overflow on the way.
      const Real square = largest(domain.args) * largest(domain.args);
      const Real error =
          accuracy.ulps * (square * (type == Type::f16 ? 0x1p-10L : FLT_EPSILON) + ir::ulp_at(type, 0));
      return only_if(square * accuracy.ulps < ir::largest_finite(type), error);
    }
    case Rule::mix: return mix_error(type, domain.args);
    case Rule::smoothstep: return only_if(type == Type::f32 && x.high < domain.args[1].low, 1e-5L);
    case Rule::half_trig: return only_if(largest(x) <= 0x1p16L, in_ulps);
    case Rule::fast_norm: return only_if(squares_are_normal(domain), in_ulps);
    case Rule::trig: return only_if(largest(x) <= std::numbers::pi_v<Real>, 0x1p-11L);
    case Rule::trig_pi: return only_if(largest(x) <= 1, 0x1p-11L);
    case Rule::exponential: return (accuracy.ulps + std::floor(2 * largest(x))) * ulp;
    case Rule::logarithm:
      if (x.low >= 0.5L && x.high <= 2) return 0x1p-21L;
      return x.high < 0.5L || x.low > 2 ? in_ulps : std::max(in_ulps, 0x1p-21L);
    case Rule::quotient:
      return only_if(largest(domain.args) <= 0x1p62L && smallest(domain.args[1]) >= 0x1p-62L &&
                         (smallest(x) >= 0x1p-62L || largest(x) == 0),
                     in_ulps);
    case Rule::unbounded: break;
  }
  return ir::infinity;
}

}  // namespace cldrift::fp_models
