// Looks for flips at comparisons whose boundary no single input can reach, such as a threshold on a long sum.
#pragma once

#include "checker/search/state.h"

namespace cldrift::checker {

void search_far_boundaries(SearchState& state);

}  // namespace cldrift::checker
