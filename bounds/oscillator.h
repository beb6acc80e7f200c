// Two variables that each trip maps by one matrix, as in a leapfrog step or a filter of second order. The
// largest of the two may grow in one trip, though no power of the matrix is large.
#pragma once

#include <array>

#include "bounds/recurrence.h"

namespace cldrift::bounds {

std::optional<std::array<Known, 2>> oscillation(std::array<const Carried*, 2> pair, Real trips,
                                                std::uint64_t first_serial, std::uint64_t& work);

}  // namespace cldrift::bounds
