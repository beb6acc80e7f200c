// Decides, for one kernel, whether two platforms can disagree.
#pragma once

#include "checker/contradiction.h"
#include "checker/settings.h"
#include "ir/question.h"
#include "report/report.h"

namespace cldrift::checker {

// Throws Contradiction.
report::Kernel check(const fp_models::Model& model, const ir::Question& question, const Settings& settings,
                     const Variation& variation = {});

}  // namespace cldrift::checker
