// Arithmetic under choices: envelopes for a proof, and alternatives behind solver variables for a witness.
#include <algorithm>
#include <cmath>

#include "encoder/product.h"

namespace cldrift::encoder {

using fp_models::Behaviour;
using fp_models::Choice;
using fp_models::ChoiceId;
using fp_models::Envelope;
using ir::Opcode;

Term Product::compute(ValueId id, std::size_t run) {
  const ir::Op& op = kernel_[id];
  if (ignores_floats() && !op.args.empty() && ir::is_float(kernel_[op.args[0]].type))
    return terms_.variable(op.type, "float");
  if (problem_.purpose == Purpose::proof) return in_envelopes(id, run);
  if (run == 0) return follow(id, run, {});
  const Term wide = in_alternatives(id, {});
  const auto& choices = problem_.model.choices;
  const auto narrow =
      std::ranges::find_if(choices, [](const Choice& choice) { return choice.envelope.narrows; });
  if (narrow == choices.end()) return wide;
  const ChoiceId choice{static_cast<std::uint32_t>(narrow - choices.begin())};
  return terms_.choose(picks(choice, 1), in_alternatives(id, {fp_models::narrows}), wide);
}

// One operation under one evaluation. Without a formula of the evaluation's own, a built-in takes its
// definition.
Term Product::follow(ValueId id, std::size_t run, fp_models::Evaluation evaluation) {
  const auto step = [&](ValueId at) {
    fp_models::Operation operation(kernel_, at, problem_.model.envelope(at).accuracy);
    operation.behaviour = evaluation.behaviour;
    std::vector<Term> args;
    for (const ValueId arg : kernel_[at].args) args.push_back(pair_of(arg)[run]);
    const Term value = operations_.encode(operation, args);
    if (kernel_[at].code != Opcode::fma || at == id || problem_.purpose != Purpose::proof ||
        terms_.value(value))
      return value;
    // Fusing an exact product changes nothing. A solver finds that hard to see in two circuits, so it is
    // spelled out where that is cheap: for a constant factor.
    if (!terms_.value(args[0]) && !terms_.value(args[1])) return value;
    const Type type = kernel_[at].type;
    const Term exact =
        terms_.apply(Type::i1, "(fp.eq (fp.mul RTP {0} {1}) (fp.mul RTN {0} {1}))", {args[0], args[1]});
    const Term product = terms_.apply(type, "(fp.mul RNE {0} {1})", {args[0], args[1]});
    return terms_.choose(exact, terms_.apply(type, "(fp.add RNE {0} {1})", {product, args[2]}), value);
  };
  if (const auto& definition = problem_.model.definitions[id]; definition && evaluation.formula == nullptr)
    evaluation.formula = &*definition;
  if (evaluation.formula == nullptr) return step(id);
  for (const ValueId at : evaluation.formula->steps) values_[at][run] = step(at);
  return pair_of(evaluation.formula->result)[run];
}

Term Product::picks(ChoiceId choice, std::size_t alternative) {
  const auto [entry, fresh] = selectors_.try_emplace(choice);
  if (const auto& platform = problem_.restriction.platform; fresh)
    entry->second = platform ? terms_.constant(Type::i8, (*platform)[choice])
                             : terms_.variable(Type::i8, name_of(problem_.model.choices[choice].freedom));
  const Term picked = terms_.same(entry->second, terms_.constant(Type::i8, alternative));
  offered_.insert({choice, alternative});
  return picked;
}

Term Product::in_alternatives(ValueId id, Behaviour common) {
  Term value = follow(id, 1, {common});
  for (const ChoiceId at : problem_.model.choices_at[id]) {
    const Choice& choice = problem_.model.choices[at];
    if (choice.dormant || choice.envelope.narrows) continue;
    for (std::size_t i = 1; i < choice.alternatives.size(); ++i) {
      const std::optional<fp_models::Formula>& formula = choice.alternatives[i].formula;
      const Behaviour behaviour = choice.alternatives[i].behaviour;
      if (!choice.alternatives[i].sane || !Operations::can_encode(kernel_[id], behaviour)) continue;
      if (formula && (formula->guarded || (formula->needs_narrow && !common.has(fp_models::narrows))))
        continue;
      const Behaviour both{static_cast<std::uint16_t>(behaviour.quirks | common.quirks), behaviour.ulps};
      value = terms_.choose(picks(at, i), follow(id, 1, {both, formula ? &*formula : nullptr}), value);
    }
  }
  return value;
}

// Any value within an accuracy in ulps. Below a power of two the floats are twice as dense, so it takes twice
// the steps.
Term Product::near(ValueId id, const fp_models::Accuracy& accuracy, const std::vector<Term>& args,
                   Term rounded) {
  const ir::Op& op = kernel_[id];
  const Term any = terms_.variable(op.type, "inexact");
  if (!accuracy.is_in_ulps() || !accuracy.binding || !accuracy.exact_edges) return any;
  const Type word = ir::integer_type(ir::width_of(op.type));
  const ir::Real reach = std::ceil(2 * accuracy.ulps + 1);
  const Term steps = terms_.variable(word, "ulps");
  terms_.add_fact(steps, operations_.within({word, true}, steps, {-reach, reach}));
  const ir::Real tiny = (reach + 1) * ir::ulp_at(op.type, 0);
  const Term value = terms_.choose(operations_.within({op.type}, rounded, {-tiny, tiny}), any,
                                   operations_.moved_outward(rounded, steps));
  Term prescribed = operations_.classify(ir::nan_class, rounded);
  // IEEE 754 gives every quotient and root of a zero or an infinity.
  for (std::size_t i = 0; i < args.size() && op.code != Opcode::call; ++i)
    prescribed = terms_.either(prescribed, terms_.either(operations_.is_zero(args[i]),
                                                         terms_.negate(operations_.is_finite(args[i]))));
  return terms_.choose(prescribed, rounded, value);
}

// Whether the conditions hold, for these operands and this result. One that has no term here always does.
Term Product::may_hold(fp_models::Conditions conditions, const ir::Op& op, const std::vector<Term>& args,
                       Term value) {
  const auto takes = [&](fp_models::Condition condition) {
    return (std::exchange(conditions, conditions & ~condition) & condition) != 0;
  };
  Term any = terms_.truth(false);
  const auto or_if = [&](Term condition) { any = terms_.either(any, condition); };
  if (takes(fp_models::nonfinite))
    for (const Term term : floats_among(args, value)) or_if(terms_.negate(operations_.is_finite(term)));
  if (takes(fp_models::last_is_nan)) or_if(operations_.classify(ir::nan_class, args.back()));
  if (takes(fp_models::zero_or_nan))
    or_if(terms_.either(operations_.is_zero(args[0]), operations_.classify(ir::nan_class, args[0])));
  if (takes(fp_models::crossed_limits)) or_if(operations_.compare({op.type}, ir::greater, args[1], args[2]));
  if (takes(fp_models::out_of_range)) or_if(terms_.negate(operations_.fits(op, args[0])));
  return conditions != fp_models::never ? terms_.truth(true) : any;
}

std::vector<Term> Product::floats_among(std::vector<Term> args, Term value) const {
  args.push_back(value);
  std::erase_if(args, [&](Term term) { return !ir::is_float(terms_.type(term)); });
  return args;
}

// Whether an operand or the result can be flushed. One that rounds up to the least normal number can too.
Term Product::may_flush(ValueId id, const std::vector<Term>& args, Term value) {
  Term any = terms_.truth(problem_.model.definitions[id].has_value());  // and so can any step of a formula
  for (const Term term : floats_among(args, value)) {
    const Type type = terms_.type(term);
    const ir::Real least = ir::float_value(type, ir::min_normal_bits(type));
    const Term small = operations_.within({type}, term, {-least, least});
    any = terms_.either(any,
                        term == value ? small : terms_.both(small, terms_.negate(operations_.is_zero(term))));
  }
  return any;
}

// Whether the operation may be done in another type than its terms have.
bool Product::may_change_type(ValueId id) const {
  const ir::Op& op = kernel_[id];
  if (!ir::is_float_arithmetic(op.code)) return false;
  const auto differs = [&](ValueId value) {
    return problem_.exposure.taint[value] == fp_models::Taint::value;
  };
  // Dependence marks only where narrowing can start a difference. Beyond there, it rounds what already
  // differs.
  if (problem_.model.leeway[id].narrows && op.type == Type::f64 && op.code != Opcode::fconvert && differs(id))
    return true;
  // A half that was never rounded has values that no term of its type has.
  return op.type != Type::f16 && std::ranges::any_of(op.args, [&](ValueId arg) {
           return kernel_[arg].type == Type::f16 && problem_.model.leeway[arg].truncates && differs(arg);
         });
}

// Each evaluation gets variables of its own. Where an envelope has no tighter term here, it is any value.
Term Product::in_envelopes(ValueId id, std::size_t run) {
  const ir::Op& op = kernel_[id];
  const Envelope envelope = problem_.model.envelope(id);
  if (envelope.unrounded != 0 || envelope.regrouped || envelope.narrows || envelope.truncates ||
      may_change_type(id))
    return terms_.variable(op.type, "open");
  std::vector<Term> args;
  args.reserve(op.args.size());
  for (const ValueId arg : op.args) args.push_back(pair_of(arg)[run]);
  Term value = follow(id, run, {});
  if (envelope.listed) {
    const Choice& choice = problem_.model.listed_at(id);
    for (const fp_models::Alternative& alternative : choice.alternatives)
      if (alternative.formula)
        value = terms_.choose(terms_.variable(Type::i1, name_of(choice.freedom)),
                              follow(id, run, {{}, &*alternative.formula}), value);
  }
  if (envelope.is_inexact()) value = near(id, envelope.accuracy, args, value);
  Term open = may_hold(envelope.open, op, args, value);  // when the result may be anything
  if (envelope.flushes) open = terms_.either(open, may_flush(id, args, value));
  if (envelope.either_zero) {
    for (std::size_t i = 0; i < args.size(); ++i)
      if (fp_models::shows_zero_sign(problem_.model, id, i) && ir::is_float(terms_.type(args[i])))
        open = terms_.either(open, operations_.is_zero(args[i]));
    if (ir::is_float(op.type))
      value = terms_.choose(terms_.both(operations_.is_zero(value), terms_.variable(Type::i1, "zero_sign")),
                            terms_.apply(op.type, "(fp.neg {0})", {value}), value);
  }
  return terms_.value(open) == 0U ? value : terms_.choose(open, terms_.variable(op.type, "open"), value);
}

}  // namespace cldrift::encoder
