// The envelopes of an operation's choices, around its plain arithmetic.
#include "bounds/transfer.h"

#include <map>

#include "fp_models/exposure.h"
#include "fp_models/reciprocals.h"

namespace cldrift::bounds {

using ir::Opcode;

namespace {

// Whether it is a call of the math library that nothing leaves to the platform.
bool shares_its_error(const fp_models::Model& model, ValueId id) {
  return model.shared_errors.contains(id) && !model.leeway[id].narrows &&
         std::ranges::all_of(model.choices_at[id],
                             [&](fp_models::ChoiceId choice) { return model.choices[choice].dormant; });
}

// A product that underflows to zero keeps its sign only if it is fused.
AbstractValue added_to_zero(const ir::Op& op, const Operands& operands) {
  const bool is_first_zero = operands[0].range == Range{} && !operands[0].nan;
  AbstractValue result = operands[is_first_zero ? 1 : 0];
  result.zero_sign = true;
  return is_first_zero && op.code == Opcode::fsub ? negated(std::move(result)) : result;
}

}  // namespace

std::vector<fp_models::Values> Operands::values() const {
  std::vector<fp_models::Values> all;
  all.reserve(facts.size());
  for (const AbstractValue& fact : facts) all.push_back({fact.range, fact.nan});
  return all;
}

Transfer::Transfer(const fp_models::Model& model)
    : model_(model),
      kernel_(model.kernel),
      limits_division_(std::ranges::any_of(model.choices, [](const fp_models::Choice& choice) {
        return (choice.envelope.accuracy.open & fp_models::extreme_operands) != 0;
      })) {}

AbstractValue Transfer::constant(ValueId id) const {
  const ir::Op& op = kernel_[id];
  AbstractValue fact = constant_fact(op.type, op.bits);
  if (!model_.leeway[id].narrows || static_cast<float>(ir::as_double(op.bits)) == ir::as_double(op.bits))
    return fact;
  fact = join(fact, constant_fact(Type::f32, ir::round_to(Type::f32, ir::as_double(op.bits))));
  fact.lose_gap(op.type);
  return fact;
}

Precision Transfer::precision_of(ValueId id) const {
  const ir::Op& op = kernel_[id];
  if (op.type == Type::f64 && model_.leeway[id].narrows)
    return {Type::f32, op.rounding == ir::Rounding::nearest ? 0.5L : 1, true};
  if (op.type == Type::f16 && op.default_rounding && model_.leeway[id].truncates) return {op.type, 1, true};
  return {op.type, op.rounding == ir::Rounding::nearest ? 0.5L : 1};
}

// The type that an operand or the result of an operation may really have.
Type Transfer::narrowest(ValueId id, Type type) const {
  return type == Type::f64 && model_.leeway[id].narrows ? Type::f32 : type;
}

// On a way such as memory or a cast to bits, facts forget how a value was computed.
Real Transfer::slack_of(ValueId id, const AbstractValue& fact, Type type) const {
  if (!model_.leeway[id].hidden) return fact.slack;
  return std::max(fact.slack,
                  fact.may_be_nonfinite() ? infinity : ir::ulp_at(type, up(largest(fact.range))) / 2);
}

Real Transfer::spread_of(ValueId id, const AbstractValue& fact, Type type) const {
  const Real slack = slack_of(id, fact, type);
  if (!fp_models::may_be_fused_by_reciprocal(model_, id)) return slack;
  return std::max(slack, fp_models::ulps_by_reciprocal * ir::ulp_at(type, up(largest(fact.range))));
}

// A sum with zero may vanish, and leave its other operand to be fused further on.
Real Transfer::relayed_slack(ValueId id, const Operands& operands) const {
  const fp_models::Leeway& leeway = model_.leeway[id];
  Real slack = 0;
  for (std::size_t i = 0; i < 2 && leeway.unrounded; ++i)
    if (fp_models::has_operand(leeway.relays, i) && operands[1 - i].range.contains(0))
      slack = std::max(slack, operands[i].slack);
  return slack;
}

// Lets a sum see this operand before its rounding. Each run may or may not. Says whether that changes it.
bool Transfer::unround(ValueId sum, const Envelope& envelope, std::size_t operand, AbstractValue& side) {
  const Precision precision = precision_of(sum);
  const Type type = std::min(precision.type, envelope.narrowest);
  const Real own_slack = side.slack;
  if (fp_models::has_operand(envelope.unrounded, operand))
    side.slack = slack_of(kernel_[sum].args[operand], side, type);
  if (side.slack == 0) return false;
  // Such a quotient is as good as another, so it keeps its range and its gap, but has an error of its own.
  if (const ValueId arg = kernel_[sum].args[operand]; fp_models::has_operand(envelope.unrounded, operand) &&
                                                      fp_models::may_be_fused_by_reciprocal(model_, arg)) {
    const bool ends_in_own_error = kernel_[arg].code == Opcode::fdiv && !model_.envelope(arg).flushes &&
                                   model_.leeway[arg].relays == 0 && !side.form.parts.empty();
    const Real size = ends_in_own_error ? largest(side.form.parts.back().coefficient) : side.gap;
    side.form.parts.resize(ends_in_own_error ? side.form.parts.size() - 1 : 0);
    side.form = side.form.plus(noise(size));
  }
  const Real extra = side.gap > 0 || side.slack > own_slack ? 2 * side.slack : side.slack;
  const Real share = 2 * std::ldexp(1.0L, -ir::format_of(type).precision);
  // Each run makes the product's rounding error or none, so for this use that has another unknown, and no
  // more.
  const auto own = std::ranges::find(side.form.parts, side.rounding, &AffineForm::Part::unknown);
  if (own != side.form.parts.end() && !fp_models::has_operand(envelope.unrounded, operand)) {
    const Real size = largest(own->coefficient);
    side.form.parts.erase(own);
    side.form = side.form.plus(noise(size));
    side.gap = std::min(up(side.gap + extra), side.form.size());
  } else {
    side.form = form_of(side).plus(noise(extra));
    side.gap = up(side.gap + extra);
  }
  side.relative = model_.assumes_no_subnormals && !std::isinf(extra)
                      ? up(side.relative + 2 * precision.ulps * share)
                      : infinity;
  // Only an underflow rounds to zero from the other side of it.
  const auto is_positive = [&](Real least) {
    return least > 0 || (least == 0 && model_.assumes_no_subnormals);
  };
  const Range same_sign{is_positive(side.range.low) ? 0 : -infinity,
                        is_positive(-side.range.high) ? 0 : infinity};
  side.range = meet(widened(side.range, side.slack), same_sign);
  side.quantum = AbstractValue::no_quantum;
  side.digits = -AbstractValue::no_quantum;
  return true;
}

// Fused or not, that is the product rounded once, as the first term of a sum is.
bool Transfer::adds_product_to_zero(ValueId sum, const Envelope& envelope, const Operands& operands) const {
  const ir::Op& op = kernel_[sum];
  const auto is_nearest = [&](ValueId id) {
    const Precision precision = precision_of(id);
    return precision.type != Type::f16 && !precision.varies && precision.ulps == 0.5L &&
           !model_.leeway[id].regroups && !model_.envelope(id).flushes;
  };
  for (std::size_t i = 0; i < 2; ++i) {
    const AbstractValue& zero = operands[1 - i];
    if (zero.range == Range{} && !zero.nan && zero.slack == 0 && kernel_[op.args[i]].code == Opcode::fmul &&
        (model_.assumes_no_subnormals || !fp_models::has_operand(envelope.unrounded, 1 - i)))
      return is_nearest(sum) && is_nearest(op.args[i]) &&
             !fp_models::may_be_fused_by_reciprocal(model_, op.args[i]) && envelope.narrowest >= op.type;
  }
  return false;
}

AbstractValue Transfer::contracted(ValueId id, const Envelope& envelope, const Operands& operands) {
  const Precision precision = precision_of(id);
  std::array sides{operands[0], kernel_[id].code == Opcode::fsub ? negated(operands[1]) : operands[1]};
  const std::array changed{unround(id, envelope, 0, sides[0]), unround(id, envelope, 1, sides[1])};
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
  for (const fp_models::Alternative& alternative : model_.listed_at(id).alternatives) {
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
AbstractValue Transfer::defined(ValueId id, const Envelope& envelope, const Operands& operands) {
  const fp_models::Formula& formula = model_.definitions[id].value();
  std::map<ValueId, AbstractValue> facts;
  for (std::size_t i = 0; i < operands.facts.size(); ++i) facts[kernel_[id].args[i]] = operands[i];
  for (const ValueId step : formula.steps) {
    Operands own;
    for (const ValueId arg : kernel_[step].args) own.facts.push_back(facts.at(arg));
    own.identical = own.facts.size() > 1 && kernel_[step].args[0] == kernel_[step].args[1];
    facts[step] = is_sum(kernel_[step].code) && envelope.listed
                      ? contracted(step, {}, own)
                      : primitive(kernel_[step], own, precision_of(id));
    if (envelope.flushes) flush(narrowest(id, kernel_[step].type), facts[step]);
  }
  return facts.at(formula.result);
}

void Transfer::flush(Type type, AbstractValue& fact) {
  const int least = ir::format_of(type).min_exponent;
  const Real size = std::ldexp(1.0L, least);
  if (smallest(fact.range) > size || is_empty(fact.range) || fact.quantum > least) return;
  fact.range = hull(fact.range, {});
  fact.form = form_of(fact).plus(noise(2 * size));
  fact.gap = up(fact.gap + 2 * size);
  fact.relative = infinity;
  fact.slack += size;
  fact.tighten(type);
}

AbstractValue Transfer::apply_float(ValueId id, const Envelope& envelope, const Operands& operands) {
  const ir::Op& op = kernel_[id];
  AbstractValue result;
  if (fp_models::builtin_of(op) != nullptr)
    result = inexact(id, envelope, operands);
  else if (is_sum(op.code) && (envelope.listed || envelope.unrounded != 0))
    result = adds_product_to_zero(id, envelope, operands) ? added_to_zero(op, operands)
                                                          : contracted(id, envelope, operands);
  else
    result = primitive(op, operands, precision_of(id));
  const bool passes_through = op.code == Opcode::fneg || op.code == Opcode::fconvert;
  if (op.code == Opcode::fconvert)
    result.slack = op.type > kernel_[op.args[0]].type ? operands[0].slack : result.slack + operands[0].slack;
  if (op.code != Opcode::fmul && op.code != Opcode::fdiv && !passes_through)
    result.slack = is_sum(op.code) ? relayed_slack(id, operands) : 0;
  // As a product, a sum is `2 * x`, which is exact unless it overflows.
  if (is_sum(op.code) && model_.leeway[id].is_product && result.may_be_nonfinite()) result.slack = infinity;
  if (op.code != Opcode::fneg) result.polynomial.reset();
  if ((op.code != Opcode::fmul && op.code != Opcode::fneg) || envelope.flushes) result.rounding.reset();
  // A difference has the sign of the relation between its operands.
  if (op.code == Opcode::fsub && result.gap == 0) {
    if ((operands.relations & ir::less) == 0) result.range = meet(result.range, {0, infinity});
    if ((operands.relations & ir::greater) == 0) result.range = meet(result.range, {-infinity, 0});
  }
  if (fp_models::is_polynomial(op) && model_.leeway[id].regroups)
    regroup(id, operands, result);
  else if (op.code != Opcode::fneg)
    relay_polynomial(id, operands, result);
  return result;
}

AbstractValue Transfer::apply(ValueId id, Operands operands) {
  const ir::Op& op = kernel_[id];
  const Envelope envelope = model_.envelope(id);
  const bool errs_alike =
      shares_its_error(model_, id) && std::ranges::all_of(operands.facts, &AbstractValue::is_same);
  bool shows_sign = false;
  for (std::size_t i = 0; i < op.args.size(); ++i) {
    const Type type = kernel_[op.args[i]].type;
    AbstractValue& fact = operands.facts[i];
    if (envelope.flushes && ir::is_float(type)) flush(narrowest(id, type), fact);
    if (ir::is_float(type) && fact.range.contains(0) && (fact.zero_sign || envelope.either_zero))
      shows_sign |= fp_models::shows_zero_sign(model_, id, i);
    // A reader of an integer argument, as pown is, takes it as signed.
    if (op.code == Opcode::call && !ir::is_float(type)) {
      fact.range = values_as({type, true}, fact.range);
      if (fact.gap > 0) fact.lose_gap(type);
    }
  }
  if (envelope.flushes) operands = {std::move(operands.facts)};  // two uses of one value may flush apart
  if (!is_sum(op.code) && envelope.unrounded != 0) {
    operands = {std::move(operands.facts)};
    for (std::size_t i = 0; i < op.args.size(); ++i)
      if (fp_models::has_operand(envelope.unrounded, i)) unround(id, envelope, i, operands.facts[i]);
  }
  if (op.code == Opcode::fcmp && envelope.regrouped) operands = regrouped_comparison(id, operands);
  AbstractValue result;
  if (op.code == Opcode::bitcast)
    result = bitcast(id, operands[0]);
  else if (!ir::is_float_arithmetic(op.code))
    result = integer(op, operands);
  else
    result = ir::is_float(op.type) ? apply_float(id, envelope, operands) : discrete(id, operands);
  if (envelope.flushes && ir::is_float(op.type)) flush(narrowest(id, op.type), result);
  result.zero_sign |= envelope.either_zero;
  if (envelope.open != fp_models::never &&
      may_hold(envelope.open,
               fp_models::Domain{
                   op, op.type, operands.values(), {result.range, result.nan}, operands.relations})) {
    result = any_fact(op.type);
    result.slack = op.code == Opcode::fmul || op.code == Opcode::fdiv ? infinity : 0;
    result.lose_gap(op.type);
  }
  if (shows_sign) result.lose_gap(op.type);
  if (errs_alike) {
    result.gap = result.relative = 0;
    result.form = {};
  }
  result.tighten(op.type);
  share(result);
  return result;
}

void Transfer::share(AbstractValue& fact) {
  if (fact.form.parts.empty() && fact.gap < infinity) fact.form = noise(fact.gap);
}

}  // namespace cldrift::bounds
