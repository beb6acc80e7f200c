// What a float value is as a formula of the inputs, in two numbers.
#pragma once

#include <cstdint>
#include <span>

#include "ir/kernel.h"

namespace cldrift::symmetry {

// `exact` is the formula's value in a field of 2^64 - 59 elements, at inputs drawn by a hash. Formulas that
// differ in exact arithmetic collide with a chance of their degree over that size (Schwartz and Zippel).
struct Fingerprint {
  std::uint64_t exact = 0;
  std::uint64_t shape = 0;  // of the tree of operations, but for the order of two addends and added zeros

  bool operator==(const Fingerprint&) const = default;
};

Fingerprint of_constant(ir::Type type, ir::Bits bits);
// Of a value about which nothing is known but these numbers.
Fingerprint of_unknown(std::uint64_t kind, std::uint64_t which);
Fingerprint of_operation(const ir::Op& op, std::span<const Fingerprint> args);

}  // namespace cldrift::symmetry
