// How far from the true value an inexact operation may be.
#pragma once

#include "fp_models/builtins.h"
#include "fp_models/freedom.h"

namespace cldrift::fp_models {

// A relative error, an absolute one, and the condition under which neither binds. By default it is exact.
struct Accuracy {
  Real ulps = 0;
  Real ulps_per_unit = 0;  // more of them, in proportion to the first operand, and rounded down
  Real absolute = 0;
  ir::Range absolute_for{-ir::infinity, ir::infinity};  // the first operands for which it replaces `ulps`
  Real of_square = 0;     // an absolute error, as a share of the square of the largest operand
  Real formula_ulps = 0;  // what the defining formula may lose beyond these, in ulps of its largest operand
  Conditions open = never;
  bool binding =
      true;  // otherwise it only describes real devices: witnesses keep to it, proofs cannot use it
  bool or_formula = false;  // a stated formula, which has no bound of its own, may replace the function
  bool exact_edges = true;  // the results that C99 prescribes, such as exp(0), hold exactly
  // What the user has stated. The error is then the largest of these two and `absolute`, and `ulps` covers
  // the two. Only `allowed_error` knows all of that.
  struct Stated {
    Real relative = 0;  // as a share of the true value
    Real ulps = 0.5;    // `ieee` rounds correctly, whatever is stated
  };
  std::optional<Stated> stated;

  bool is_exact() const { return ulps == 0 && absolute == 0 && of_square == 0 && open == never && binding; }
  bool is_unbounded() const { return (open & always) != 0; }
  // Whether `ulps` is all that there is to it.
  bool is_in_ulps() const { return ulps > 0 && ulps_per_unit == 0 && absolute == 0 && open == never; }
  // The part that a witness may use in any way it likes.
  Accuracy promised() const;
};

// Whether `id` divides by a constant power of two whose reciprocal is a normal number.
bool divides_by_power_of_two(const ir::Kernel& kernel, ir::ValueId id);

// Throws ir::InputError unless OpenCL leaves the function unbounded, and the error leaves it some digits.
void check_statement(const ir::AccuracyRequest& request);

// `type` is the one that the device computes in.
Accuracy accuracy_of(const ir::Op& op, Type type, const Latitude& latitude);

// The largest absolute error permitted anywhere in the domain; infinite where there is no bound.
Real allowed_error(const Accuracy& accuracy, const Domain& domain);

}  // namespace cldrift::fp_models
