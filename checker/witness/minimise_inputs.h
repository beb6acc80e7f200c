// Makes a witness as small and as plain as it can be.
#pragma once

#include <functional>

#include "checker/witness/boundary_search.h"

namespace cldrift::checker {

// People type decimals of so many digits.
inline constexpr unsigned plain_digits = 3;
Real rounded_to(Real value, unsigned digits);

struct Shrinking {
  std::function<bool(const Sample&)> still_parts;  // leaves its two runs on the runner
  std::optional<Boundary> boundary;                // if the sample was steered to one
  std::uint64_t steps;
};

// Every input that the result's focus reads is pinned.
Sample shrink(const Problem& problem, PairRunner& runner, Sample sample, const Shrinking& how);

// How many significant digits its shortest text has; none for zero, or if it is not finite.
unsigned digits_of(const executor::Datum& datum);

}  // namespace cldrift::checker
