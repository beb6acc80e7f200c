// The primitive float operations. Each is done exactly first, and rounded after.
#include "bounds/transfer.h"

namespace cldrift::bounds {
namespace {

using ir::Opcode;

constexpr std::size_t max_parts = 24;

bool may_be_infinite(const AbstractValue& fact) { return !is_empty(fact.range) && !is_finite(fact.range); }

// Rounding is monotone, so the machine's own result at the corners is the exact range. Ends are rounded
// outward first.
template <class Operation>
Range machine_corners(Type type, Range a, Range b, Operation operation) {
  const auto representable = [&](Range r) {
    return Range{ir::rounded_value(type, r.low, ir::Rounding::down),
                 ir::rounded_value(type, r.high, ir::Rounding::up)};
  };
  return corners(representable(a), representable(b), [&](Real x, Real y) -> Real {
    if (type == Type::f64) return operation(static_cast<double>(x), static_cast<double>(y));
    return ir::rounded_value(type, operation(x, y));
  });
}

template <class Operation>
void sharpen(AbstractValue& result, const AbstractValue& a, const AbstractValue& b, Precision precision,
             Operation operation) {
  if (precision.varies || !is_finite(a.range) || !is_finite(b.range)) return;
  result.range = meet(result.range, machine_corners(precision.type, a.range, b.range, operation));
  result.tighten(precision.type);
}

// Neither a minimum nor a maximum moves further than its operands do. One NaN gives the other operand.
AbstractValue extreme(const AbstractValue& a, const AbstractValue& b) {
  if (!a.nan && a.range.high < b.range.low) return a;
  if (!b.nan && b.range.high < a.range.low) return b;
  AbstractValue result = join(a, b);
  result.range = corners(a.range, b.range, [](Real x, Real y) { return std::min(x, y); });
  if (a.nan) result.range = hull(result.range, b.range);
  if (b.nan) result.range = hull(result.range, a.range);
  result.nan = a.nan && b.nan;
  return result;
}

AbstractValue absolute(AbstractValue fact) {
  if (fact.range.high <= 0) fact = negated(std::move(fact));
  if (fact.range.low < 0) fact.form = {};
  fact.range = magnitudes(fact.range);
  fact.zero_sign = false;
  return fact;
}

AbstractValue with_sign(const AbstractValue& value, const AbstractValue& sign, Type type) {
  const AbstractValue size = absolute(value);
  if (!sign.nan && !sign.range.contains(0)) return sign.range.low > 0 ? size : negated(size);
  AbstractValue result = join(size, negated(size));
  if (!sign.is_same()) result.lose_gap(type);
  return result;
}

AbstractValue whole(AbstractValue fact, ir::Rounding rounding) {
  if (fact.quantum >= 0) return fact;
  fact.range = {ir::round_to_whole(fact.range.low, rounding), ir::round_to_whole(fact.range.high, rounding)};
  if (fact.gap > 0) fact.gap = std::floor(fact.gap) + 1;
  fact.relative = infinity;
  fact.quantum = 0;
  fact.form = {};
  return fact;
}

}  // namespace

AbstractValue negated(AbstractValue fact) {
  fact.range = negated(fact.range);
  fact.form = fact.form.scaled({-1, -1});
  if (fact.polynomial) fact.polynomial->exact = negated(fact.polynomial->exact);
  return fact;
}

AffineForm Transfer::noise(Real size) {
  return size > 0 ? AffineForm{{{unknowns_++, {size, size}}}} : AffineForm{};
}

AffineForm Transfer::form_of(const AbstractValue& fact) {
  return fact.form.parts.empty() || fact.form.parts.size() > max_parts ? noise(fact.gap) : fact.form;
}

AbstractValue Transfer::exact_sum(const AbstractValue& a, const AbstractValue& b) {
  const bool opposite_infinities = (a.range.high == infinity && b.range.low == -infinity) ||
                                   (a.range.low == -infinity && b.range.high == infinity);
  AbstractValue result{.range = plus(a.range, b.range),
                       .nan = a.nan || b.nan || opposite_infinities,
                       .zero_sign = a.zero_sign || b.zero_sign,
                       .form = form_of(a).plus(form_of(b)),
                       .quantum = std::min(a.quantum, b.quantum),
                       .digits = -AbstractValue::no_quantum};
  if (a.range == Range{} || b.range == Range{}) result.digits = std::max(a.digits, b.digits);
  result.gap = result.form.size();
  const bool one_sign = (a.range.low >= 0 && b.range.low >= 0) || (a.range.high <= 0 && b.range.high <= 0);
  result.relative =
      one_sign && std::max(a.relative, b.relative) < 1 ? std::max(a.relative, b.relative) : infinity;
  return result;
}

// a1 b1 - a2 b2 = a1 (b1 - b2) + b2 (a1 - a2).
AbstractValue Transfer::exact_product(const AbstractValue& a, const AbstractValue& b, bool identical) {
  const bool invalid =
      (a.range.contains(0) && may_be_infinite(b)) || (b.range.contains(0) && may_be_infinite(a));
  AbstractValue result{
      .range = identical ? times(magnitudes(a.range), magnitudes(a.range)) : times(a.range, b.range),
      .nan = a.nan || b.nan || (invalid && !identical),
      .relative = a.relative < 1 && b.relative < 1 ? up(a.relative + b.relative) : infinity,
      .zero_sign = a.zero_sign || b.zero_sign,
      .form = form_of(b).scaled(a.range).plus(form_of(a).scaled(b.range)),
      .quantum = std::clamp(a.quantum + b.quantum, AbstractValue::no_quantum, -AbstractValue::no_quantum),
      .digits = a.digits == 1 || b.digits == 1 ? std::max(a.digits, b.digits) : a.digits + b.digits};
  if (a.quantum == AbstractValue::no_quantum || b.quantum == AbstractValue::no_quantum)
    result.quantum = AbstractValue::no_quantum;
  result.gap = std::isinf(a.gap) || std::isinf(b.gap) ? infinity : result.form.size();
  if (result.gap == 0 && a.gap + b.gap > 0) result.zero_sign = true;  // one factor is zero
  return result;
}

// a1/b1 - a2/b2 = ((a1 - a2) - (a2/b2) (b1 - b2)) / b1.
AbstractValue Transfer::exact_quotient(const AbstractValue& a, const AbstractValue& b) {
  if (b.range.contains(0) || may_be_infinite(b)) {
    AbstractValue result{
        .range = everything, .nan = true, .zero_sign = a.zero_sign, .digits = -AbstractValue::no_quantum};
    if (a.gap > 0 || !b.is_same()) result.gap = result.relative = infinity;
    return result;
  }
  AbstractValue reciprocal{.range = inverse(b.range), .nan = b.nan, .digits = -AbstractValue::no_quantum};
  if (b.digits == 1 && is_point(b.range))
    reciprocal = {
        .range = {1 / b.range.low, 1 / b.range.low}, .nan = b.nan, .quantum = -b.quantum, .digits = 1};
  AbstractValue result = exact_product(a, reciprocal, false);
  if (b.gap == 0) return result;
  result.form = result.form.plus(form_of(b).scaled(negated(times(result.range, reciprocal.range))));
  result.gap = std::isinf(a.gap) || std::isinf(b.gap) ? infinity : result.form.size();
  result.relative = a.relative < 1 && b.relative < 1 ? up(a.relative + b.relative) : infinity;
  result.zero_sign |= result.gap == 0;
  return result;
}

// A number is a float if it has few enough significant bits, and neither overflows nor ends below the last
// subnormal bit. It has few enough if it is a multiple of 2^q and at most 2^(q + precision). That covers
// powers of two, small integers, short significands and Sterbenz's lemma.
bool Transfer::is_exact(const AbstractValue& exact, Type type) const {
  const ir::Format format = ir::format_of(type);
  const Real size = down(
      down(largest(exact.range)));  // as a multiple of the quantum, it is not within the outward rounding
  const bool short_enough =
      exact.digits <= format.precision || size <= std::ldexp(1.0L, exact.quantum + format.precision);
  const bool underflows = exact.quantum <= format.min_exponent - format.precision &&
                          smallest(exact.range) < std::ldexp(1.0L, format.min_exponent);
  return short_enough && size <= ir::largest_finite(type) && (!underflows || model_.assumes_no_subnormals);
}

AbstractValue Transfer::rounded(AbstractValue result, Precision precision) {
  const Type type = precision.type;
  const ir::Format format = ir::format_of(type);
  const bool exact = is_exact(result, type);
  const Real limit = ir::largest_finite(type);
  const Real error = exact ? 0 : precision.ulps * ir::ulp_at(type, up(largest(result.range)));
  if (!is_empty(result.range)) {
    // A value that is exact, or rounded to nearest, is rounded monotonically. Any other may land on either
    // neighbour.
    const bool nearest = exact || (!precision.varies && precision.ulps == 0.5L);
    const auto round = [&](Real value, ir::Rounding rounding) -> Real {
      return ir::rounded_value(type, value, nearest ? ir::Rounding::nearest : rounding);
    };
    result.range = {round(result.range.low, ir::Rounding::down), round(result.range.high, ir::Rounding::up)};
  }
  result.slack = largest(result.range) > limit ? infinity : error;
  result.rounding.reset();
  if (!exact && (result.gap > 0 || precision.varies)) {
    const bool normal =
        model_.assumes_no_subnormals || smallest(result.range) > std::ldexp(1.0L, format.min_exponent);
    result.form = form_of(result);
    result.rounding = unknowns_;
    result.form = result.form.plus(noise(2 * error));
    result.gap = up(result.gap + 2 * error);
    result.relative = normal && result.relative < 1
                          ? up(result.relative + 4 * precision.ulps * std::ldexp(1.0L, -format.precision))
                          : infinity;
  }
  // Where platforms vary, one may not have rounded to this type at all.
  result.digits = std::min(result.digits, precision.varies && !exact ? 64 : format.precision);
  result.polynomial.reset();
  result.tighten(type);
  return result;
}

AbstractValue Transfer::sum(const AbstractValue& a, const AbstractValue& b, Precision precision) {
  AbstractValue result = rounded(exact_sum(a, b), precision);
  sharpen(result, a, b, precision, std::plus());
  return result;
}

AbstractValue Transfer::product(const AbstractValue& a, const AbstractValue& b, bool identical,
                                Precision precision) {
  AbstractValue result = rounded(exact_product(a, b, identical), precision);
  sharpen(result, a, b, precision, std::multiplies());
  return result;
}

AbstractValue Transfer::quotient(const AbstractValue& a, const AbstractValue& b, Precision precision) {
  return rounded(exact_quotient(a, b), precision);
}

AbstractValue Transfer::fused(const Operands& operands, Precision precision) {
  return rounded(exact_sum(exact_product(operands[0], operands[1], operands.identical), operands[2]),
                 precision);
}

AbstractValue Transfer::primitive(const ir::Op& op, const Operands& operands, Precision precision) {
  const AbstractValue& a = operands[0];
  const AbstractValue& b = operands.facts.back();
  switch (op.code) {
    case Opcode::fadd: return sum(a, b, precision);
    case Opcode::fsub: return sum(a, negated(b), precision);
    case Opcode::fmul: return product(a, b, operands.identical, precision);
    case Opcode::fdiv: return quotient(a, b, precision);
    case Opcode::fma: return fused(operands, precision);
    case Opcode::fneg: return negated(a);
    case Opcode::fabs: return absolute(a);
    case Opcode::copysign: return with_sign(a, b, op.type);
    case Opcode::fmin: return extreme(a, b);
    case Opcode::fmax: return negated(extreme(negated(a), negated(b)));
    case Opcode::fround: return whole(a, op.rounding);
    case Opcode::int_to_float:
      return rounded({.range = values_as({kernel_[op.args[0]].type, op.is_signed}, a.range),
                      .gap = distance_as({kernel_[op.args[0]].type, op.is_signed}, a),
                      .relative = a.gap > 0 ? infinity : 0,
                      .quantum = a.quantum},
                     precision);
    default: return op.type > kernel_[op.args[0]].type ? a : rounded(a, precision);
  }
}

}  // namespace cldrift::bounds
