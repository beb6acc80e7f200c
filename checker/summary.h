// From the verdicts and the search's records to a kernel's report.
#pragma once

#include "checker/search/state.h"

namespace cldrift::checker {

// Throws Contradiction.
report::Kernel summarise(const SearchState& state);

// What would probably settle an open site.
std::string undecided_hint(const SearchState& state, ValueId site);

}  // namespace cldrift::checker
