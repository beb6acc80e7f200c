// Integers, and the operations that turn a float into one.
#include "bounds/transfer.h"

namespace cldrift::bounds {
namespace {

using ir::Opcode;

Real all_ones_up_to(Real value) { return value < 1 ? 0 : std::ldexp(1.0L, std::ilogb(value) + 1) - 1; }

Range masked(Range a, Range b) {
  // Clearing the low bits keeps the order.
  if (is_point(b) && a.low >= 0) {
    const Real step = all_ones_up_to(b.low) + 1 - b.low;
    const bool high_ones =
        b.low > 0 && step == std::ldexp(1.0L, std::ilogb(step)) && a.high <= all_ones_up_to(b.low);
    if (high_ones) return {std::floor(a.low / step) * step, std::floor(a.high / step) * step};
  }
  return {0, std::min(a.high, b.high)};
}

AbstractValue truth(bool may_hold, bool may_fail) {
  return {.range = {may_fail ? 0.0L : 1.0L, may_hold ? 1.0L : 0.0L}, .quantum = 0};
}

// Integers below 2^64 are exact in a Real, and any other result does not fit its type anyway.
Range integer_range(const ir::Op& op, Type operand, Range a, Range b) {
  const Range sa = values_as({operand, true}, a);
  const Range sb = values_as({operand, true}, b);
  const Range ua = values_as({operand, false}, a);
  const Range ub = values_as({operand, false}, b);
  const Range scale = ub.high < ir::width_of(operand)
                          ? Range{std::exp2(ub.low), std::exp2(ub.high)}
                          : Range{1, std::exp2(static_cast<Real>(ir::width_of(operand)))};
  const auto least = [](Real x, Real y) { return std::min(x, y); };
  const auto most = [](Real x, Real y) { return std::max(x, y); };
  const auto floored = [](Real x, Real y) { return std::floor(x / y); };
  switch (op.code) {
    case Opcode::add: return {a.low + b.low, a.high + b.high};
    case Opcode::offset: return {sa.low + sb.low, sa.high + sb.high};
    case Opcode::sub: return {a.low - b.high, a.high - b.low};
    case Opcode::mul: return corners(a, b, [](Real x, Real y) { return x * y; });
    case Opcode::shl: return corners(a, scale, [](Real x, Real y) { return x * y; });
    case Opcode::lshr: return corners(ua, scale, floored);
    case Opcode::ashr: return corners(sa, scale, floored);
    case Opcode::udiv: return ub.low > 0 && ua.high < 0x1p62L ? corners(ua, ub, floored) : Range{0, ua.high};
    case Opcode::sdiv:
      if (sb.contains(0) || largest(sa) >= 0x1p62L) return {-largest(sa), largest(sa)};
      return corners(sa, sb, [](Real x, Real y) { return std::trunc(x / y); });
    case Opcode::urem:
      return ua.high < ub.low ? ua : Range{0, std::min(ua.high, std::max(ub.high - 1, 0.0L))};
    case Opcode::srem:
      return meet(hull(sa, {}), {std::min(1 - largest(sb), 0.0L), std::max(largest(sb) - 1, 0.0L)});
    case Opcode::bit_and: return is_point(ua) ? masked(ub, ua) : masked(ua, ub);
    case Opcode::bit_or: return {std::max(ua.low, ub.low), all_ones_up_to(std::max(ua.high, ub.high))};
    case Opcode::bit_xor: return {0, all_ones_up_to(std::max(ua.high, ub.high))};
    case Opcode::umin: return corners(ua, ub, least);
    case Opcode::umax: return corners(ua, ub, most);
    case Opcode::smin: return corners(sa, sb, least);
    case Opcode::smax: return corners(sa, sb, most);
    case Opcode::clz:
    case Opcode::ctz:
    case Opcode::popcount: return {0, static_cast<Real>(ir::width_of(operand))};
    case Opcode::zext: return ua;
    case Opcode::sext: return sa;
    case Opcode::trunc: return a;
    default: return everything;
  }
}

// Positive floats whose bits differ by one are neighbours, and those are furthest apart at the top of a
// range.
void count_steps(Type from, Type to, const AbstractValue& value, AbstractValue& result) {
  if (ir::is_float(from) && !ir::is_float(to) && !value.may_be_nonfinite() && value.range.low > 0) {
    const Real by_share =
        value.relative < 1 ? value.relative / (1 - value.relative) / ir::ulp_at(from, 1) : infinity;
    const Real steps = up(std::min(value.gap / ir::ulp_at(from, value.range.low), by_share));
    result.gap = std::min(result.gap, std::max(std::floor(steps), 1.0L));
  } else if (!ir::is_float(from) && ir::is_float(to) && !result.may_be_nonfinite() && result.range.high > 0) {
    const Real steps = distance_as({from}, value);
    result.gap = std::min(result.gap, up(steps * ir::ulp_at(to, result.range.high)));
    if (result.range.low >= std::ldexp(1.0L, ir::format_of(to).min_exponent))
      result.relative = std::min(result.relative, up(2 * steps * ir::ulp_at(to, 1)));
  }
}

// Sums keep a distance modulo any power of two. A shift to the right rounds each of the two down.
Real integer_gap(const ir::Op& op, Type operand, const AbstractValue& a, const AbstractValue& b) {
  const bool is_signed = op.code == Opcode::sext || op.code == Opcode::smin || op.code == Opcode::smax ||
                         op.code == Opcode::ashr;
  const auto distance = [&](const AbstractValue& fact) { return distance_as({operand, is_signed}, fact); };
  switch (operand == Type::i1 || operand == Type::ptr ? Opcode::undefined : op.code) {
    case Opcode::add:
    case Opcode::sub: return up(a.gap + b.gap);
    case Opcode::trunc: return a.gap;
    case Opcode::sext:
    case Opcode::zext: return distance(a);
    case Opcode::smin:
    case Opcode::smax:
    case Opcode::umin:
    case Opcode::umax: return std::max(distance(a), distance(b));
    case Opcode::lshr:
    case Opcode::ashr:
      return b.gap == 0 && b.range.low >= 0 && b.range.high < ir::width_of(operand)
                 ? std::ceil(distance(a) / std::exp2(b.range.low))
                 : infinity;
    default: return infinity;
  }
}

}  // namespace

// Two numbers of the range that are congruent to a small distance, and not that close, would be nearly the
// size of the type apart.
Real distance_as(ir::Scalar scalar, const AbstractValue& fact) {
  if (fact.gap == 0) return 0;
  const Real spread = std::max(std::floor(width(values_as(scalar, fact.range))), 1.0L);
  return fact.gap + spread < std::ldexp(1.0L, static_cast<int>(ir::width_of(scalar.type)))
             ? std::min(std::max(std::floor(fact.gap), 1.0L), spread)
             : spread;
}

std::uint8_t possible_relations(Range a, Range b) {
  if (is_empty(a) || is_empty(b)) return 0;
  return (a.low < b.high ? ir::less : 0) | (a.high > b.low ? ir::greater : 0) |
         (a.low <= b.high && b.low <= a.high ? ir::equal : 0);
}

AbstractValue Transfer::integer(const ir::Op& op, const Operands& operands) const {
  const AbstractValue& a = operands[0];
  const AbstractValue& b = operands.facts.back();
  const Type operand = kernel_[op.args[0]].type;
  AbstractValue result = any_fact(op.type);
  const auto bits_of = [&](const AbstractValue& fact) {
    return ir::Scalar{operand, fact.range.low < 0}.bits(fact.range.low);
  };
  const std::array bits{bits_of(a), bits_of(b)};
  const bool divides = ir::is_integer_division(op.code);
  if (op.type != Type::ptr && is_point(a.range) && is_point(b.range) &&
      (!divides || fp_models::is_defined_division(op, bits))) {
    result = constant_fact(op.type, fp_models::evaluate_integer(op, operand, bits));
  } else if (op.code == Opcode::icmp) {
    const ir::Scalar scalar{operand, op.is_signed};
    const std::uint8_t possible =
        possible_relations(values_as(scalar, a.range), values_as(scalar, b.range)) & operands.relations;
    result = truth((possible & op.mask) != 0, (possible & ~op.mask) != 0);
  } else if (const Range range = integer_range(op, operand, a.range, b.range);
             covers(any_fact(op.type).range, range) || covers({0, ir::Scalar{op.type}.highest()}, range)) {
    result.range = range;
  }
  if (ir::resizes(op.code)) result.quantum = std::max(result.quantum, a.quantum);
  if (op.code == Opcode::bit_and) result.quantum = std::max({result.quantum, a.quantum, b.quantum});
  if (op.code == Opcode::shl && is_point(b.range) && b.range.low >= 0 && b.range.low < ir::width_of(op.type))
    result.quantum = std::max(result.quantum, static_cast<int>(b.range.low));
  if (a.gap == 0 && b.gap == 0) return result;
  result.lose_gap(op.type);
  result.gap = std::min(result.gap, integer_gap(op, operand, a, b));
  return result;
}

AbstractValue Transfer::discrete(ValueId id, const Operands& operands) const {
  const ir::Op& op = kernel_[id];
  const AbstractValue& a = operands[0];
  const AbstractValue& b = operands.facts.back();
  AbstractValue result = any_fact(op.type);
  if (op.code == Opcode::fcmp || op.code == Opcode::classify) {
    std::uint8_t possible =
        (possible_relations(a.range, b.range) | (a.nan || b.nan ? ir::unordered : 0)) & operands.relations;
    if (op.code == Opcode::classify) {
      const Real least_normal =
          std::ldexp(1.0L, ir::format_of(narrowest(id, kernel_[op.args[0]].type)).min_exponent);
      possible = (a.nan ? ir::nan_class : 0) | (is_finite(a.range) ? 0 : ir::infinite_class) |
                 ir::normal_class | (smallest(a.range) < least_normal ? ir::tiny_class : 0);
    }
    result = truth((possible & op.mask) != 0, (possible & ~op.mask) != 0);
    if (possible == 0) result = any_fact(op.type);
  } else if (op.code == Opcode::float_to_int) {
    const ir::Scalar target{op.type, op.is_signed};
    const auto convert = [&](Real value) {
      return std::clamp(ir::round_to_whole(value, op.rounding), target.lowest(), target.highest());
    };
    result.range = hull(is_empty(a.range) ? nothing : Range{convert(a.range.low), convert(a.range.high)},
                        a.nan ? Range{} : nothing);
  }
  if (a.gap > 0 || b.gap > 0) result.lose_gap(op.type);
  // Rounding to a whole number adds less than one, or just one between two ties, and saturating adds nothing.
  if (op.code == Opcode::float_to_int && a.gap > 0 && !a.may_be_nonfinite() && !a.polynomial &&
      kernel_[op.args[0]].type != Type::f16 && !model_.leeway[id].narrows)
    result.gap = std::min(result.gap, up(a.quantum >= 0 ? a.gap : std::floor(a.gap) + 1));
  return result;
}

// The bits of positive floats are in the order of their values, and zeros at their end are bits that the
// float lacks.
AbstractValue Transfer::bitcast(ValueId id, const AbstractValue& value) const {
  const ir::Op& op = kernel_[id];
  const Type from = kernel_[op.args[0]].type;
  AbstractValue result = any_fact(op.type);
  if (ir::is_float(from) && !value.nan && value.range.low > 0) {
    result.range = {static_cast<Real>(ir::round_to(from, value.range.low, ir::Rounding::down)),
                    static_cast<Real>(ir::round_to(from, value.range.high, ir::Rounding::up))};
  } else if (ir::is_float(op.type) && !ir::is_float(from)) {
    const Range bits = values_as({from}, value.range);
    const auto to_float = [&](Real number) -> Real {
      return ir::float_value(op.type, static_cast<ir::Bits>(number));
    };
    if (bits.high <= static_cast<Real>(ir::infinity_bits(op.type)))
      result = {.range = {to_float(bits.low), to_float(bits.high)}};
    result.digits = std::max(ir::format_of(op.type).precision - value.quantum, 1);
  }
  // A compiler sees through a cast to bits and back, and may go on regrouping.
  if (value.polynomial ||
      (ir::is_float(op.type) && model_.leeway[id].regroups && kernel_[op.args[0]].code != Opcode::load))
    result.polynomial = {everything, infinity, infinity, infinity};
  if (value.is_same()) return result;
  result.lose_gap(op.type);
  if (!result.polynomial && ir::width_of(op.type) >= 32 && !model_.leeway[id].narrows)
    count_steps(from, op.type, value, result);
  return result;
}

}  // namespace cldrift::bounds
