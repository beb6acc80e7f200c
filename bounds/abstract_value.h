// What is known of one value on any two platforms at once.
#pragma once

#include <optional>
#include <vector>

#include "bounds/interval.h"

namespace cldrift::bounds {

// The difference between the two runs' values, as a sum of unknowns in [-1, 1] with ranges as coefficients.
// Values that share an unknown are correlated, so their differences can cancel. The coefficients are slopes,
// so nothing is left out.
struct AffineForm {
  struct Part {
    std::uint32_t unknown;
    Range coefficient;
  };
  std::vector<Part> parts;  // sorted by unknown

  Real size() const;
  AffineForm scaled(Range by) const;
  AffineForm plus(const AffineForm& other) const;
};

// A value that may be computed in any order, described by the sum of products that it expands to.
struct Polynomial {
  Range exact;         // in real arithmetic
  Real gap = 0;        // between the two runs' exact values
  Real magnitude = 0;  // the sum of the terms' magnitudes
  Real ceiling = 1;    // no product of some of a term's factors is larger
  Real terms = 1;
  Real roundings = 0;  // in any one term
};

struct AbstractValue {
  static constexpr int no_quantum = -2000;

  // Of an integer, its values as signed or as unsigned numbers, whichever makes one range.
  Range range = nothing;
  bool nan = false;
  Real gap = 0;            // zero: the two are the same. Finite: they are the same, or finite and this close
  Real relative = 0;       // the same, as a share of the larger magnitude
  bool zero_sign = false;  // equal values may be unlike zeros
  AffineForm form;         // only while the gap is finite; without parts, nothing is known of correlation
  int quantum = no_quantum;  // each finite value is a multiple of two to this power
  int digits = 64;           // and has at most this many significant bits
  Real slack = 0;            // of a product: how far from this value a fused sum may see it
  std::optional<Polynomial> polynomial;
  // Of a product that has only just been rounded: the unknown in `form` that stands for that, and for no
  // more.
  std::optional<std::uint32_t> rounding;

  bool is_unreached() const { return is_empty(range) && !nan; }
  bool may_be_nonfinite() const { return nan || !is_finite(range); }
  bool is_same() const { return gap == 0 && !zero_sign; }
  Polynomial as_polynomial() const;

  // Draws from each member what the others can gain.
  void tighten(Type type);
  // The two may be as far apart as the range allows.
  void lose_gap(Type type);
};

AbstractValue constant_fact(Type type, ir::Bits bits);
// Any value of the type, the same in both runs.
AbstractValue any_fact(Type type);

AbstractValue join(const AbstractValue& a, const AbstractValue& b);
bool covers(const AbstractValue& outer, const AbstractValue& inner);
// Moves each bound that grew from `old` to `grown` on by `factor` times as much again; an infinite factor
// ends the growth.
AbstractValue extrapolate(Type type, const AbstractValue& old, const AbstractValue& grown, Real factor);

// The values of an integer, read with a signedness.
Range values_as(ir::Scalar scalar, Range range);

}  // namespace cldrift::bounds
