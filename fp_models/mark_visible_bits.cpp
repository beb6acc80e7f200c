// Where a kernel shows bits that are the device's own: those of an address, of a NaN, and the sign of a zero.
#include <algorithm>

#include "fp_models/marker.h"

namespace cldrift::fp_models {
namespace {

constexpr Bits buffer_alignment = 128;  // the size of long16, which CL_DEVICE_MEM_BASE_ADDR_ALIGN is at least

class VisibleBits {
 public:
  explicit VisibleBits(Marker& marker)
      : marker_(marker), kernel_(marker.model.kernel), flow_(marker.model.flow) {}

  void mark(ValueId id) {
    const ir::Op& op = kernel_[id];
    const bool is_written = marker_.model.leeway[id].shows_bits = writes_floats_as_bits(id);
    const bool is_cast = op.code == Opcode::bitcast && !ir::is_float(op.type) && !op.internal;
    // Without signed zeros, `x == 0 ? 0 : x` may become `x`. Arithmetic has its own choice.
    if (has(Freedom::signed_zero) && (is_cast || is_written) && is_merged_float(op.args[is_cast ? 0 : 1]))
      marker_.add(id, Freedom::signed_zero, {.either_zero = true});
    if (!has(Freedom::unspecified)) return;
    if (is_cast && marker_.type(op.args[0]) == Type::ptr) mark_address(id, op);
    if ((is_cast || op.code == Opcode::copysign) && is_computed(op.args.back()))
      marker_.add(id, Freedom::unspecified, {.open = last_is_nan},
                  {{.effect = "given a NaN with other bits", .behaviour = {negates_nan}}});
    if (is_written && is_computed(op.args[1])) marker_.add(id, Freedom::unspecified, {.open = last_is_nan});
    if (op.code == Opcode::load && !op.internal && reinterprets_computed(id, op.type))
      marker_.add(id, Freedom::unspecified, {.open = always});
  }

 private:
  bool has(Freedom freedom) const { return marker_.latitude.has(freedom); }

  // Only where a result is declared to hold floats, and keeps them whole, are the two zeros one value, and
  // all NaNs another. The words of a copy count as floats.
  bool writes_floats_as_bits(ValueId id) const {
    const ir::Op& op = kernel_[id];
    if (op.code != Opcode::store && op.code != Opcode::atomic) return false;
    const ir::Op& value = kernel_[op.args[1]];
    const bool is_copy = value.code == Opcode::load && value.internal;
    if (!ir::is_float(value.type) && !is_copy) return false;
    const auto holds_floats = [&](ir::ObjectId object) {
      const ir::Layout& layout = kernel_.objects[object].layout;
      return std::ranges::all_of(layout.fields, [&](const ir::Field& field) {
        return (is_copy ? ir::is_float(field.scalar.type) : field.scalar.type == value.type) ||
               !flow_.offsets[op.args[0]].meets(ir::size_of(value.type), {field.offset, layout.size},
                                                ir::size_of(field.scalar.type));
      });
    };
    return std::ranges::any_of(flow_.targets[op.args[0]], [&](ir::ObjectId object) {
      return kernel_.objects[object].is_result() &&
             (!holds_floats(object) || ir::may_be_torn(kernel_, flow_, id));
    });
  }

  bool is_merged_float(ValueId id) const {
    return ir::is_float(marker_.type(id)) &&
           (marker_.code(id) == Opcode::phi || marker_.code(id) == Opcode::select ||
            (marker_.code(id) == Opcode::load && !ir::writes_seen_by(kernel_, flow_, id).empty()));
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
    if (shows_address(id, is_in_buffer)) marker_.add(id, Freedom::unspecified, {.open = always});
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
      } else if (ir::is_float(op.type) && op.code != Opcode::constant && op.code != Opcode::undefined &&
                 op.code != Opcode::bitcast && op.code != Opcode::int_to_float) {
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

void mark_visible_bits(Marker& marker) {
  VisibleBits rules(marker);
  for (const ValueId id : marker.ops) rules.mark(id);
}

}  // namespace cldrift::fp_models
