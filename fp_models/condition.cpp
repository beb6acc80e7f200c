#include "fp_models/condition.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace cldrift::fp_models {
namespace {

bool is_empty(const Values& values) { return values.range.low > values.range.high; }
bool may_be_nonfinite(const Values& values) { return std::isinf(values.largest()); }

bool may_not_fit(const ir::Op& conversion, const Values& value) {
  const ir::Scalar target{conversion.type, conversion.is_signed};
  return value.nan || ir::round_to_whole(value.range.low, conversion.rounding) < target.lowest() ||
         ir::round_to_whole(value.range.high, conversion.rounding) > target.highest();
}

// The fast_ functions square their lanes in float, unscaled. For fast_distance, the result stands for the
// lanes.
bool squares_are_normal(const Domain& domain) {
  Real least = 0;
  for (const Values& lane : domain.args) least = std::max(least, lane.smallest());
  return domain.largest_operand() < 0x1p61L && least > 0x1p-40L &&
         (domain.result.smallest() > 0x1p-40L || domain.result.largest() == 0);
}

bool one_may_hold(Condition condition, const Domain& domain) {
  const std::span<const Values> args = domain.args;
  const Real size = domain.largest_operand();
  switch (condition) {
    case never: return false;
    case always: break;
    case nonfinite: return std::ranges::any_of(args, may_be_nonfinite) || may_be_nonfinite(domain.result);
    case last_is_nan: return args.back().nan;
    case zero_or_nan: return args[0].nan || args[0].range.contains(0);
    case crossed_limits:
      return args[1].range.high > args[2].range.low && (domain.relations & ir::greater) != 0;
    case out_of_range: return may_not_fit(domain.op, args[0]);
    case large_quotient: return args[0].largest() > 127 * args[1].smallest();
    case beyond_one: return args[0].largest() > 1;
    case beyond_pi: return args[0].largest() > std::numbers::pi_v<Real>;
    case beyond_65536: return args[0].largest() > 0x1p16L;
    case extreme_operands:
      return size > 0x1p62L || args[1].smallest() < 0x1p-62L ||
             (args[0].smallest() < 0x1p-62L && args[0].largest() != 0);
    case extreme_squares: return !squares_are_normal(domain);
    case large_products:
      return size * size * static_cast<Real>(args.size() - 1) >= ir::largest_finite(domain.type);
    case bad_blend:
      return args[2].nan || args[2].range.low < 0 || args[2].range.high > 1 ||
             2 * size > ir::largest_finite(domain.type);
    case crossed_edges:
      return std::ranges::any_of(args, &Values::nan) || args[0].range.high >= args[1].range.low;
  }
  return true;
}

}  // namespace

Values Values::of(Real value) {
  return std::isnan(value) ? Values{{ir::infinity, -ir::infinity}, true} : Values{{value, value}};
}

Real Values::largest() const {
  if (nan) return ir::infinity;
  return is_empty(*this) ? 0 : std::max(std::fabs(range.low), std::fabs(range.high));
}

Real Values::smallest() const {
  return nan || is_empty(*this) || range.contains(0) ? 0
                                                     : std::min(std::fabs(range.low), std::fabs(range.high));
}

Real Domain::largest_operand() const {
  Real most = 0;
  for (const Values& arg : args) most = std::max(most, arg.largest());
  return most;
}

bool may_hold(Conditions conditions, const Domain& domain) {
  for (unsigned left = conditions; left != 0; left &= left - 1)
    if (one_may_hold(static_cast<Condition>(left & -left), domain)) return true;
  return false;
}

}  // namespace cldrift::fp_models
