// Profiles as files, and the ones that are built in.
#pragma once

#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "fp_models/profile.h"

namespace cldrift::driver {

// Those of profiles/, which were all measured.
const std::vector<fp_models::Profile>& shipped_profiles();
// `ieee`, a shipped profile, or a file. Throws ir::InputError.
fp_models::Profile profile_named(const std::string& name);
std::string to_json(const fp_models::Profile& profile);
// As profiles and results describe it. Throws what nlohmann::json does.
fp_models::Device device_from(const nlohmann::json& json);

}  // namespace cldrift::driver
