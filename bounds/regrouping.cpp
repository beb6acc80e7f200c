// Reassociation: a value as the sum of products that it expands to, computed in any order.
#include <map>

#include "bounds/transfer.h"

namespace cldrift::bounds {
namespace {

using ir::Opcode;

Chain sum_of(const Chain& a, const Chain& b) {
  return {plus(a.exact, b.exact),         up(a.gap + b.gap), up(a.magnitude + b.magnitude),
          std::max(a.ceiling, b.ceiling), a.terms + b.terms, std::max(a.roundings, b.roundings)};
}

Chain product_of(const Chain& a, const Chain& b) {
  const Real gap = (a.gap > 0 ? a.gap * largest(b.exact) : 0) + (b.gap > 0 ? b.gap * largest(a.exact) : 0);
  return {times(a.exact, b.exact),   up(gap),           up(a.magnitude * b.magnitude),
          up(a.ceiling * b.ceiling), a.terms * b.terms, a.roundings + b.roundings + 1};
}

Chain negated_chain(Chain chain) {
  chain.exact = negated(chain.exact);
  return chain;
}

// For all but a division, whose caller has inverted the divisor.
Chain joined(Opcode code, const std::vector<Chain>& parts) {
  switch (code) {
    case Opcode::fneg: return negated_chain(parts[0]);
    case Opcode::fadd: return sum_of(parts[0], parts[1]);
    case Opcode::fsub: return sum_of(parts[0], negated_chain(parts[1]));
    case Opcode::fma: return sum_of(product_of(parts[0], parts[1]), parts[2]);
    default: return product_of(parts[0], parts[1]);
  }
}

}  // namespace

// The divisor becomes a factor. Were it a product itself, its parts could be divided by one at a time.
Chain Transfer::reciprocal_chain(ValueId id, const AbstractValue& divisor) const {
  const fp_models::Accuracy accuracy = model_.envelope(id).accuracy;
  const bool bounded = accuracy.binding && precision_of(id).type == kernel_[id].type &&
                       !(divisor.chain && divisor.chain->roundings > 0 && divisor.chain->terms == 1);
  const Range factor = divisor.nan || !bounded ? everything : inverse(divisor.range);
  return {factor,
          divisor.gap > 0 ? up(divisor.gap * largest(factor) * largest(factor)) : 0,
          largest(factor),
          std::max({largest(factor), largest(divisor.range), 1.0L}),
          1,
          4 * accuracy.ulps + 1};
}

// `result` is what the operation gives on its own.
Chain Transfer::chain_of(ValueId id, const Operands& operands, const AbstractValue& result) const {
  const ir::Op& op = kernel_[id];
  std::vector<Chain> parts;
  parts.reserve(operands.facts.size());
  for (const AbstractValue& fact : operands.facts) parts.push_back(fact.as_chain());
  if (op.code == Opcode::fdiv) parts[1] = reciprocal_chain(id, operands[1]);
  if (op.code != Opcode::call) return joined(op.code, parts);
  std::map<ValueId, Chain> chains;
  for (std::size_t i = 0; i < parts.size(); ++i) chains[op.args[i]] = parts[i];
  const fp_models::Formula& formula = model_.definitions[id].value();
  for (const ValueId step : formula.steps) {
    parts.clear();
    for (const ValueId arg : kernel_[step].args) parts.push_back(chains.at(arg));
    chains[step] = joined(kernel_[step].code, parts);
  }
  Chain chain = chains.at(formula.result);
  if (!model_.envelope(id).is_inexact()) return chain;
  // A built-in that is not inlined is one term, with all the error that it is allowed.
  return {hull(chain.exact, result.nan ? everything : result.range),
          up(chain.gap + result.gap),
          std::max(chain.magnitude, largest(result.range)),
          std::max(chain.ceiling, largest(result.range)),
          chain.terms,
          chain.roundings};
}

// However a sum of products is computed, each term passes through at most k roundings, where k counts its
// factors and the other terms. So the error is at most k u / (1 - k u) of the sum of the terms' magnitudes,
// if nothing overflows.
Real Transfer::error_of(const Chain& chain, Precision precision) const {
  Real limit = ir::largest_finite(precision.type) / 2;
  if (limits_division_) limit = std::min(limit, 0x1p60L);  // the domain of relaxed division
  const Real count = chain.terms - 1 + chain.roundings;
  const Real share = count * 2 * precision.ulps * ir::ulp_at(precision.type, 1);
  // A product that underflows, or is flushed, loses an absolute amount, which later factors may magnify.
  const Real tiny = model_.assumes_no_subnormals
                        ? ir::ulp_at(precision.type, 0)
                        : std::ldexp(1.0L, ir::format_of(precision.type).min_exponent);
  const bool bounded = share < 0.5L && chain.magnitude < limit && chain.terms * chain.ceiling < limit &&
                       !std::isnan(chain.gap);
  return bounded ? up(share / (1 - share) * chain.magnitude +
                      2 * (count + 1) * chain.terms * chain.ceiling * tiny)
                 : infinity;
}

void Transfer::regroup(ValueId id, const Operands& operands, AbstractValue& result) const {
  const Precision precision = precision_of(id);
  const Chain chain = chain_of(id, operands, result);
  if (model_.envelope(id).regrouped) {
    const Real error = error_of(chain, precision);
    result = any_fact(kernel_[id].type);
    result.gap = result.relative = infinity;
    result.digits = precision.varies ? 64 : result.digits;
    if (error < infinity)
      result = {.range = widened(chain.exact, error),
                .gap = up(chain.gap + 2 * error),
                .relative = infinity,
                .digits = result.digits};
    result.slack = error < infinity ? ir::ulp_at(precision.type, up(largest(result.range))) : infinity;
  }
  result.chain = chain;
  if (std::isnan(chain.magnitude) || std::isnan(chain.gap))
    result.chain = {everything, infinity, infinity, infinity, chain.terms, chain.roundings};
}

// An operation that a compiler may reduce to an operand lets the chain of that operand go on through it.
void Transfer::relay_chain(ValueId id, const Operands& operands, AbstractValue& result) const {
  const ir::Op& op = kernel_[id];
  for (std::size_t i = 0; i < operands.facts.size(); ++i) {
    if (!fp_models::has_operand(model_.leeway[id].relays, i) || !operands[i].chain) continue;
    Chain passed = *operands[i].chain;
    if (op.code == Opcode::fconvert) {
      // Where doubles are floats, a conversion between them is nothing.
      ++passed.roundings;
      if (model_.leeway[id].narrows && std::min(op.type, kernel_[op.args[0]].type) == Type::f32) {
        result.chain = passed;
        return;
      }
    }
    // Where it is the result, its exact value lies within its error of one that the result can have.
    const Real error = error_of(passed, precision_of(op.args[i]));
    passed.exact = result.nan ? everything : widened(result.range, error);
    AbstractValue relayed = result;
    relayed.chain = passed;
    result.chain = join(result, relayed).chain;
    // One run may have the operand's exact value, and the other the result as it is.
    result.chain->gap = up(result.chain->gap + error);
  }
}

// Terms and factors may move to the other side, so all that counts is the difference, and two more roundings.
Operands Transfer::regrouped_comparison(ValueId id, const Operands& operands) const {
  const ValueId side = kernel_[id].args[0];
  Chain chain = joined(Opcode::fsub, {operands[0].as_chain(), operands[1].as_chain()});
  chain.roundings += 2;
  const Real error = operands[0].nan || operands[1].nan ? infinity : error_of(chain, precision_of(side));
  AbstractValue difference = any_fact(kernel_[side].type);
  if (error < infinity) difference = {.range = widened(chain.exact, error)};
  difference.gap = infinity;
  return {{difference, constant_fact(kernel_[side].type, 0)}};
}

}  // namespace cldrift::bounds
