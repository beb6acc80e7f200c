// Where OpenCL leaves the result open: NaN and Inf, the sign of zero, and conversions out of range.
#include <algorithm>
#include <climits>
#include <cmath>

#include "fp_models/marker.h"

namespace cldrift::fp_models {
namespace {

bool is_extreme(const ir::Op& op) {
  return op.code == Opcode::fmin || op.code == Opcode::fmax || calls(op, picks_zero);
}

class SpecialValues {
 public:
  explicit SpecialValues(Marker& marker)
      : marker_(marker), kernel_(marker.model.kernel), flow_(marker.model.flow) {}

  void mark(ValueId id) {
    const ir::Op op = marker_.op(id);
    if (has(Freedom::conversion) && op.code == Opcode::float_to_int && !op.saturates) mark_conversion(id, op);
    if (has(Freedom::unspecified)) mark_unspecified(id, op);
    if (has(Freedom::finite_math)) mark_nonfinite_literals(id);
    if (!ir::is_float_arithmetic(op.code)) return;
    // Without signed zeros, a zero result may have either sign, and so may a zero operand.
    if (has(Freedom::signed_zero) && ir::is_float(op.type))
      marker_.add(id, Freedom::signed_zero, {.either_zero = true},
                  {{.effect = "done without the sign of zero", .behaviour = {drops_zero_sign}}});
    // An integer overflows only a half.
    if (has(Freedom::finite_math) && (op.code != Opcode::int_to_float || op.type == Type::f16)) {
      const bool tests = op.code == Opcode::classify || op.code == Opcode::fcmp;
      marker_.add(
          id, Freedom::finite_math, {.open = nonfinite},
          {{.effect = tests ? "compiled as if NaN and Inf did not exist"
                            : "compiled to give NaN when it meets Inf or NaN",
            .behaviour = {assumes_finite},
            .sane = tests || op.code == Opcode::fdiv || (is_extreme(op) && !marker_.model.definitions[id])}});
    }
  }

 private:
  bool has(Freedom freedom) const { return marker_.latitude.has(freedom); }

  // A NaN or Inf that is only passed on is as undefined as one in arithmetic. An operation that changes
  // nothing is put in its place, to carry the choice.
  void mark_nonfinite_literals(ValueId id) {
    const Opcode code = marker_.code(id);
    if (code != Opcode::phi && code != Opcode::select && code != Opcode::store) return;
    const auto carried = [&](ValueId source) {
      const ir::Op literal = marker_.op(source);
      if (literal.code != Opcode::constant || !ir::is_float(literal.type) ||
          ir::is_finite(literal.type, literal.bits))
        return source;
      const ValueId carrier = marker_.place_first(id, {Opcode::copysign, literal.type, {source, source}});
      marker_.add(carrier, Freedom::finite_math, {.open = nonfinite});
      return carrier;
    };
    if (code == Opcode::phi) return marker_.feed_phi(id, id, carried);
    std::vector<ValueId> args = marker_.op(id).args;
    std::ranges::transform(args, args.begin(), carried);
    marker_.model.kernel.ops[id].args = std::move(args);
  }

  // Below the range of a signed type, wrapping and saturating both give its least value. Any other is
  // permitted, there and for NaN.
  void mark_conversion(ValueId id, ir::Op op) {
    std::vector<Alternative> offered{
        {.effect = "wrapped instead of saturated when out of range", .behaviour = {wraps}}};
    if (const Type type = marker_.type(op.args[0]); op.is_signed && type != Type::f16) {
      Writer write(marker_, id);
      const ValueId far_below = marker_.constant(type, 2 * ir::Scalar{op.type, true}.lowest());
      op.args[0] = write.if_less({far_below, op.args[0]}, op.args[0], marker_.constant(type, 1));
      offered.push_back({.effect = "given any value when out of range",
                         .formula = write.finish(write.step(op)),
                         .sane = false});
    }
    marker_.add(id, Freedom::conversion, {.open = out_of_range}, std::move(offered));
  }

  void mark_unspecified(ValueId id, const ir::Op& op) {
    const Builtin* builtin = builtin_of(op);
    const Condition open = builtin != nullptr ? builtin->unspecified : never;
    if (open != never && (open != large_quotient || shows_high_bits(id)) &&
        (open != crossed_limits || !has_ordered_limits(op)))
      marker_.add(id, Freedom::unspecified, {.open = open}, alternatives_for(id, *builtin));
    const auto may_be_zero = [&](ValueId arg) {
      return !kernel_.constant(arg) || ir::is_zero(op.type, kernel_[arg].bits);
    };
    if (is_extreme(op) && !op.name.starts_with(math::prefix) &&
        std::ranges::count_if(op.args, may_be_zero) > 1)
      marker_.add(id, Freedom::unspecified, {.either_zero = true},
                  {{.effect = "answered with either of +0 and -0", .behaviour = {swaps_zeros}}});
  }

  bool has_ordered_limits(const ir::Op& clamp) const {
    const std::optional<Bits> low = kernel_.constant(clamp.args[1]);
    const std::optional<Bits> high = kernel_.constant(clamp.args[2]);
    return low && high && ir::float_value(clamp.type, *low) <= ir::float_value(clamp.type, *high);
  }

  // Whether some use of an integer sees more than its seven lowest bits. `depth` counts the variables passed.
  bool shows_high_bits(ValueId id, unsigned depth = 0) const {
    return std::ranges::any_of(flow_.users[id], [&](ValueId user) {
      const ir::Op& op = kernel_[user];
      if (op.code == Opcode::store && op.args[1] == id)
        return depth > 2 || std::ranges::any_of(flow_.targets[op.args[0]], [&](ir::ObjectId object) {
                 return kernel_.objects[object].space != ir::Space::private_memory ||
                        std::ranges::any_of(flow_.readers[object], [&](ValueId read) {
                          return kernel_[read].type != kernel_[id].type || shows_high_bits(read, depth + 1);
                        });
               });
      const Bits known = op.args.size() == 2 ? kernel_.constant(op.args[1]).value_or(0) : 0;
      return known == 0 ||
             !((op.code == Opcode::bit_and && known < 128) || (op.code == Opcode::srem && 128 % known == 0));
    });
  }

  std::vector<Alternative> alternatives_for(ValueId id, const Builtin& builtin) {
    Writer write(marker_, id);
    const ir::Op op = marker_.op(id);
    const ValueId x = op.args[0];
    const ValueId y = op.args.back();
    if (builtin.unspecified == crossed_limits) {
      const ValueId low = op.args[1];
      const ValueId crossed = write.apply(Opcode::fmax, {write.apply(Opcode::fmin, {x, y}), low});
      const ValueId usual = write.apply(Opcode::fmin, {write.apply(Opcode::fmax, {x, low}), y});
      return {{.effect = "done upper limit first, which matters when the limits are crossed",
               .formula = write.finish(write.if_less({y, low}, crossed, usual)),
               .sane = false}};  // no host passes such limits on purpose
    }
    if (builtin.unspecified == zero_or_nan) {
      const auto answer = [&](std::uint8_t relations, ValueId other, Real value) {
        const ValueId test =
            write.step({.code = Opcode::fcmp, .type = Type::i1, .args = {x, other}, .mask = relations});
        return write.finish(
            write.apply(Opcode::select, {test, marker_.constant(op.type, value), write.step(op)}));
      };
      return {{"answered with -INT_MAX for zero",
               answer(ir::equal, marker_.constant(marker_.type(x), 0), -INT_MAX)},
              {"answered with INT_MIN for NaN", answer(ir::unordered, x, INT_MIN)}};
    }
    if (!builtin.has(picks_zero)) return {};
    const bool is_maximum = kernel_[marker_.model.definitions[id].value().result].code == Opcode::fmax;
    const auto test = [&](ValueId a, ValueId b) { return is_maximum ? std::pair(a, b) : std::pair(b, a); };
    return {
        {"done as a comparison that keeps its first operand", write.finish(write.if_less(test(x, y), y, x))},
        {"done as a comparison that keeps its second operand", write.finish(write.if_less(test(y, x), x, y))},
        {.effect = "answered with NaN for an infinite operand",
         .behaviour = {assumes_finite},
         .sane = false}};
  }

  Marker& marker_;
  const ir::Kernel& kernel_;
  const ir::Flow& flow_;
};

}  // namespace

void mark_special_values(Marker& marker) {
  SpecialValues rules(marker);
  for (const ValueId id : marker.ops) rules.mark(id);
}

}  // namespace cldrift::fp_models
