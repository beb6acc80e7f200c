// Whether an optimiser may find two values to be one, by merging equal expressions, forwarding stores,
// threading jumps or unrolling. Two zeros do not count, since twice zero is exact.
#pragma once

#include "fp_models/origins.h"

namespace cldrift::fp_models {

bool may_be_same(const Model& model, const Origins& origins, ValueId a, ValueId b);

}  // namespace cldrift::fp_models
