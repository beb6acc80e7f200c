// The bit-exact meaning of every pure operation, under any alternative.
#pragma once

#include <span>

#include "fp_models/accuracy.h"
#include "fp_models/reference.h"

namespace cldrift::fp_models {

// The ways in which one operation can depart from `ieee`. They combine freely.
enum Quirk : std::uint16_t {
  flushes = 1 << 0,          // subnormal operands and results become zero
  narrows = 1 << 1,          // doubles are floats
  truncates = 1 << 2,        // a half result is rounded toward zero
  wraps = 1 << 3,            // an out-of-range conversion does what x86 does, instead of saturating
  swaps_zeros = 1 << 4,      // fmin and fmax give the other of two unlike zeros
  drops_zero_sign = 1 << 5,  // -0 becomes +0
  negates_nan = 1 << 6,      // a NaN shows the other sign bit
  assumes_finite = 1 << 7,   // a test sees no NaN or Inf; arithmetic on one gives NaN
  fixes_point = 1 << 8,      // a sine, or an image coordinate, passes through fixed point
};

struct Behaviour {
  static constexpr std::int8_t farthest = 127;

  std::uint16_t quirks = 0;
  std::int8_t ulps = 0;  // steps from the correctly rounded result, as far as the accuracy allows

  bool has(Quirk quirk) const { return (quirks & quirk) != 0; }
  bool is_ieee() const { return quirks == 0 && ulps == 0; }
};

// An operation with all that evaluating it needs.
struct Operation {
  Operation(const ir::Kernel& kernel, ir::ValueId id, const Accuracy& limit);

  Type type_of(std::size_t arg) const { return arg + 1 == op->args.size() ? last : first; }

  const ir::Op* op;
  Type first = Type::none;  // the types of the first and the last argument; any between have the first's
  Type last = Type::none;
  const Builtin* builtin = nullptr;
  const Function* function = nullptr;
  Accuracy accuracy;
  Behaviour behaviour;
};

// The caller rules out a division of integers that has no defined result.
Bits evaluate(const Operation& operation, std::span<const Bits> args);
Bits evaluate_integer(const ir::Op& op, Type operand, std::span<const Bits> args);
bool is_defined_division(const ir::Op& op, std::span<const Bits> args);

// Whether `result` is within the accuracy of an inexact operation. It is one part of `admits`.
bool is_accurate(const Operation& operation, std::span<const Bits> args, Bits result);

// What an atomic or a collective makes of two values, and the value that changes nothing.
Bits combine(const ir::Op& op, Bits held, Bits operand);
Bits identity_of(const ir::Op& op);

}  // namespace cldrift::fp_models
