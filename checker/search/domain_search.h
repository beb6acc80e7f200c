// Steers the argument of a root, a logarithm or an inverse sine to the edge of its domain.
#pragma once

#include "checker/search/state.h"

namespace cldrift::checker {

void search_domain_edges(SearchState& state);

}  // namespace cldrift::checker
