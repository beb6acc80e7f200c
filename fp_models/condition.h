// The conditions under which OpenCL leaves a result open, so that any value goes.
#pragma once

#include <span>

#include "ir/question.h"

namespace cldrift::fp_models {

using ir::Bits;
using ir::Real;
using ir::Type;

// One holds if any of its bits does.
enum Condition : std::uint16_t {
  never = 0,
  always = 1 << 0,
  nonfinite = 1 << 1,          // an operand or the result is NaN or Inf
  last_is_nan = 1 << 2,        // the last operand, whose bits show, is a NaN
  zero_or_nan = 1 << 3,        // the operand is
  crossed_limits = 1 << 4,     // a clamp's lower limit is above its upper one
  out_of_range = 1 << 5,       // the operand of a conversion does not fit its integer type
  large_quotient = 1 << 6,     // the quotient of the operands has more than seven bits
  beyond_one = 1 << 7,         // the first operand's magnitude is above 1,
  beyond_pi = 1 << 8,          // above pi,
  beyond_65536 = 1 << 9,       // or above 2^16
  extreme_operands = 1 << 10,  // an operand of a division lies outside 2^-62 to 2^62
  extreme_squares = 1 << 11,   // the sum of the lanes' squares is no normal float
  large_products = 1 << 12,    // a sum of products of the operands overflows
  bad_blend = 1 << 13,         // the weight of a `mix` lies outside [0, 1], or its difference overflows
  crossed_edges = 1 << 14,     // the edges of a `smoothstep` are not in order
};
using Conditions = std::uint16_t;

// All that one operand or result may be.
struct Values {
  ir::Range range;
  bool nan = false;

  static Values of(Real value);
  // The extremes of the magnitude. A NaN counts as any number.
  Real largest() const;
  Real smallest() const;
};

// Some evaluations of one operation: a single one for the executor, and a box of them for a proof.
struct Domain {
  const ir::Op& op;
  Type type;  // the one that the device computes in
  std::span<const Values> args;
  Values result;                // the true one
  std::uint8_t relations = 15;  // those that can hold between the last two operands

  Real largest_operand() const;
};

bool may_hold(Conditions conditions, const Domain& domain);

}  // namespace cldrift::fp_models
