// Exact arithmetic on the numbers that a user writes.
#pragma once

#include <string_view>
#include <vector>

#include <gmpxx.h>

#include "ir/number.h"

namespace cldrift::ir {

using Rational = mpq_class;

// The value has to be finite.
Rational exactly(Real value);
// Of digits with a point and an exponent, or without.
Rational exact_decimal(std::string_view text);
// Numbers whose sum is exactly this one, the largest first. Its denominator has to be a power of two.
std::vector<Real> parts_of(const Rational& value);

}  // namespace cldrift::ir
