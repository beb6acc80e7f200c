// The queries that prove a kernel free of races, over two work-items with symbolic ids and sizes.
#pragma once

#include "encoder/product.h"

namespace cldrift::symmetry {

// One for local and one for global memory, unless it is false as it stands. Throws encoder::TooLarge. The
// kernel's loops have to be reducible.
std::vector<encoder::RaceQuery> race_queries(const fp_models::Model& model, const ir::Question& question,
                                             const fp_models::Exposure& exposure);

}  // namespace cldrift::symmetry
