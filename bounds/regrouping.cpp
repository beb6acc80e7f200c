// Reassociation: a value as the sum of products that it expands to, computed in any order.
#include <map>

#include "bounds/transfer.h"

namespace cldrift::bounds {
namespace {

using ir::Opcode;

Polynomial sum_of(const Polynomial& a, const Polynomial& b) {
  return {plus(a.exact, b.exact),         up(a.gap + b.gap), up(a.magnitude + b.magnitude),
          std::max(a.ceiling, b.ceiling), a.terms + b.terms, std::max(a.roundings, b.roundings)};
}

Polynomial product_of(const Polynomial& a, const Polynomial& b) {
  const Real gap = (a.gap > 0 ? a.gap * largest(b.exact) : 0) + (b.gap > 0 ? b.gap * largest(a.exact) : 0);
  return {times(a.exact, b.exact),   up(gap),           up(a.magnitude * b.magnitude),
          up(a.ceiling * b.ceiling), a.terms * b.terms, a.roundings + b.roundings + 1};
}

Polynomial negated_polynomial(Polynomial polynomial) {
  polynomial.exact = negated(polynomial.exact);
  return polynomial;
}

// For all but a division, whose caller has inverted the divisor.
Polynomial joined(Opcode code, const std::vector<Polynomial>& parts) {
  switch (code) {
    case Opcode::fneg: return negated_polynomial(parts[0]);
    case Opcode::fadd: return sum_of(parts[0], parts[1]);
    case Opcode::fsub: return sum_of(parts[0], negated_polynomial(parts[1]));
    case Opcode::fma: return sum_of(product_of(parts[0], parts[1]), parts[2]);
    default: return product_of(parts[0], parts[1]);
  }
}

}  // namespace

// The divisor becomes a factor. Were it a product itself, its parts could be divided by one at a time.
Polynomial Transfer::reciprocal_polynomial(ValueId id, const AbstractValue& divisor) const {
  const fp_models::Accuracy accuracy = model_.envelope(id).accuracy;
  const bool bounded =
      accuracy.binding && precision_of(id).type == kernel_[id].type &&
      !(divisor.polynomial && divisor.polynomial->roundings > 0 && divisor.polynomial->terms == 1);
  const Range factor = divisor.nan || !bounded ? everything : inverse(divisor.range);
  return {factor,
          divisor.gap > 0 ? up(divisor.gap * largest(factor) * largest(factor)) : 0,
          largest(factor),
          std::max({largest(factor), largest(divisor.range), 1.0L}),
          1,
          4 * accuracy.ulps + 1};
}

// `result` is what the operation gives on its own.
Polynomial Transfer::polynomial_of(ValueId id, const Operands& operands, const AbstractValue& result) const {
  const ir::Op& op = kernel_[id];
  std::vector<Polynomial> parts;
  parts.reserve(operands.facts.size());
  for (const AbstractValue& fact : operands.facts) parts.push_back(fact.as_polynomial());
  if (op.code == Opcode::fdiv) parts[1] = reciprocal_polynomial(id, operands[1]);
  if (op.code != Opcode::call) return joined(op.code, parts);
  std::map<ValueId, Polynomial> polynomials;
  for (std::size_t i = 0; i < parts.size(); ++i) polynomials[op.args[i]] = parts[i];
  const fp_models::Formula& formula = model_.definitions[id].value();
  for (const ValueId step : formula.steps) {
    parts.clear();
    for (const ValueId arg : kernel_[step].args) parts.push_back(polynomials.at(arg));
    polynomials[step] = joined(kernel_[step].code, parts);
  }
  Polynomial polynomial = polynomials.at(formula.result);
  if (!model_.envelope(id).is_inexact()) return polynomial;
  // A built-in that is not inlined is one term, with all the error that it is allowed.
  return {hull(polynomial.exact, result.nan ? everything : result.range),
          up(polynomial.gap + result.gap),
          std::max(polynomial.magnitude, largest(result.range)),
          std::max(polynomial.ceiling, largest(result.range)),
          polynomial.terms,
          polynomial.roundings};
}

// However a sum of products is computed, each term passes through at most k roundings, where k counts its
// factors and the other terms. So the error is at most k u / (1 - k u) of the sum of the terms' magnitudes,
// if nothing overflows.
Real Transfer::error_of(const Polynomial& polynomial, Precision precision) const {
  Real limit = ir::largest_finite(precision.type) / 2;
  if (limits_division_) limit = std::min(limit, 0x1p60L);  // the domain of relaxed division
  const Real count = polynomial.terms - 1 + polynomial.roundings;
  const Real share = count * 2 * precision.ulps * ir::ulp_at(precision.type, 1);
  // A product that underflows, or is flushed, loses an absolute amount, which later factors may magnify.
  const Real tiny = model_.assumes_no_subnormals
                        ? ir::ulp_at(precision.type, 0)
                        : std::ldexp(1.0L, ir::format_of(precision.type).min_exponent);
  const bool bounded = share < 0.5L && polynomial.magnitude < limit &&
                       polynomial.terms * polynomial.ceiling < limit && !std::isnan(polynomial.gap);
  return bounded ? up(share / (1 - share) * polynomial.magnitude +
                      2 * (count + 1) * polynomial.terms * polynomial.ceiling * tiny)
                 : infinity;
}

void Transfer::regroup(ValueId id, const Operands& operands, AbstractValue& result) const {
  const Precision precision = precision_of(id);
  const Polynomial polynomial = polynomial_of(id, operands, result);
  if (model_.envelope(id).regrouped) {
    const Real error = error_of(polynomial, precision);
    result = any_fact(kernel_[id].type);
    result.gap = result.relative = infinity;
    result.digits = precision.varies ? 64 : result.digits;
    if (error < infinity)
      result = {.range = widened(polynomial.exact, error),
                .gap = up(polynomial.gap + 2 * error),
                .relative = infinity,
                .digits = result.digits};
    result.slack = error < infinity ? ir::ulp_at(precision.type, up(largest(result.range))) : infinity;
  }
  result.polynomial = polynomial;
  if (std::isnan(polynomial.magnitude) || std::isnan(polynomial.gap))
    result.polynomial = {everything, infinity, infinity, infinity, polynomial.terms, polynomial.roundings};
}

// An operation that a compiler may reduce to an operand lets the chain of that operand go on through it.
void Transfer::relay_polynomial(ValueId id, const Operands& operands, AbstractValue& result) const {
  const ir::Op& op = kernel_[id];
  for (std::size_t i = 0; i < operands.facts.size(); ++i) {
    if (!fp_models::has_operand(model_.leeway[id].relays, i) || !operands[i].polynomial) continue;
    Polynomial passed = *operands[i].polynomial;
    if (op.code == Opcode::fconvert) {
      // Where doubles are floats, a conversion between them is nothing.
      ++passed.roundings;
      if (model_.leeway[id].narrows && std::min(op.type, kernel_[op.args[0]].type) == Type::f32) {
        result.polynomial = passed;
        return;
      }
    }
    // Where it is the result, its exact value lies within its error of one that the result can have.
    const Real error = error_of(passed, precision_of(op.args[i]));
    passed.exact = result.nan ? everything : widened(result.range, error);
    AbstractValue relayed = result;
    relayed.polynomial = passed;
    result.polynomial = join(result, relayed).polynomial;
    // One run may have the operand's exact value, and the other the result as it is.
    result.polynomial->gap = up(result.polynomial->gap + error);
  }
}

// Terms and factors may move to the other side, so all that counts is the difference, and two more roundings.
Operands Transfer::regrouped_comparison(ValueId id, const Operands& operands) const {
  const ValueId side = kernel_[id].args[0];
  Polynomial polynomial = joined(Opcode::fsub, {operands[0].as_polynomial(), operands[1].as_polynomial()});
  polynomial.roundings += 2;
  const Real error = operands[0].nan || operands[1].nan ? infinity : error_of(polynomial, precision_of(side));
  AbstractValue difference = any_fact(kernel_[side].type);
  if (error < infinity) difference = {.range = widened(polynomial.exact, error)};
  difference.gap = infinity;
  return {{difference, constant_fact(kernel_[side].type, 0)}};
}

}  // namespace cldrift::bounds
