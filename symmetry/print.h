// The parametric model as text.
#pragma once

#include <string>

#include "bounds/bounds.h"
#include "symmetry/skeleton.h"

namespace cldrift::symmetry {

// `bounds` gives the invariants, and `example`, the skeleton of one launch, the sums. Either may be empty.
std::string print(const fp_models::Model& model, const ir::Question& question, const bounds::Bounds& bounds,
                  const Skeleton& example);

}  // namespace cldrift::symmetry
