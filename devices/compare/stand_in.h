// Writes a kernel out as OpenCL C that computes what one platform would, on any device.
#pragma once

#include <stdexcept>

#include "fp_models/platform.h"

namespace cldrift::devices {

// Its message completes "it has ...".
struct Unwritable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// What a file of stand-ins starts with.
std::string_view stand_in_prelude();

// The kernel "cldrift_NAME", which takes the same arguments. `types` are those of the parameters as the driver names
// them. With `is_volatile`, no access to shared memory may be left out or moved. Throws Unwritable.
std::string stand_in_for(const fp_models::Model& model, const fp_models::Platform& platform,
                         const std::vector<std::string>& types, bool is_volatile);

}  // namespace cldrift::devices
