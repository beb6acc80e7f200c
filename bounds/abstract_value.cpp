#include "bounds/abstract_value.h"

#include <bit>

namespace cldrift::bounds {

Real AffineForm::size() const {
  Real sum = 0;
  for (const Part& part : parts) sum = up(sum + largest(part.coefficient));
  return sum;
}

AffineForm AffineForm::scaled(Range by) const {
  AffineForm result = *this;
  for (Part& part : result.parts) part.coefficient = times(part.coefficient, by);
  return result;
}

AffineForm AffineForm::plus(const AffineForm& other) const {
  AffineForm sum;
  std::ranges::merge(parts, other.parts, std::back_inserter(sum.parts), {}, &Part::unknown, &Part::unknown);
  std::size_t kept = 0;
  for (const Part& part : sum.parts) {
    if (kept > 0 && sum.parts[kept - 1].unknown == part.unknown)
      sum.parts[kept - 1].coefficient = bounds::plus(sum.parts[kept - 1].coefficient, part.coefficient);
    else
      sum.parts[kept++] = part;
  }
  sum.parts.resize(kept);
  return sum;
}

Polynomial AbstractValue::as_polynomial() const {
  if (polynomial) return *polynomial;
  const Range exact = nan ? everything : widened(range, slack);
  return {exact, gap + 2 * slack, largest(exact), std::max(largest(exact), 1.0L)};
}

void AbstractValue::tighten(Type type) {
  if (!ir::is_float(type)) {
    gap = std::min(gap, is_point(range) ? 0 : infinity);
    return;
  }
  const bool may_differ = gap > 0;
  if (gap > 0 && range.contains(0)) zero_sign = true;
  if (!range.contains(0)) zero_sign = false;
  if (may_be_nonfinite() && gap > 0) {
    gap = relative = is_empty(range) ? 0 : infinity;
  } else if (gap > 0) {
    gap = std::min({gap, width(range), relative < infinity ? up(relative * largest(range)) : infinity});
    if (smallest(range) > 0) relative = std::min(relative, up(gap / smallest(range)));
  }
  if (gap == 0) relative = 0;
  // Two products that differ may round to one number, from either side of it.
  if (gap == 0 && may_differ) slack *= 2;
  if (gap == 0 || std::isinf(gap) || form.size() > 2 * gap) form = {};
  if (smallest(range) > 0 && smallest(range) < infinity)
    quantum = std::max(quantum, std::ilogb(smallest(range)) - digits + 1);
  // Two multiples of a power of two differ by one.
  if (gap > 0 && gap < infinity && quantum > no_quantum && quantum < -no_quantum &&
      gap >= std::ldexp(1.0L, quantum))
    gap = std::ldexp(std::floor(std::ldexp(gap, -quantum)), quantum);
  if (largest(range) > 0 && is_finite(range))
    digits = std::clamp(std::ilogb(largest(range)) - quantum + 1, 1, digits);
}

void AbstractValue::lose_gap(Type type) {
  gap = relative = infinity;
  form = {};
  if (polynomial) polynomial->gap = width(polynomial->exact);
  tighten(type);
}

AbstractValue constant_fact(Type type, ir::Bits bits) {
  if (ir::is_float(type) && ir::is_nan(type, bits)) return {.nan = true};
  const Real value = ir::Scalar{type, type != Type::i1}.value(bits);
  AbstractValue fact{.range = {value, value}, .quantum = -AbstractValue::no_quantum, .digits = 1};
  if (value == 0 || std::isinf(value)) return fact;
  const int top = std::ilogb(value);
  const auto significand = static_cast<std::uint64_t>(std::ldexp(std::fabs(value), 63 - top));
  fact.digits = 64 - std::countr_zero(significand);
  fact.quantum = top - fact.digits + 1;
  return fact;
}

AbstractValue any_fact(Type type) {
  if (!ir::is_float(type)) {
    const ir::Scalar scalar{type, type != Type::i1};
    return {.range = {scalar.lowest(), scalar.highest()}, .quantum = 0};
  }
  return {.range = everything, .nan = true, .digits = ir::format_of(type).precision};
}

AbstractValue join(const AbstractValue& a, const AbstractValue& b) {
  if (a.is_unreached()) return b;
  if (b.is_unreached()) return a;
  AbstractValue both{hull(a.range, b.range),         a.nan || b.nan,
                     std::max(a.gap, b.gap),         std::max(a.relative, b.relative),
                     a.zero_sign || b.zero_sign,     {},
                     std::min(a.quantum, b.quantum), std::max(a.digits, b.digits),
                     std::max(a.slack, b.slack)};
  if (a.polynomial || b.polynomial) {
    const Polynomial x = a.as_polynomial();
    const Polynomial y = b.as_polynomial();
    both.polynomial = {
        hull(x.exact, y.exact),         std::max(x.gap, y.gap),     std::max(x.magnitude, y.magnitude),
        std::max(x.ceiling, y.ceiling), std::max(x.terms, y.terms), std::max(x.roundings, y.roundings)};
  }
  return both;
}

bool covers(const AbstractValue& outer, const AbstractValue& inner) {
  if (inner.is_unreached()) return true;
  if (inner.polynomial || outer.polynomial) {
    const Polynomial x = outer.as_polynomial();
    const Polynomial y = inner.as_polynomial();
    if (!covers(x.exact, y.exact) || x.gap < y.gap || x.magnitude < y.magnitude || x.ceiling < y.ceiling ||
        x.terms < y.terms || x.roundings < y.roundings)
      return false;
  }
  return covers(outer.range, inner.range) && outer.nan >= inner.nan && outer.gap >= inner.gap &&
         outer.relative >= inner.relative && outer.zero_sign >= inner.zero_sign &&
         outer.quantum <= inner.quantum && outer.digits >= inner.digits && outer.slack >= inner.slack;
}

AbstractValue extrapolate(Type type, const AbstractValue& old, const AbstractValue& grown, Real factor) {
  AbstractValue result = join(old, grown);
  if (old.is_unreached()) return result;
  const auto raise = [&](Real before, Real& bound) {
    if (bound > before)
      bound = std::isinf(bound) || std::isinf(before) ? bound : bound + factor * (bound - before);
  };
  const auto stretch = [&](Range before, Range& range) {
    raise(before.high, range.high);
    range = negated(range);
    raise(-before.low, range.high);
    range = negated(range);
  };
  stretch(old.range, result.range);
  raise(old.gap, result.gap);
  raise(old.slack, result.slack);
  if (result.relative > old.relative) result.relative = infinity;
  // A float that counts stays a whole number.
  if (result.quantum < old.quantum)
    result.quantum = ir::is_float(type) && result.quantum < 0 ? AbstractValue::no_quantum : 0;
  if (result.digits > old.digits) result.digits = 64;
  if (!ir::is_float(type) && result.range != old.range) {
    // A counter that starts at zero is first taken to stay a signed number.
    const ir::Scalar as_signed{type, type != Type::i1};
    const bool is_signed = std::max(old.range.high, grown.range.high) <= as_signed.highest();
    const Range limits{as_signed.lowest(), is_signed ? as_signed.highest() : ir::Scalar{type}.highest()};
    result.range = meet({std::floor(result.range.low), std::ceil(result.range.high)}, limits);
  }
  if (result.polynomial) {
    const Polynomial before = old.as_polynomial();
    stretch(before.exact, result.polynomial->exact);
    for (const auto member : {&Polynomial::gap, &Polynomial::magnitude, &Polynomial::ceiling,
                              &Polynomial::terms, &Polynomial::roundings})
      raise(before.*member, *result.polynomial.*member);
  }
  return result;
}

Range values_as(ir::Scalar scalar, Range range) {
  const Range all{scalar.lowest(), scalar.highest()};
  const Real modulus = std::ldexp(1.0L, static_cast<int>(ir::width_of(scalar.type)));
  for (const Real shift : {0.0L, modulus, -modulus})
    if (const Range moved{range.low + shift, range.high + shift}; covers(all, moved)) return moved;
  return all;
}

}  // namespace cldrift::bounds
