// The commonest reason for there being no race, which needs no solver.
#pragma once

#include "fp_models/model.h"
#include "ir/question.h"

namespace cldrift::symmetry {

// Whether, of all shared memory that is written, each work-item touches only the element or texel at its own
// global id. Like the query, it takes ids to be below 2^31.
bool keeps_to_own_elements(const fp_models::Model& model, const ir::Question& question);

}  // namespace cldrift::symmetry
