// Profiles as files, and the ones that are built in.
#pragma once

#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "fp_models/profile.h"

namespace cldrift::driver {

// A result other than the one that OpenCL prescribes.
struct Departure {
  std::string gives;
  std::string prescribed;
};
using Departures = std::map<std::string, Departure>;  // by the call

// A profile, and the faults of its driver. Those are no freedoms, so no engine sees them.
struct ProfileFile {
  fp_models::Profile profile;
  std::map<std::string, Departures> departures;  // only for the types that were tested
};

// Those of profiles/, which were all measured.
const std::vector<ProfileFile>& shipped_profile_files();
const std::vector<fp_models::Profile>& shipped_profiles();
// `ieee`, a shipped profile, or a file. Throws ir::InputError.
ProfileFile profile_named(const std::string& name);
std::string to_json(const ProfileFile& file);
// As profiles and results describe it. Throws what nlohmann::json does.
fp_models::Device device_from(const nlohmann::json& json);

}  // namespace cldrift::driver
