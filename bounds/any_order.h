// Sums of the same terms that two platforms may add in different orders.
#pragma once

#include "bounds/bounds.h"

namespace cldrift::bounds {

// Some terms, of which both runs have the same number.
struct Terms {
  Real count = 0;
  Range each = nothing;
  Range sum{};        // in real arithmetic
  Real size = 0;      // the sum of their magnitudes
  Real gap = 0;       // between the two runs' real sums
  Real relative = 0;  // the same as a share, if all have one sign
  bool nan = false;

  static Terms one(const AbstractValue& term);
  // Up to so many times these.
  Terms repeated(Real times) const;
  Terms negated() const;
  Terms& operator+=(const Terms& more);
};

// The roundings in a sum: the most that one term passes, and the number that all pass together.
struct Roundings {
  Real depth = 0;
  Real weight = 0;
  bool flushes = false;
};

AbstractValue sum_in_any_order(Type type, const Terms& terms, Roundings roundings);

// What the bounds say of an operand, be it a constant.
AbstractValue fact_from(const Bounds& bounds, const fp_models::Model& model, ValueId id);
// Of the real product of two values.
AbstractValue real_product(const AbstractValue& a, const AbstractValue& b);

}  // namespace cldrift::bounds
