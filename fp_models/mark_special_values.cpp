// Where OpenCL leaves the result open: NaN and Inf, the sign of zero, and conversions out of range.
#include <algorithm>

#include "fp_models/marker.h"

namespace cldrift::fp_models {
namespace {

constexpr Bits buffer_alignment = 128;  // the size of long16, which CL_DEVICE_MEM_BASE_ADDR_ALIGN is at least

bool is_limit(const ir::Op& op) { return op.name == "min" || op.name == "max" || op.name == "clamp"; }
bool is_extreme(const ir::Op& op) {
  return op.code == Opcode::fmin || op.code == Opcode::fmax || op.name.ends_with("mag");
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
    // Without signed zeros, `x == 0 ? 0 : x` may become `x`. Arithmetic has its own choice, but a cast shows
    // it too.
    if (has(Freedom::signed_zero) && op.code == Opcode::bitcast && is_merged_float(op.args[0]))
      marker_.add(id, Freedom::signed_zero, Envelope::zero_sign);
    if (!ir::is_float_arithmetic(op.code)) return;
    // Without signed zeros, a zero result may have either sign, and so may a zero operand.
    if (has(Freedom::signed_zero) && ir::is_float(op.type))
      marker_.add(id, Freedom::signed_zero, Envelope::zero_sign,
                  {{.effect = "done without the sign of zero", .behaviour = {drops_zero_sign}}});
    if (has(Freedom::finite_math) && op.code != Opcode::int_to_float) {
      const bool tests = op.code == Opcode::classify || op.code == Opcode::fcmp;
      marker_.add(id, Freedom::finite_math, Envelope::nonfinite,
                  {{.effect = tests ? "compiled as if NaN and Inf did not exist"
                                    : "compiled to give NaN when it meets Inf or NaN",
                    .behaviour = {assumes_finite},
                    .sane = tests || op.code == Opcode::fdiv || is_extreme(op)}});
    }
  }

 private:
  bool has(Freedom freedom) const { return marker_.latitude.has(freedom); }

  bool is_merged_float(ValueId id) const {
    return ir::is_float(marker_.type(id)) &&
           (marker_.code(id) == Opcode::phi || marker_.code(id) == Opcode::select ||
            (marker_.code(id) == Opcode::load && !ir::writes_seen_by(kernel_, flow_, id).empty()));
  }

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
      marker_.add(carrier, Freedom::finite_math, Envelope::nonfinite);
      return carrier;
    };
    if (code == Opcode::phi) return marker_.feed_phi(id, id, carried);
    std::vector<ValueId> args = marker_.op(id).args;
    std::ranges::transform(args, args.begin(), carried);
    marker_.model.kernel.ops[id].args = std::move(args);
  }

  // A pointer's bits are the device's own. Not so a difference, an address made of them again, or the low
  // bits in a buffer, whose start is aligned for any type.
  bool shows_address(ValueId id, bool is_in_buffer) const {
    const auto is_address = [&](ValueId arg) {
      return marker_.code(arg) == Opcode::bitcast && marker_.type(kernel_[arg].args[0]) == Type::ptr;
    };
    return std::ranges::any_of(flow_.users[id], [&](ValueId user) {
      const ir::Op& op = kernel_[user];
      if ((op.code == Opcode::sub || op.code == Opcode::icmp) && std::ranges::all_of(op.args, is_address))
        return false;
      if (op.code == Opcode::add || op.code == Opcode::trunc || (op.code == Opcode::sub && op.args[0] == id))
        return shows_address(user, is_in_buffer);
      const Bits known = op.args.size() == 2 ? kernel_.constant(op.args[1]).value_or(0) : 0;
      const bool is_low = known > 0 && (op.code == Opcode::bit_and
                                            ? known < buffer_alignment
                                            : op.code == Opcode::urem && buffer_alignment % known == 0);
      return !(is_low && is_in_buffer) && !(op.code == Opcode::bitcast && op.type == Type::ptr);
    });
  }

  void mark_address(ValueId id, const ir::Op& op) {
    const bool is_in_buffer = std::ranges::all_of(flow_.targets[op.args[0]], [&](ir::ObjectId object) {
      return kernel_.objects[object].role == ir::Role::buffer;
    });
    if (shows_address(id, is_in_buffer)) marker_.add(id, Freedom::unspecified, Envelope::any);
  }

  // Below the range of a signed type, wrapping and saturating both give its least value. Any other is
  // permitted.
  void mark_conversion(ValueId id, ir::Op op) {
    std::vector<Alternative> offered{
        {.effect = "wrapped instead of saturated when out of range", .behaviour = {wraps}}};
    if (const Type type = marker_.type(op.args[0]); op.is_signed && type != Type::f16) {
      Writer write(marker_, id);
      const ValueId far_below = marker_.constant(type, 2 * ir::Scalar{op.type, true}.lowest());
      op.args[0] = write.if_less({op.args[0], far_below}, marker_.constant(type, 1), op.args[0]);
      offered.push_back({.effect = "given any value when out of range",
                         .formula = write.finish(write.step(op)),
                         .sane = false});
    }
    marker_.add(id, Freedom::conversion, Envelope::in_range, std::move(offered));
  }

  void mark_unspecified(ValueId id, const ir::Op& op) {
    if (is_limit(op)) mark_limit(id, op);
    if (op.code == Opcode::bitcast && marker_.type(op.args[0]) == Type::ptr) mark_address(id, op);
    const auto may_be_zero = [&](ValueId arg) {
      return !kernel_.constant(arg) || ir::is_zero(op.type, kernel_[arg].bits);
    };
    if ((is_limit(op) || is_extreme(op)) && std::ranges::count_if(op.args, may_be_zero) > 1)
      marker_.add(id, Freedom::unspecified, Envelope::zero_sign,
                  {{.effect = "answered with either of +0 and -0", .behaviour = {swaps_zeros}}});
    const bool shows_bits =
        (op.code == Opcode::bitcast && !ir::is_float(op.type)) || op.code == Opcode::copysign;
    if (shows_bits && is_computed(op.args.back()))
      marker_.add(id, Freedom::unspecified, Envelope::nan_bits,
                  {{.effect = "given a NaN with other bits", .behaviour = {negates_nan}}});
    if (op.code == Opcode::load && !op.internal && reinterprets_computed(id, op.type))
      marker_.add(id, Freedom::unspecified, Envelope::any);
    // FP_ILOGB0 and FP_ILOGBNAN are the device's own, and so are the bits of remquo's quotient past the
    // seventh.
    if (op.name == "ilogb" || op.name == "remquo.quotient")
      marker_.add(id, Freedom::unspecified, Envelope::any);
  }

  // OpenCL C, "Common Functions": min and max of NaN or Inf are undefined, and so is a clamp with crossed
  // limits.
  void mark_limit(ValueId id, const ir::Op& op) {
    Writer write(marker_, id);
    const ValueId x = op.args[0];
    const ValueId y = op.args[1];
    std::vector<Alternative> offered;
    if (op.name == "clamp") {
      const ValueId high = op.args[2];
      const ValueId crossed = write.apply(Opcode::fmax, {write.apply(Opcode::fmin, {x, high}), y});
      const ValueId usual = write.apply(Opcode::fmin, {write.apply(Opcode::fmax, {x, y}), high});
      offered.push_back({"done upper limit first, which matters when the limits are crossed",
                         write.finish(write.if_less({high, y}, crossed, usual))});
      offered.back().sane = false;  // no host passes such limits on purpose
      marker_.add(id, Freedom::unspecified, Envelope::crossed, std::move(offered));
      return;
    }
    const auto test = [&](ValueId a, ValueId b) {
      return op.name == "max" ? std::pair(a, b) : std::pair(b, a);
    };
    offered.push_back(
        {"done as a comparison that keeps its first operand", write.finish(write.if_less(test(x, y), y, x))});
    offered.push_back({"done as a comparison that keeps its second operand",
                       write.finish(write.if_less(test(y, x), x, y))});
    offered.push_back({.effect = "answered with NaN for an infinite operand",
                       .behaviour = {assumes_finite},
                       .sane = false});
    marker_.add(id, Freedom::unspecified, Envelope::nonfinite, std::move(offered));
  }

  // Whether a float may be a NaN that arithmetic made. The bits of such a NaN are the device's own.
  bool is_computed(ValueId id) const {
    std::vector<ValueId> seen;
    for (std::vector<ValueId> work{id}; !work.empty();) {
      const ValueId at = work.back();
      work.pop_back();
      if (std::ranges::count(seen, at) != 0) continue;
      seen.push_back(at);
      const ir::Op& op = kernel_[at];
      if (op.code == Opcode::phi || op.code == Opcode::select) {
        if (has(Freedom::signed_zero) && ir::is_float(op.type)) return true;
        work.insert(work.end(), flow_.sources[at].begin(), flow_.sources[at].end());
      } else if (op.code == Opcode::load && (ir::is_float(op.type) || op.internal)) {
        for (const ValueId write : ir::writes_seen_by(kernel_, flow_, at))
          work.push_back(kernel_[write].args[1]);
      } else if (ir::is_float(op.type) && op.code > Opcode::bitcast && op.code != Opcode::int_to_float) {
        return true;
      }
    }
    return false;
  }

  bool reinterprets_computed(ValueId load, Type type) const {
    return std::ranges::any_of(ir::writes_seen_by(kernel_, flow_, load), [&](ValueId write) {
      const ValueId value = kernel_[write].args[1];
      const bool copied = kernel_[value].code == Opcode::load && kernel_[value].internal;
      return (copied ? !ir::is_float(type) : kernel_[value].type != type) && is_computed(value);
    });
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
