// Proves that one operation makes no NaN or Inf on some platforms only, although its value may differ.
#pragma once

#include "checker/dependence.h"

namespace cldrift::checker {

// Given that the decisions before it agreed, and that its operands are NaN or Inf on all platforms or on
// none.
bool is_nonfinite_alike(const Model& model, const Dependence& dependence, ValueId id);

}  // namespace cldrift::checker
