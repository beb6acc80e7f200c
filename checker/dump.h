// What the engines work on, as text for `cldrift dump`.
#pragma once

#include "checker/settings.h"
#include "ir/question.h"

namespace cldrift::checker {

// The classes of work-items, the invariants of shared arrays, the sums, and whether races are ruled out.
std::string symmetry_text(const fp_models::Model& model, const ir::Question& question,
                          const Settings& settings);

// The queries that would prove each exposed site, as one SMT-LIB script.
std::string proof_queries(const fp_models::Model& model, const ir::Question& question);

}  // namespace cldrift::checker
