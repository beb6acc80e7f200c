// The mathematical built-ins: what each one computes, and how accurate OpenCL says that it is.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "fp_models/condition.h"
#include "math/library.h"

namespace cldrift::fp_models {

// How the error is limited (OpenCL C, "Relative Error as ULPs").
enum class Rule : std::uint8_t {
  exact,  // exact or correctly rounded
  ulps,
  products,  // dot and cross: `ulps` epsilons of the square of the largest argument
  mix,
  smoothstep,
  half_trig,  // `ulps`, for arguments up to 2^16
  fast_norm,  // `ulps`, while the sum of squares is a normal number
  unbounded,
  // The rules of unsafe math:
  trig,     // absolute, on [-pi, pi] only
  trig_pi,  // the same on [-1, 1]
  exponential,
  logarithm,
  quotient,  // `ulps`, for operands of moderate size only
  formula,   // 8192 ulps, or a stated formula that has no bound of its own
};

enum class Family : std::uint8_t { standard, half, native };

// A row that forgets one of the first four only loses proofs.
enum Trait : std::uint32_t {
  rounds = 1 << 0,           // no compiler can reduce it to one of its operands
  hides_zero_sign = 1 << 1,  // the sign of a zero operand changes at most the sign of a zero result
  representable = 1 << 2,    // its true result is a number of its type
  selects = 1 << 3,          // it only compares, and gives an operand or a sign
  geometric = 1 << 4,        // it takes all the lanes of its vectors
  of_two_vectors = 1 << 5,
  crosses = 1 << 6,        // it pairs each lane with another one
  subtracts = 1 << 7,      // it starts with the difference of its operands
  normalises = 1 << 8,     // infinite lanes count as ones
  polynomial = 1 << 9,     // it is defined by sums and products alone
  multiply_add = 1 << 10,  // x * y + z
  picks_zero = 1 << 11,    // of +0 and -0, it may give either
  power = 1 << 12,         // it is exactly 1 for a base of 1
  underflows = 1 << 13,    // it is zero at no finite operand but zero, though it comes close
  plateau = 1 << 14,       // it is exactly 1 once its last operand reaches the one before
  sine_unit = 1 << 15,     // a GPU computes it in fixed point
  scales = 1 << 16,        // by two to the power of its last operand
  quotient = 1 << 17,
  in_half_turns = 1 << 18,  // its angles are multiples of pi
  splits = 1 << 19,         // it subtracts the whole part of its operand
  exact_zeros = 1 << 20,    // it rounds no normal operands' result to zero
};

// The shape of the true function, as far as bounds on its values need it.
// clang-format off
enum class Curve : std::uint8_t {
  other, reciprocal, root, reciprocal_root, sine, cosine, tangent, catenary, angle, length, sign, step,
  power, positive_power,  // the second takes no negative base
  within_one, fraction,   // in [-1, 1], and in [0, 1]
  excess, modulo, remainder,
  either,                 // one of two operands
};
// clang-format on

struct Builtin {
  std::string_view name;
  Rule rule = Rule::exact;
  // For float, double and half. A geometric function adds `per_lane` for each lane.
  std::array<float, 3> ulps{};
  std::array<float, 3> per_lane{};
  Rule relaxed = Rule::exact;  // for float under unsafe math; `exact` leaves it as it is
  float relaxed_ulps = 0;
  Family family = Family::standard;
  std::string_view computes = name;  // the standard function, where this one only approximates it
  std::uint32_t traits = 0;
  Curve curve = Curve::other;
  Condition unspecified = never;             // when an exact function's result is the device's own
  const math::Function* portable = nullptr;  // if cldrift_math.h computes it, with the same bits everywhere

  bool has(Trait trait) const { return (traits & trait) != 0; }
};

// It also finds the functions of cldrift_math.h.
const Builtin* find_builtin(std::string_view name);
// Those of OpenCL itself.
std::span<const Builtin> all_builtins();

// The row for a `call`, an `fdiv` or a `sqrt`; null for any other operation, and for an unknown function.
const Builtin* builtin_of(const ir::Op& op);
// Whether the operation is a `call` of a built-in with this trait.
bool calls(const ir::Op& op, Trait trait);

// The number of lanes in each vector that a geometric built-in was given; one for any other.
unsigned lanes_of(const ir::Op& op);

}  // namespace cldrift::fp_models
