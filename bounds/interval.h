// Arithmetic on ranges of real numbers. Results are rounded outward, and an empty range stays empty.
#pragma once

#include <algorithm>
#include <cmath>

#include "ir/question.h"

namespace cldrift::bounds {

using ir::infinity;
using ir::Range;
using ir::Real;
using ir::Type;

inline constexpr Range everything{-infinity, infinity};
inline constexpr Range nothing{infinity, -infinity};

// Covers the rounding of a few long double operations.
inline Real up(Real value) { return value * (value > 0 ? 1 + 0x1p-60L : 1 - 0x1p-60L); }
inline Real down(Real value) { return -up(-value); }

inline bool is_empty(Range r) { return r.low > r.high; }
inline bool is_point(Range r) { return r.low == r.high; }
inline bool is_finite(Range r) { return r.low > -infinity && r.high < infinity; }
inline Real largest(Range r) { return is_empty(r) ? 0 : std::max(std::fabs(r.low), std::fabs(r.high)); }
inline Real smallest(Range r) {
  return r.contains(0) || is_empty(r) ? 0 : std::min(std::fabs(r.low), std::fabs(r.high));
}
inline Real width(Range r) { return r.low < r.high ? up(r.high - r.low) : 0; }
inline Range hull(Range a, Range b) { return {std::min(a.low, b.low), std::max(a.high, b.high)}; }
inline Range meet(Range a, Range b) {
  const Range both{std::max(a.low, b.low), std::min(a.high, b.high)};
  return is_empty(both) ? nothing : both;
}
inline bool covers(Range outer, Range inner) {
  return is_empty(inner) || (outer.low <= inner.low && inner.high <= outer.high);
}
inline Range magnitudes(Range r) { return is_empty(r) ? r : Range{smallest(r), largest(r)}; }
inline Range negated(Range r) { return {-r.high, -r.low}; }
inline Range outward(Range r) { return {down(r.low), up(r.high)}; }
inline Range widened(Range r, Real by) {
  if (is_empty(r) || by == 0) return r;
  return std::isinf(by) ? everything : outward({r.low - by, r.high + by});
}

// The values of a function that is monotone in each argument. A corner that is NaN, as 0 * Inf is, counts as
// zero.
template <class Function>
Range corners(Range a, Range b, Function function) {
  Range result = nothing;
  if (is_empty(a) || is_empty(b)) return result;
  for (const Real x : {a.low, a.high}) {
    for (const Real y : {b.low, b.high}) {
      const Real value = function(x, y);
      result = hull(result, std::isnan(value) ? Range{} : Range{value, value});
    }
  }
  return result;
}

inline Range plus(Range a, Range b) {
  const Range sum = outward({a.low + b.low, a.high + b.high});
  if (is_empty(a) || is_empty(b)) return nothing;
  return std::isnan(sum.low) || std::isnan(sum.high) ? everything : sum;
}
inline Range times(Range a, Range b) { return outward(corners(a, b, std::multiplies())); }
inline Range inverse(Range r) {
  return r.contains(0) ? everything : outward(corners({1, 1}, r, std::divides()));
}

}  // namespace cldrift::bounds
