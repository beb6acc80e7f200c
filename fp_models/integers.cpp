// Integer operations, and how atomics and collectives join values.
#include <algorithm>
#include <bit>
#include <cmath>
#include <stdexcept>

#include "fp_models/arithmetic.h"

namespace cldrift::fp_models {

using ir::Opcode;

bool is_defined_division(const ir::Op& op, std::span<const Bits> args) {
  const bool is_signed = op.code == Opcode::sdiv || op.code == Opcode::srem;
  return args[1] != 0 && !(is_signed && args[0] == ir::sign_bit(op.type) && args[1] == ir::mask_of(op.type));
}

namespace {

Bits unmasked(const ir::Op& op, Type operand, std::span<const Bits> args) {
  const Bits a = args[0];
  const Bits b = args.back();
  const std::int64_t sa = ir::signed_value(operand, a);
  const std::int64_t sb = ir::signed_value(operand, b);
  const unsigned width = ir::width_of(operand);
  switch (op.code) {
    case Opcode::add: return a + b;
    case Opcode::sub: return a - b;
    case Opcode::mul: return a * b;
    case Opcode::udiv: return a / b;
    case Opcode::urem: return a % b;
    case Opcode::sdiv: return static_cast<Bits>(sa / sb);
    case Opcode::srem: return static_cast<Bits>(sa % sb);
    case Opcode::shl: return a << (b & (width - 1));
    case Opcode::lshr: return a >> (b & (width - 1));
    case Opcode::ashr: return static_cast<Bits>(sa >> (b & (width - 1)));
    case Opcode::bit_and: return a & b;
    case Opcode::bit_or: return a | b;
    case Opcode::bit_xor: return a ^ b;
    case Opcode::umin: return std::min(a, b);
    case Opcode::umax: return std::max(a, b);
    case Opcode::smin: return sa < sb ? a : b;
    case Opcode::smax: return sa > sb ? a : b;
    case Opcode::umul_hi: return static_cast<Bits>((__uint128_t{a} * b) >> width);
    case Opcode::smul_hi: return static_cast<Bits>((__int128_t{sa} * sb) >> width);
    case Opcode::clz: return static_cast<Bits>(std::countl_zero(a)) - (64 - width);
    case Opcode::ctz: return std::min(static_cast<unsigned>(std::countr_zero(a)), width);
    case Opcode::popcount: return static_cast<Bits>(std::popcount(a));
    case Opcode::icmp: {
      const bool below = op.is_signed ? sa < sb : a < b;
      return (op.mask & (a == b ? ir::equal : (below ? ir::less : ir::greater))) != 0 ? 1 : 0;
    }
    case Opcode::zext:
    case Opcode::trunc:
    case Opcode::bitcast: return a;
    case Opcode::sext: return static_cast<Bits>(sa);
    case Opcode::select: return a != 0 ? args[1] : b;
    case Opcode::offset:
      return ir::object_at(a + b) == ir::object_at(a) ? a + b : 1;  // never into another object
    default: throw std::logic_error("not an integer operation");
  }
}

}  // namespace

Bits evaluate_integer(const ir::Op& op, Type operand, std::span<const Bits> args) {
  return unmasked(op, operand, args) & ir::mask_of(op.type);
}

Bits combine(const ir::Op& op, Bits held, Bits operand) {
  using ir::Combine;
  const ir::Scalar scalar{op.type, op.is_signed};
  const bool floats = ir::is_float(op.type);
  // Rounding a sum or a product of floats or halves first to double changes nothing.
  const auto arithmetic = [&](auto operation) {
    if (!floats) return operation(held, operand) & ir::mask_of(op.type);
    return ir::round_to(op.type,
                        operation(ir::float_value(op.type, held), ir::float_value(op.type, operand)));
  };
  const bool replaceable = floats && ir::is_nan(op.type, held);
  switch (op.combine) {
    case Combine::keep: return held;
    case Combine::replace:
    case Combine::compare_exchange: return operand;
    case Combine::add: return arithmetic(std::plus());
    case Combine::sub: return arithmetic(std::minus());
    case Combine::mul: return arithmetic(std::multiplies());
    case Combine::min: return replaceable || scalar.value(operand) < scalar.value(held) ? operand : held;
    case Combine::max: return replaceable || scalar.value(operand) > scalar.value(held) ? operand : held;
    case Combine::bit_and: return held & operand;
    case Combine::bit_or: return held | operand;
    case Combine::bit_xor: return held ^ operand;
  }
  return held;
}

Bits identity_of(const ir::Op& op) {
  const ir::Scalar scalar{op.type, op.is_signed};
  switch (op.combine) {
    case ir::Combine::mul: return scalar.bits(1);
    case ir::Combine::min: return scalar.bits(ir::infinity);
    case ir::Combine::max: return scalar.bits(-ir::infinity);
    case ir::Combine::bit_and: return ir::mask_of(op.type);
    default: return 0;
  }
}

}  // namespace cldrift::fp_models
