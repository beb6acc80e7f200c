// Quotients whose two sides are related: a lane over the length of its vector, or a weighted sum over the sum
// of the weights. Ranges alone would divide the largest numerator by the smallest denominator.
#pragma once

#include "bounds/term.h"

namespace cldrift::bounds {

// What holds of a product beyond what its factors' ranges say, if one of them divides another.
std::optional<Known> by_ratio(const Use& product, std::uint64_t& work);

}  // namespace cldrift::bounds
