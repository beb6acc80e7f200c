// Checks a kernel on one launch that the user gives, and explains what a device made of it.
#pragma once

#include "checker/check.h"
#include "checker/concrete/launch_runner.h"
#include "fp_models/profile.h"

namespace cldrift::checker {

// In both, the model has to count flushing among its choices: a real input may hold subnormals.

// The verdicts and findings hold for this launch alone.
report::Kernel check_launch(const fp_models::Model& model, const ir::Question& question,
                            const Settings& settings, const ir::Launch& launch);

// An image may keep only its first few channels. The others count as equal.
struct Observed {
  Contents contents;
  std::map<ir::ObjectId, unsigned> channels;
};
// The profiles are tried first.
report::Observation explain(const fp_models::Model& model, const ir::Launch& launch, const Observed& observed,
                            const std::vector<fp_models::Profile>& profiles);

}  // namespace cldrift::checker
