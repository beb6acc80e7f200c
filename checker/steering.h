// Moves one input at a time until a decision sits on its boundary, where the least difference flips it.
#pragma once

#include <functional>

#include "checker/inquiry.h"

namespace cldrift::checker {

// `visit` gets each sample on or next to a boundary, with its `ieee` run on the bench, and says whether to go
// on.
void steer(Inquiry& inquiry, ValueId decision, Sample start, Random& random,
           const std::function<bool(const Sample&)>& visit);

}  // namespace cldrift::checker
