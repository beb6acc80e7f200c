// Quotients by a number that is the same in both runs, and may be zero.
//
// Where it is zero, both runs get the same Inf or NaN if their numerators agree in sign. Elsewhere it is at
// least its quantum in size. So such a value has a finite part: either the two runs hold the same Inf or both
// a NaN, or the finite part is a fact of them.
#include "bounds/analysis.h"
#include "ir/texel.h"

namespace cldrift::bounds {
namespace {

using ir::Opcode;

// Both are zero, or neither is and they have one sign.
bool agrees_in_sign(const AbstractValue& fact) {
  return fact.gap == 0 || !fact.range.contains(0) || fact.relative < 1;
}

// Whether Inf and NaN pass through it as IEEE 754 prescribes.
bool keeps_edges(const fp_models::Model& model, ValueId id) {
  const Envelope envelope = model.envelope(id);
  const fp_models::Accuracy& accuracy = envelope.accuracy;
  return model.kernel[id].type != Type::f16 && !model.leeway[id].regroups && !model.leeway[id].narrows &&
         !envelope.flushes && !envelope.regrouped && (envelope.open & ~fp_models::crossed_limits) == 0 &&
         accuracy.open == fp_models::never && accuracy.binding && accuracy.exact_edges && !accuracy.stated;
}

bool can_divide_apart(const fp_models::Model& model, ValueId id, const AbstractValue& divisor) {
  const Envelope envelope = model.envelope(id);
  return divisor.is_same() && !divisor.may_be_nonfinite() && divisor.quantum > AbstractValue::no_quantum &&
         !envelope.either_zero && envelope.unrounded == 0;
}

}  // namespace

// The divisor is on one side of zero in both runs.
AbstractValue Analysis::quotient_beside_zero(ValueId id, Operands operands) {
  const AbstractValue divisor = operands[1];
  const Real least = std::ldexp(1.0L, divisor.quantum);
  AbstractValue both;
  for (const Range side : {Range{-infinity, -least}, Range{least, infinity}}) {
    operands.facts[1] = divisor;
    operands.facts[1].range = meet(divisor.range, side);
    if (!is_empty(operands[1].range)) both = join(both, transfer_.apply(id, operands));
  }
  return both;
}

// An operand that is Inf or NaN in both runs has to give the same result in both, or one that is covered too.
std::optional<AbstractValue> Analysis::finite_part_of(ValueId id, Operands operands) {
  const ir::Op& op = kernel_[id];
  std::vector<bool> is_singular;
  for (std::size_t i = 0; i < op.args.size(); ++i) {
    const std::optional<AbstractValue>& part = finite_parts_[op.args[i]];
    is_singular.push_back(part && operands[i].may_be_nonfinite());
    if (is_singular[i]) operands.facts[i] = *part;
    if (operands[i].may_be_nonfinite() || operands[i].is_unreached()) return std::nullopt;
  }
  if (op.code == Opcode::fdiv && operands[1].range.contains(0)) {
    if (is_singular[1] || !can_divide_apart(problem_.model, id, operands[1]) || !agrees_in_sign(operands[0]))
      return std::nullopt;
    return quotient_beside_zero(id, std::move(operands));
  }
  if (std::ranges::count(is_singular, true) == 0) return std::nullopt;
  AbstractValue part = transfer_.apply(id, operands);
  switch (op.code) {
    case Opcode::fadd:
    case Opcode::fsub:
    case Opcode::fneg:
    case Opcode::fabs: return part;
    case Opcode::fdiv: return is_singular[1] ? std::nullopt : std::optional(part);
    case Opcode::fmul:
    case Opcode::fma:
      for (std::size_t i = 0; i < 2; ++i)
        if (is_singular[i] && !agrees_in_sign(operands[1 - i])) return std::nullopt;
      return part;
    case Opcode::fmin:
    case Opcode::fmax:
      for (std::size_t i = 0; i < 2; ++i)
        if (is_singular[i]) part = join(part, operands[1 - i]);
      return part;
    case Opcode::call:
      if (op.name != "clamp" || is_singular[1] || is_singular[2]) return std::nullopt;
      return join(part, join(operands[1], operands[2]));
    default: return std::nullopt;
  }
}

void Analysis::follow_singularities(ValueId id, std::span<const Value> args, AbstractValue& fact) {
  const ir::Op& op = kernel_[id];
  const bool divides_by_zero = op.code == Opcode::fdiv && args[1].fact.range.contains(0);
  const bool follows_one =
      std::ranges::any_of(op.args, [&](ValueId arg) { return finite_parts_[arg].has_value(); });
  if (!ir::is_float(op.type) || (!divides_by_zero && !follows_one) || !keeps_edges(problem_.model, id))
    return;
  if (divides_by_zero && args[1].fact.range != Range{} &&
      can_divide_apart(problem_.model, id, args[1].fact) && is_tested_nonzero(op.args[1], id)) {
    fact = quotient_beside_zero(id, operands_of(id, args));
    return;
  }
  std::optional<AbstractValue> part = finite_part_of(id, operands_of(id, args));
  if (part && divides_by_zero && args[1].fact.range == Range{}) fact.gap = fact.relative = 0;
  if (!part || part->may_be_nonfinite() || part->is_unreached() || part->polynomial) return;
  part->form = {};
  part->rounding.reset();
  if (fact.may_be_nonfinite())
    finite_parts_[id] = std::move(part);
  else
    fact = std::move(*part);
}

// A store shows only how far apart the two are, which is nothing where they are not finite.
AbstractValue Analysis::as_result(ValueId store, AbstractValue fact) const {
  const ir::Op& op = kernel_[store];
  if (!asks_for_gaps_ || !finite_parts_[op.args[1]]) return fact;
  const std::optional<AbstractValue>& part = finite_parts_[op.args[1]];
  const Envelope envelope = problem_.model.envelope(store);
  const bool keeps_value = op.code == Opcode::store || (op.code == Opcode::image_write && !envelope.flushes &&
                                                        ir::format_in_force(ir::image_of(kernel_, op)) ==
                                                            ir::exact_format(ir::image_of(kernel_, op)));
  if (!part || !keeps_value) return fact;
  fact.gap = std::min(fact.gap, part->gap);
  fact.relative = std::min(fact.relative, part->relative);
  return fact;
}

}  // namespace cldrift::bounds
