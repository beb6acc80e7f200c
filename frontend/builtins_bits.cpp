// The bit fields of cl_khr_extended_bit_ops, written out in shifts and masks.
#include "frontend/builtins.h"

namespace cldrift::frontend {
namespace {

class BitField {
 public:
  // The offset and the count are a call's last two arguments.
  BitField(Builder& builder, const Call& call)
      : builder_(builder),
        type_(call.type),
        offset_(call.arg(call.args.size() - 2)),
        count_(call.arg(call.args.size() - 1)) {}

  ValueId insert(ValueId base, ValueId bits) {
    const ValueId ones = builder_.constant(type_, ir::mask_of(type_));
    const ValueId mask = shift(Opcode::shl, shift(Opcode::lshr, ones, beside(count_)), offset_);
    const ValueId kept = builder_.binary(Opcode::bit_and, base, builder_.complement(mask));
    const ValueId moved = builder_.binary(Opcode::bit_and, shift(Opcode::shl, bits, offset_), mask);
    return checked(builder_.binary(Opcode::bit_xor, kept, moved), base);
  }

  // `down` extends the sign or not.
  ValueId extract(ValueId base, Opcode down) {
    const ValueId top = shift(Opcode::shl, base, beside(builder_.binary(Opcode::add, offset_, count_)));
    return checked(shift(down, top, beside(count_)), builder_.constant(type_, 0));
  }

 private:
  ValueId width() { return builder_.constant(Type::i32, ir::width_of(type_)); }
  ValueId beside(ValueId count) { return builder_.binary(Opcode::sub, width(), count); }
  ValueId shift(Opcode code, ValueId value, ValueId by) {
    return builder_.binary(code, value, builder_.resize(by, {type_}));
  }
  ValueId holds(std::uint8_t relations, ValueId left, ValueId right) {
    return builder_.compare({.relations = relations, .internal = true}, left, right);
  }

  // A field that reaches past the type gives an undefined value.
  ValueId checked(ValueId value, ValueId if_empty) {
    const ValueId fits = builder_.binary(Opcode::bit_and, holds(ir::less | ir::equal, count_, width()),
                                         holds(ir::less | ir::equal, offset_, beside(count_)));
    const ValueId is_empty = holds(ir::equal, count_, builder_.constant(Type::i32, 0));
    return builder_.select(fits, builder_.select(is_empty, if_empty, value), builder_.undefined(type_));
  }

  Builder& builder_;
  Type type_;
  ValueId offset_;
  ValueId count_;
};

// Swaps the halves of the word, then those of each half, and so on.
ValueId reversed(Builder& builder, ValueId value) {
  const Type type = builder.type_of(value);
  ir::Bits lower = ir::mask_of(type);
  for (unsigned by = ir::width_of(type) / 2; by > 0; by /= 2) {
    lower = (lower ^ lower << by) & ir::mask_of(type);
    const ValueId count = builder.constant(type, by);
    const ValueId mask = builder.constant(type, lower);
    value = builder.binary(Opcode::bit_xor,
                           builder.binary(Opcode::shl, builder.binary(Opcode::bit_and, value, mask), count),
                           builder.binary(Opcode::bit_and, builder.binary(Opcode::lshr, value, count), mask));
  }
  return value;
}

}  // namespace

Lowered lower_bit_field(Builder& builder, const Call& call) {
  if (call.name == "bit_reverse" && call.args.size() == 1)
    return call.each_lane([&](unsigned lane) { return reversed(builder, call.arg(0, lane)); });
  if (call.name == "bitfield_insert" && call.args.size() == 4)
    return call.each_lane(
        [&](unsigned lane) { return BitField(builder, call).insert(call.arg(0, lane), call.arg(1, lane)); });
  const bool is_signed = call.name == "bitfield_extract_signed";
  if ((!is_signed && call.name != "bitfield_extract_unsigned") || call.args.size() != 3) return std::nullopt;
  return call.each_lane([&](unsigned lane) {
    return BitField(builder, call).extract(call.arg(0, lane), is_signed ? Opcode::ashr : Opcode::lshr);
  });
}

}  // namespace cldrift::frontend
