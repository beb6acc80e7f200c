// The envelopes of an operation's choices, around its plain arithmetic.
#include "bounds/transfer.h"

#include <map>

#include "fp_models/exposure.h"

namespace cldrift::bounds {
namespace {

using fp_models::Envelope;
using fp_models::Freedom;
using ir::Opcode;

bool is_sum(const ir::Op& op) { return op.code == Opcode::fadd || op.code == Opcode::fsub; }

}  // namespace

AbstractValue Transfer::constant(ValueId id) const {
  const ir::Op& op = kernel_[id];
  AbstractValue fact = constant_fact(op.type, op.bits);
  if (op.type != Type::f64 || !model_.latitude.has(Freedom::fp64) ||
      static_cast<float>(ir::as_double(op.bits)) == ir::as_double(op.bits))
    return fact;
  fact = join(fact, constant_fact(Type::f32, ir::round_to(Type::f32, ir::as_double(op.bits))));
  fact.lose_gap(op.type);
  return fact;
}

Precision Transfer::precision_of(ValueId id) const {
  const ir::Op& op = kernel_[id];
  if (op.type == Type::f64 && model_.latitude.has(Freedom::fp64))
    return {Type::f32, op.rounding == ir::Rounding::nearest ? 0.5L : 1, true};
  if (op.type == Type::f16 && op.default_rounding && model_.latitude.has(Freedom::half))
    return {op.type, 1, true};
  return {op.type, op.rounding == ir::Rounding::nearest ? 0.5L : 1};
}

// Whether a value may come by a way, such as memory or a cast to bits, on which facts forget how it was
// computed.
bool Transfer::hides_origin(ValueId id) const {
  const ir::Op& op = kernel_[id];
  if (op.code == Opcode::fneg || op.code == Opcode::fconvert) return hides_origin(op.args[0]);
  if (op.code == Opcode::load) return !ir::writes_seen_by(kernel_, model_.flow, id).empty();
  return op.code == Opcode::phi || op.code == Opcode::select || op.code == Opcode::bitcast ||
         model_.relays.contains(id);
}

// Lets a sum see this operand before its rounding. Each run may or may not. Says whether that changes it.
bool Transfer::unround(ValueId sum, std::size_t operand, Precision precision, AbstractValue& side) {
  const fp_models::Choice* hidden = model_.find(sum, Envelope::unrounded);
  const Type type = hidden != nullptr ? std::min(precision.type, hidden->narrowest) : precision.type;
  if (hidden != nullptr && hides_origin(kernel_[sum].args[operand]))
    side.slack = std::max(side.slack,
                          side.may_be_nonfinite() ? infinity : ir::ulp_at(type, up(largest(side.range))) / 2);
  if (side.slack == 0) return false;
  const Real extra = side.gap > 0 ? 2 * side.slack : side.slack;
  const Real share = 2 * std::ldexp(1.0L, -ir::format_of(type).precision);
  side.form = form_of(side).plus(noise(extra));
  side.gap = up(side.gap + extra);
  side.relative = model_.latitude.assumes_no_subnormals && !std::isinf(extra)
                      ? up(side.relative + 2 * precision.ulps * share)
                      : infinity;
  const Range same_sign{side.range.low > 0 ? 0 : -infinity, side.range.high < 0 ? 0 : infinity};
  side.range = meet(widened(side.range, side.slack), same_sign);
  side.quantum = AbstractValue::no_quantum;
  side.digits = -AbstractValue::no_quantum;
  return true;
}

AbstractValue Transfer::contracted(ValueId id, const Operands& operands, Precision precision) {
  std::array sides{operands[0], kernel_[id].code == Opcode::fsub ? negated(operands[1]) : operands[1]};
  const std::array changed{unround(id, 0, precision, sides[0]), unround(id, 1, precision, sides[1])};
  if (!changed[0] && !changed[1]) return sum(sides[0], sides[1], precision);
  AbstractValue result = rounded(exact_sum(sides[0], sides[1]), precision);
  if (operands.fused)
    result.range =
        meet(result.range, hull(*operands.fused, primitive(kernel_[id], operands, precision).range));
  return result;
}

Range Transfer::fused_range(ValueId id, const std::function<AbstractValue(ValueId)>& fact_of,
                            const std::function<bool(ValueId, ValueId)>& identical) {
  Range range = nothing;
  for (const fp_models::Alternative& alternative : model_.find(id, Envelope::listed)->alternatives) {
    if (!alternative.formula) continue;
    // Its steps are one fma, after negations and conversions of the operands.
    const ir::Op& last = kernel_[alternative.formula->result];
    Operands operands;
    std::vector<ValueId> sources;
    for (ValueId arg : last.args) {
      bool negative = false;
      for (; std::ranges::count(alternative.formula->steps, arg) != 0; arg = kernel_[arg].args[0]) {
        if (kernel_[arg].code != Opcode::fneg) return everything;
        negative = !negative;
      }
      operands.facts.push_back(negative ? negated(fact_of(arg)) : fact_of(arg));
      sources.push_back(arg);
    }
    AbstractValue product = exact_product(operands[0], operands[1], false);
    if (identical(sources[0], sources[1]))
      product.range =
          meet(product.range, sources[0] == last.args[0] ? Range{0, infinity} : Range{-infinity, 0});
    range = hull(range, rounded(exact_sum(product, operands[2]), precision_of(id)).range);
  }
  return range;
}

// A built-in as the formula that `ieee` takes for it.
AbstractValue Transfer::defined(ValueId id, const Operands& operands) {
  const fp_models::Formula& formula = model_.definitions[id].value();
  std::map<ValueId, AbstractValue> facts;
  for (std::size_t i = 0; i < operands.facts.size(); ++i) facts[kernel_[id].args[i]] = operands[i];
  for (const ValueId step : formula.steps) {
    Operands own;
    for (const ValueId arg : kernel_[step].args) own.facts.push_back(facts.at(arg));
    own.identical = own.facts.size() > 1 && kernel_[step].args[0] == kernel_[step].args[1];
    const bool fuses = is_sum(kernel_[step]) && model_.find(id, Envelope::listed) != nullptr;
    facts[step] =
        fuses ? contracted(step, own, precision_of(id)) : primitive(kernel_[step], own, precision_of(id));
    if (model_.find(id, Envelope::flush) != nullptr) flush(kernel_[step].type, facts[step]);
  }
  return facts.at(formula.result);
}

// Whether some choice lets the result be any value at all, for some of these operands.
bool Transfer::is_open(ValueId id, const Operands& operands, const AbstractValue& result) const {
  const ir::Op& op = kernel_[id];
  const auto has = [&](Envelope envelope) { return model_.find(id, envelope) != nullptr; };
  if (has(Envelope::any)) return true;
  if (has(Envelope::nonfinite) &&
      (result.may_be_nonfinite() || std::ranges::any_of(operands.facts, &AbstractValue::may_be_nonfinite)))
    return true;
  if (has(Envelope::crossed) &&
      (possible_relations(operands[1].range, operands[2].range) & operands.relations & ir::greater) != 0)
    return true;
  if (has(Envelope::nan_bits) && operands.facts.back().nan) return true;
  if (has(Envelope::in_range)) {
    const ir::Scalar target{op.type, op.is_signed};
    const Range whole{ir::round_to_whole(operands[0].range.low, op.rounding),
                      ir::round_to_whole(operands[0].range.high, op.rounding)};
    if (operands[0].nan || !covers({target.lowest(), target.highest()}, whole)) return true;
  }
  return false;
}

void Transfer::flush(Type type, AbstractValue& fact) {
  const int least =
      ir::format_of(type == Type::f64 && model_.latitude.has(Freedom::fp64) ? Type::f32 : type).min_exponent;
  const Real size = std::ldexp(1.0L, least);
  if (smallest(fact.range) > size || is_empty(fact.range) || fact.quantum > least) return;
  fact.range = hull(fact.range, {});
  fact.form = form_of(fact).plus(noise(2 * size));
  fact.gap = up(fact.gap + 2 * size);
  fact.relative = infinity;
  fact.slack += size;
  fact.tighten(type);
}

AbstractValue Transfer::apply_float(ValueId id, const Operands& operands) {
  const ir::Op& op = kernel_[id];
  const Precision precision = precision_of(id);
  AbstractValue result;
  if (op.code == Opcode::call || op.code == Opcode::sqrt || op.code == Opcode::fdiv)
    result = inexact(id, operands, precision);
  else if (is_sum(op) &&
           (model_.find(id, Envelope::listed) != nullptr || model_.find(id, Envelope::unrounded) != nullptr))
    result = contracted(id, operands, precision);
  else
    result = primitive(op, operands, precision);
  const bool passes_through = op.code == Opcode::fneg || op.code == Opcode::fconvert;
  if (op.code == Opcode::fconvert)
    result.slack = op.type > kernel_[op.args[0]].type ? operands[0].slack : result.slack + operands[0].slack;
  if (op.code != Opcode::fmul && op.code != Opcode::fdiv && !passes_through) result.slack = 0;
  if (op.code != Opcode::fneg) result.chain.reset();
  // Where doubles are floats, a conversion between them is nothing, and a chain goes on through it.
  const bool vanishes = op.code == Opcode::fconvert && model_.latitude.has(Freedom::fp64) &&
                        std::min(op.type, kernel_[op.args[0]].type) == Type::f32;
  if (vanishes && operands[0].chain) ++result.chain.emplace(*operands[0].chain).roundings;
  // A difference has the sign of the relation between its operands.
  if (op.code == Opcode::fsub && result.gap == 0) {
    if ((operands.relations & ir::less) == 0) result.range = meet(result.range, {0, infinity});
    if ((operands.relations & ir::greater) == 0) result.range = meet(result.range, {-infinity, 0});
  }
  if (fp_models::is_polynomial(op) && model_.latitude.regroups(op)) regroup(id, operands, result);
  return result;
}

AbstractValue Transfer::apply(ValueId id, Operands operands) {
  const ir::Op& op = kernel_[id];
  const bool flushes = model_.find(id, Envelope::flush) != nullptr;
  const bool drops_zero_sign = model_.find(id, Envelope::zero_sign) != nullptr;
  bool shows_sign = false;
  for (std::size_t i = 0; i < op.args.size(); ++i) {
    const Type type = kernel_[op.args[i]].type;
    AbstractValue& fact = operands.facts[i];
    if (flushes && ir::is_float(type)) flush(type, fact);
    if (ir::is_float(type) && fact.range.contains(0) && (fact.zero_sign || drops_zero_sign))
      shows_sign |= fp_models::shows_zero_sign(op, i);
    // A reader of an integer argument, as pown is, takes it as signed.
    if (op.code == Opcode::call && !ir::is_float(type)) fact.range = values_as({type, true}, fact.range);
  }
  if (flushes) operands = {std::move(operands.facts)};  // two uses of one value may flush apart
  if (fp_models::is_multiply_add(op) && model_.find(id, Envelope::unrounded) != nullptr) {
    operands = {std::move(operands.facts)};
    for (std::size_t i = 0; i < op.args.size(); ++i) unround(id, i, precision_of(id), operands.facts[i]);
  }
  if (op.code == Opcode::fcmp && model_.find(id, Envelope::regrouped) != nullptr)
    operands = regrouped_comparison(id, operands);
  AbstractValue result;
  if (op.code == Opcode::bitcast)
    result = bitcast(op, operands[0]);
  else if (!ir::is_float_arithmetic(op.code))
    result = integer(op, operands);
  else
    result = ir::is_float(op.type) ? apply_float(id, operands) : discrete(op, operands);
  if (flushes && ir::is_float(op.type)) flush(op.type, result);
  result.zero_sign |= drops_zero_sign;
  if (is_open(id, operands, result)) {
    result = any_fact(op.type);
    result.slack = op.code == Opcode::fmul || op.code == Opcode::fdiv ? infinity : 0;
    result.lose_gap(op.type);
  }
  if (shows_sign) result.lose_gap(op.type);
  result.tighten(op.type);
  if (result.form.parts.empty() && result.gap < infinity)
    result.form = noise(result.gap);  // so that its uses share one unknown
  return result;
}

}  // namespace cldrift::bounds
