// Profiles as files, and the ones that are built in.
#pragma once

#include <vector>

#include "fp_models/profile.h"

namespace llvm::json {
class Value;
class Path;
}  // namespace llvm::json

namespace cldrift::fp_models {
// NOLINTNEXTLINE(readability-identifier-naming): LLVM finds it by this name
bool fromJSON(const llvm::json::Value& json, Device& device, llvm::json::Path path);
}  // namespace cldrift::fp_models

namespace cldrift::driver {

// Those of profiles/, which were all measured.
const std::vector<fp_models::Profile>& shipped_profiles();
// `ieee`, a shipped profile, or a file. Throws ir::InputError.
fp_models::Profile profile_named(const std::string& name);
std::string to_json(const fp_models::Profile& profile);

}  // namespace cldrift::driver
