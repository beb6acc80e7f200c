// Measures how far a finding hangs on what the host puts into tables and parameters. The search fills them
// with noise, and a host with values that fit: a smooth curve, pieces that meet, a matrix that is not
// singular.
#pragma once

#include "checker/search/state.h"

namespace cldrift::checker {

// Of a jump in floats.
Effect effect_with_fitted_settings(SearchState& state, const Reproducer& witness, bool is_rare);
// Whether the source as written gives a NaN with any data under the witness's parameters, and with its data
// under no others.
bool needs_singular_parameters(SearchState& state, const Reproducer& witness);

}  // namespace cldrift::checker
