// How far from the true value an inexact operation may be.
#pragma once

#include <span>

#include "fp_models/builtins.h"
#include "fp_models/freedom.h"
#include "ir/question.h"

namespace cldrift::fp_models {

struct Accuracy {
  Rule rule = Rule::exact;
  Real ulps = 0;  // for `products`, the count of epsilons
  bool binding =
      true;  // otherwise it only describes real devices: witnesses keep to it, proofs cannot use it
  bool exact_edges = true;  // the results that C99 prescribes, such as exp(0), hold exactly
};

// The row for a `call`, an `fdiv` or a `sqrt`; null for any other operation, and for an unknown function.
const Builtin* builtin_of(const ir::Op& op);

// Whether `id` divides by a constant power of two whose reciprocal is a normal number.
bool divides_by_power_of_two(const ir::Kernel& kernel, ir::ValueId id);

// `type` is the one that the device computes in.
Accuracy accuracy_of(const ir::Op& op, Type type, const Latitude& latitude);

// Finite arguments, and the true results that they can give.
struct Domain {
  std::span<const ir::Range> args;
  ir::Range result;
};

// The largest absolute error permitted anywhere in the domain; infinite where there is no bound.
Real allowed_error(const Accuracy& accuracy, Type type, const Domain& domain);

}  // namespace cldrift::fp_models
