// Whether two builds of a kernel differ only in values that no decision sees.
#pragma once

#include "fp_models/model.h"

namespace cldrift::checker {

// If so, and if each is stable, every platform takes the same decisions with either.
bool take_same_decisions(const fp_models::Model& first, const fp_models::Model& second);

}  // namespace cldrift::checker
