// Integer functions, written out in the IR's primitives.
#include <array>
#include <map>

#include "frontend/builtins.h"

namespace cldrift::frontend {
namespace {

// One lane of a call: its arguments, and the operations of their signedness.
struct Lane {
  Builder& builder;
  ir::Scalar scalar;
  ValueId x;
  ValueId y;
  ValueId z;

  ValueId number(ir::Real value) const { return builder.number(scalar.type, value); }
  ValueId op(Opcode code, ValueId a, ValueId b) const { return builder.binary(code, a, b); }
  ValueId add(ValueId a, ValueId b) const { return op(Opcode::add, a, b); }
  ValueId sub(ValueId a, ValueId b) const { return op(Opcode::sub, a, b); }
  ValueId min(ValueId a, ValueId b) const { return op(scalar.is_signed ? Opcode::smin : Opcode::umin, a, b); }
  ValueId max(ValueId a, ValueId b) const { return op(scalar.is_signed ? Opcode::smax : Opcode::umax, a, b); }
  ValueId shift_down(ValueId a, unsigned by) const {
    return op(scalar.is_signed ? Opcode::ashr : Opcode::lshr, a, number(by));
  }
  ValueId mul_hi() const { return op(scalar.is_signed ? Opcode::smul_hi : Opcode::umul_hi, x, y); }
  ValueId half_difference() const { return shift_down(op(Opcode::bit_xor, x, y), 1); }
  unsigned width() const { return ir::width_of(scalar.type); }
};

// Saturation limits the second operand to what the first leaves room for.
ValueId add_sat(const Lane& l) {
  if (!l.scalar.is_signed) return l.add(l.x, l.min(l.y, l.builder.complement(l.x)));
  const ValueId least = l.sub(l.number(l.scalar.lowest()), l.min(l.x, l.number(0)));
  const ValueId most = l.sub(l.number(l.scalar.highest()), l.max(l.x, l.number(0)));
  return l.add(l.x, l.min(l.max(l.y, least), most));
}

ValueId sub_sat(const Lane& l) {
  if (!l.scalar.is_signed) return l.sub(l.max(l.x, l.y), l.y);
  const ValueId least = l.sub(l.max(l.x, l.number(-1)), l.number(l.scalar.highest()));
  const ValueId most = l.sub(l.min(l.x, l.number(-1)), l.number(l.scalar.lowest()));
  return l.sub(l.x, l.min(l.max(l.y, least), most));
}

// The sum is formed in two words, and fits when the upper one only repeats the sign.
ValueId mad_sat(const Lane& l) {
  const auto sign_of = [&](ValueId value) {
    return l.scalar.is_signed ? l.shift_down(value, l.width() - 1) : l.number(0);
  };
  const ValueId low = l.add(l.op(Opcode::mul, l.x, l.y), l.z);
  const ValueId carry = l.builder.resize(
      l.builder.compare({.relations = ir::less, .internal = true}, low, l.z), {l.scalar.type});
  const ValueId high = l.add(l.add(l.mul_hi(), sign_of(l.z)), carry);
  const ValueId fits = l.builder.compare({.relations = ir::equal, .internal = true}, high, sign_of(low));
  return l.builder.select(fits, low, l.op(Opcode::bit_xor, l.number(l.scalar.highest()), sign_of(high)));
}

ValueId mul24(const Lane& l) {
  return l.builder.emit({.code = Opcode::mul,
                         .type = l.scalar.type,
                         .args = {l.x, l.y},
                         .is_signed = l.scalar.is_signed,
                         .operand_bits = 24});
}

ValueId rotate(const Lane& l) {
  const ValueId mask = l.number(l.width() - 1);
  const ValueId up = l.op(Opcode::shl, l.x, l.op(Opcode::bit_and, l.y, mask));
  return l.op(Opcode::bit_or, up,
              l.op(Opcode::lshr, l.x, l.op(Opcode::bit_and, l.sub(l.number(0), l.y), mask)));
}

ValueId upsample(const Lane& l) {
  const ir::Scalar wide{ir::integer_type(2 * l.width())};
  const ValueId high =
      l.op(Opcode::shl, l.builder.resize(l.x, wide), l.builder.constant(wide.type, l.width()));
  return l.op(Opcode::bit_or, high, l.builder.resize(l.y, wide));
}

// cl_khr_integer_dot_product: four bytes with four bytes. A packed form names their signs, as in "_us_int".
ValueId dot_product(Builder& builder, const Call& call) {
  constexpr std::string_view packed = "4x8packed_";
  const std::size_t signs = call.name.find(packed);
  const auto is_signed = [&](std::size_t side) {
    return signs == std::string::npos ? call.is_signed(side)
                                      : call.name.at(signs + packed.size() + side) == 's';
  };
  const std::array bytes{builder.bitcast(call.args[0], Type::i8), builder.bitcast(call.args[1], Type::i8)};
  ValueId sum = builder.constant(Type::i32, 0);
  for (std::size_t i = 0; i < bytes[0].size(); ++i)
    sum = builder.binary(Opcode::add, sum,
                         builder.binary(Opcode::mul, builder.resize(bytes[0][i], {Type::i32, is_signed(0)}),
                                        builder.resize(bytes[1].at(i), {Type::i32, is_signed(1)})));
  if (call.args.size() == 2) return sum;
  return add_sat({builder, call.parameters[2].scalar, sum, call.arg(2), call.arg(2)});
}

bool is_dot_product(const Call& call) {
  const bool is_named =
      call.name == "dot" || call.name.starts_with("dot_acc_sat") || call.name.starts_with("dot_4x8packed_");
  return is_named && call.type == Type::i32 && call.parameters.size() >= 2;
}

const std::map<std::string_view, ValueId (*)(const Lane&)> functions{
    {"abs", [](const Lane& l) { return l.scalar.is_signed ? l.max(l.x, l.sub(l.number(0), l.x)) : l.x; }},
    {"abs_diff", [](const Lane& l) { return l.sub(l.max(l.x, l.y), l.min(l.x, l.y)); }},
    {"add_sat", add_sat},
    {"sub_sat", sub_sat},
    {"mad_sat", mad_sat},
    {"hadd", [](const Lane& l) { return l.add(l.op(Opcode::bit_and, l.x, l.y), l.half_difference()); }},
    {"rhadd", [](const Lane& l) { return l.sub(l.op(Opcode::bit_or, l.x, l.y), l.half_difference()); }},
    {"min", [](const Lane& l) { return l.min(l.x, l.y); }},
    {"max", [](const Lane& l) { return l.max(l.x, l.y); }},
    {"clamp", [](const Lane& l) { return l.min(l.max(l.x, l.y), l.z); }},
    {"clz", [](const Lane& l) { return l.builder.unary(Opcode::clz, l.x); }},
    {"ctz", [](const Lane& l) { return l.builder.unary(Opcode::ctz, l.x); }},
    {"popcount", [](const Lane& l) { return l.builder.unary(Opcode::popcount, l.x); }},
    {"mul_hi", [](const Lane& l) { return l.mul_hi(); }},
    {"mad_hi", [](const Lane& l) { return l.add(l.mul_hi(), l.z); }},
    {"mul24", mul24},
    {"mad24", [](const Lane& l) { return l.add(mul24(l), l.z); }},
    {"rotate", rotate},
    {"upsample", upsample},
};

}  // namespace

Lowered lower_integer(Builder& builder, const Call& call) {
  if (is_dot_product(call)) return Lanes{dot_product(builder, call)};
  const auto function = functions.find(call.name);
  if (function == functions.end() || call.args.empty() || ir::is_float(call.type)) return std::nullopt;
  builder.kernel.has_partial_integer_ops |= call.name == "clamp" || call.name.ends_with("24");
  const std::size_t last = call.args.size() - 1;
  return call.each_lane([&](unsigned lane) {
    return function->second({builder, call.parameters[0].scalar, call.arg(0, lane),
                             call.arg(std::min<std::size_t>(1, last), lane), call.arg(last, lane)});
  });
}

}  // namespace cldrift::frontend
