// A limit hides how far apart two runs are beyond it. A quotient that may be huge has a large gap only where
// it is large itself, so one that is clamped has a small gap.
#pragma once

#include "bounds/term.h"

namespace cldrift::bounds {

// The gap of a number, given that it lies in this range in at least one of the two runs.
Real gap_where(const Use& use, Range range, std::uint64_t& work);

}  // namespace cldrift::bounds
