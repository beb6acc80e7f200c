// The facts about the host that a kernel's proofs would wait for.
#pragma once

#include "checker/settings.h"
#include "ir/question.h"

namespace cldrift::checker {

// As annotations. Nothing searches, so some may be of no use, since the kernel differs anyway.
std::vector<std::string> conditions_of(const fp_models::Model& model, const ir::Question& question);

}  // namespace cldrift::checker
