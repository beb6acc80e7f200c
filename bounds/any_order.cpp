#include "bounds/any_order.h"

#include "bounds/transfer.h"

namespace cldrift::bounds {

Terms Terms::one(const AbstractValue& term) {
  if (term.is_unreached()) return {};
  return {1, term.range, term.range, largest(term.range), term.gap, term.relative, term.nan};
}

Terms Terms::repeated(Real times) const {
  if (count == 0) return *this;
  return {up(count * times), each, bounds::times(sum, {0, times}), up(size * times), up(gap * times),
          relative,          nan};
}

Terms Terms::negated() const {
  return {count, bounds::negated(each), bounds::negated(sum), size, gap, relative, nan};
}

Terms& Terms::operator+=(const Terms& more) {
  return *this = {up(count + more.count), hull(each, more.each), plus(sum, more.sum),
                  up(size + more.size),   up(gap + more.gap),    std::max(relative, more.relative),
                  nan || more.nan};
}

// A computed sum is that of the terms t (1 + e), with a factor for each rounding that the term passes
// (Higham, "Accuracy and Stability of Numerical Algorithms", 4.2). For k roundings, |(1 + e)^k - 1| <= k u
// exp(k u). If the terms have one sign, the ratio of two such sums is at least (1 - relative) (1 - 2
// u)^depth.
AbstractValue sum_in_any_order(Type type, const Terms& terms, Roundings roundings) {
  // The last factor covers an operand that was rounded to double on its way to float.
  const Real unit = std::ldexp(1.0L, -ir::format_of(type).precision) * (1 + 0x1p-20L);
  const Real growth = std::exp(roundings.depth * unit) * (1 + 0x1p-40L);
  const Real flushed =
      roundings.flushes ? 4 * terms.count * std::ldexp(1.0L, ir::format_of(type).min_exponent) : 0;
  const Real passed = std::min(roundings.depth * terms.size, roundings.weight * largest(terms.each));
  const Real error = up(growth * (unit * passed + flushed));
  AbstractValue sum = any_fact(type);
  if (terms.nan || !(up(terms.size + error) < ir::largest_finite(type))) {
    sum.lose_gap(type);
    return sum;
  }
  sum = {.range = widened(terms.sum, error),
         .gap = up(terms.gap + 2 * error),
         .relative = infinity,
         .zero_sign = true};
  if (terms.each.low >= 0 || terms.each.high <= 0) {
    sum.range = meet(sum.range, terms.each.low >= 0 ? Range{0, infinity} : Range{-infinity, 0});
    if (!roundings.flushes && terms.relative < 1)
      sum.relative = up(terms.relative + 2 * roundings.depth * unit);
  }
  sum.tighten(type);
  return sum;
}

AbstractValue fact_from(const Bounds& bounds, const fp_models::Model& model, ValueId id) {
  const ir::Op& op = model.kernel[id];
  if (op.code == ir::Opcode::constant) return Transfer(model).constant(id);
  if (op.code == ir::Opcode::undefined) {
    AbstractValue fact = any_fact(op.type);
    fact.lose_gap(op.type);
    return fact;
  }
  const Bound& bound = bounds[id];
  return {.range = bound.range,
          .nan = bound.nan,
          .gap = bound.gap,
          .relative = bound.relative,
          .zero_sign = true};
}

AbstractValue real_product(const AbstractValue& a, const AbstractValue& b) {
  if (a.may_be_nonfinite() || b.may_be_nonfinite()) return {everything, true, infinity, infinity};
  return {.range = times(a.range, b.range),
          .gap = up(largest(a.range) * b.gap + largest(b.range) * a.gap),
          .relative = up(a.relative + b.relative)};
}

}  // namespace cldrift::bounds
