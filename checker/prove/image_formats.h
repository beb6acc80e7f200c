// The source never says what an image's channels hold, and all but one format convert inexactly.
#pragma once

#include "checker/verdicts.h"

namespace cldrift::checker {

// One for each image of floats whose format is not stated. The model takes it to keep every value.
std::vector<Hazard> unstated_formats(const Model& model);
Proofs doubt_image_formats(const Problem& problem, const Verdicts& known);

}  // namespace cldrift::checker
