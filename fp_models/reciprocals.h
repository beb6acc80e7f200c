// A sum may take a quotient by a constant as a product with the reciprocal, while another use gets what the
// division itself gave. Both are within the accuracy of the division, but need not round to each other.
#pragma once

#include "fp_models/model.h"

namespace cldrift::fp_models {

// How far apart the two can be: 2.5 ulps for the division, 1 for the reciprocal, and room for a power of two
// between them.
inline constexpr Real ulps_by_reciprocal = 7;

bool may_be_fused_by_reciprocal(const Model& model, ValueId value);

}  // namespace cldrift::fp_models
