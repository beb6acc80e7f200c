// What dependence alone proves of a few operations, for those who ask about one finding and not a whole
// kernel.
#pragma once

#include "checker/dependence.h"

namespace cldrift::checker {

// Both hold given that the decisions before these operations agreed.

bool cannot_flip(const Dependence& dependence, std::span<const ValueId> ops);
// That none of them makes a NaN or an Inf on some platforms only, although their values may differ, from
// operands that are finite on all.
bool is_nonfinite_alike(const Model& model, const Dependence& dependence, std::span<const ValueId> ops);

}  // namespace cldrift::checker
