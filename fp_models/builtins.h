// The mathematical built-ins: what each one computes, and how accurate OpenCL says that it is.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "ir/op.h"

namespace cldrift::fp_models {

using ir::Bits;
using ir::Real;
using ir::Type;

// How the error is limited (OpenCL C, "Relative Error as ULPs").
enum class Rule : std::uint8_t {
  exact,  // exact or correctly rounded
  ulps,
  products,  // dot and cross: an absolute error in the square of the largest argument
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

struct Builtin {
  std::string_view name;
  Rule rule = Rule::exact;
  // For float, double and half. A geometric function adds `per_lane` for each lane.
  std::array<float, 3> ulps{};
  float per_lane = 0;
  Rule relaxed = Rule::exact;  // for float under unsafe math; `exact` leaves it as it is
  float relaxed_ulps = 0;
  Family family = Family::standard;
  std::string_view computes;  // the standard function, if this one only approximates it
};

const Builtin* find_builtin(std::string_view name);
std::span<const Builtin> all_builtins();

// The number of lanes in each vector that a geometric built-in was given; one for any other.
unsigned lanes_of(const ir::Op& op);

}  // namespace cldrift::fp_models
