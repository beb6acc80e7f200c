// Writes a kernel out as OpenCL C that computes what one platform would, on any device.
#pragma once

#include <span>
#include <stdexcept>

#include "fp_models/platform.h"

namespace cldrift::devices {

// Its message completes "it has ...".
struct Unwritable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct StandIn {
  std::string text;
  std::vector<std::string> sections;  // of cldrift_math.h

  bool operator==(const StandIn&) const = default;
};

// The kernel "stand_in_for_NAME", which takes the same arguments. `types` are those of the parameters as the
// driver names them. With `is_volatile`, no access to shared memory may be left out or moved. Throws
// Unwritable.
StandIn stand_in_for(const fp_models::Model& model, const fp_models::Platform& platform,
                     const std::vector<std::string>& types, bool is_volatile);
// With all that they need.
std::string source_of(std::span<const StandIn> stand_ins);

// Whether a stand-in knows this inexact operation's result to less than an ulp, and so may move it by one
// more.
bool is_known_closely(const ir::Op& op);

}  // namespace cldrift::devices
