// Looks for conversions that overflow only if several inputs are large at once, as a value and its limit are.
#pragma once

#include "checker/search/state.h"

namespace cldrift::checker {

void search_overflows(SearchState& state);

}  // namespace cldrift::checker
