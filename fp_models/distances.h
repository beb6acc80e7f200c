// Whether an optimiser may find two integers or two addresses to be equal.
#pragma once

#include "fp_models/origins.h"
#include "fp_models/trips.h"

namespace cldrift::fp_models {

bool may_coincide(const Model& model, const Origins& origins, Loops& loops, Trips trips,
                  std::array<Term, 2> numbers);

}  // namespace cldrift::fp_models
