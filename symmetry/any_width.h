// The results that sub-groups of every width compute alike, but for the order of sums.
#pragma once

#include "symmetry/width_run.h"

namespace cldrift::symmetry {

// All of it holds however the decisions that follow the width come out, unless work-items race.
struct AnyWidth {
  // For each result, what holds of every element that is written.
  std::map<ir::ObjectId, std::map<ir::Type, bounds::AbstractValue>> stored;
  // For each of the plan's totals in global memory, what one group adds to it.
  std::map<std::size_t, bounds::Terms> added;
};

// The plan's `spins` and `has_all_lanes` are filled in here.
AnyWidth compare_widths(WidthPlan plan);

}  // namespace cldrift::symmetry
