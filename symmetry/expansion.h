// The bounds without symmetry: every work-item is analysed with its own ids, and shared memory cell by cell.
#pragma once

#include "bounds/bounds.h"

namespace cldrift::symmetry {

inline constexpr std::uint64_t max_expanded_items = 1 << 16;

// Gives nothing if the question fixes no launch of at most that size, or if the work-items' barriers cannot
// be counted. With only a local size, it expands one group, which stands for any.
std::optional<bounds::Bounds> analyse_expanded(const bounds::Problem& problem);

}  // namespace cldrift::symmetry
