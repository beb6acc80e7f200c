// The true values of the built-ins, from MPFR.
#pragma once

#include <span>
#include <string_view>

#include "fp_models/builtins.h"

namespace cldrift::fp_models {

struct Reference {
  Real value = 0;    // within a 2^-48 part of the true value; for a double operation, within 2^-62
  Bits rounded = 0;  // correctly, to the type asked for
};

struct Function;

// The function that a built-in computes or approximates.
const Function& function_of(const Builtin& builtin);

struct Arguments {
  std::span<const Real> values;
  Type type;  // of the first
  unsigned lane = 0;
};
Reference reference(const Function& function, Arguments arguments, Type result);

}  // namespace cldrift::fp_models
