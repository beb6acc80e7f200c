// The platforms that a search tries against `ieee`.
#pragma once

#include "checker/generate/random.h"
#include "fp_models/platform.h"

namespace cldrift::checker {

using fp_models::Platform;

// The most lifelike come first: contraction alone, then every sane alternative in turn, then the far ones.
std::vector<Platform> typical_platforms(const fp_models::Model& model);
Platform random_platform(const fp_models::Model& model, Random& random);
// Each departs in one choice of the schedule. No other platform here does, so the two kinds of cause stay
// apart.
std::vector<Platform> other_schedules(const fp_models::Model& model);
// It flushes every subnormal, and does nothing else.
Platform flushing_platform(const fp_models::Model& model);

bool is_sane(const fp_models::Model& model, const Platform& platform);

}  // namespace cldrift::checker
