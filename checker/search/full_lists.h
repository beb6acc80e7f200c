// The search passes any number for the length of a list, and a host one that leaves room for all entries.
#pragma once

#include "checker/search/state.h"

namespace cldrift::checker {

// Whether the order of work-items only picks who finds room in a list, whose length is the host's to choose.
bool needs_full_list(SearchState& state, const Reproducer& witness);

}  // namespace cldrift::checker
