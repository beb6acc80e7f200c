// What a profile says that its device leaves after one launch.
#pragma once

#include <set>

#include "checker/concrete/launch_runner.h"
#include "fp_models/profile.h"

namespace cldrift::checker {

struct Prediction {
  fp_models::Platform platform;  // the likeliest
  executor::Ending ending = executor::Ending::cleanly;
  Contents contents;
  // What the other platforms of the profile leave in the elements that they change. Nothing, if any element
  // may change.
  std::optional<std::map<ir::Place, std::set<ir::Bits>>> unsure;

  bool is_firm() const { return unsure && unsure->empty(); }
};

// The runner is left with the run of the likeliest platform.
Prediction predict(LaunchRunner& runner, const fp_models::Profile& profile);

// Whether two firm predictions differ, and would not if the devices fused alike.
bool differ_by_contraction(LaunchRunner& runner, const Prediction& first, const Prediction& second);

// Adds a note to each finding on whose witness two of the profiles leave different results.
void note_disagreements(const fp_models::Model& model, const std::vector<fp_models::Profile>& profiles,
                        report::Kernel& kernel);

}  // namespace cldrift::checker
