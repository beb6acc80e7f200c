// An envelope: all that an operation may give. The engines read this, and never a pragma or a build option.
#pragma once

#include "fp_models/arithmetic.h"

namespace cldrift::fp_models {

// A set of an operation's operands, with a bit for each position.
using OperandSet = std::uint32_t;
constexpr bool has_operand(OperandSet set, std::size_t position) { return (set >> position & 1) != 0; }

// It is chosen afresh for each evaluation. By default it holds only the result as written.
struct Envelope {
  Accuracy accuracy;
  Conditions open = never;   // when any value goes
  bool flushes = false;      // subnormal operands and results may be zeros of either sign
  bool either_zero = false;  // a zero result may have either sign, and so may a zero operand
  bool truncates = false;    // a half is rounded toward zero, or not rounded to half at all
  bool narrows = false;      // every double of the kernel may be a float

  // These reach back into how the operands were computed.
  bool listed = false;         // exactly the formulas of the choice's alternatives
  OperandSet unrounded = 0;    // these may be any real number that rounds to them, or overflowed to them
  Type narrowest = Type::f64;  // of the types in which they were rounded
  bool regrouped = false;      // any order of its chain, with cancelling, distributing and reciprocals

  bool is_any() const { return (open & always) != 0; }
  bool is_inexact() const { return !accuracy.is_exact(); }
  // Whether it holds no other result than the one as written, but for the sign of a zero.
  bool moves_only_zeros() const;
  // Makes it cover another too. At most one of the two is inexact.
  void include(const Envelope& other);
};

// Whether the envelope holds `result` for these operands. One that reaches back into them cannot be judged by
// them alone, and holds any.
bool admits(const Envelope& envelope, const Operation& operation, std::span<const Bits> args, Bits result);

}  // namespace cldrift::fp_models
