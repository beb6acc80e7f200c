// The errors that real devices show, where OpenCL sets no bound.
#pragma once

#include <algorithm>

#include "fp_models/builtins.h"

namespace cldrift::fp_models {

inline constexpr Real unmeasured_ulps = 2;

// The largest on Intel's CPU runtime 2026.2, which is the least accurate device that was probed, rounded
// down.
inline Real measured_ulps(const Builtin& builtin) {
  static constexpr std::array<std::pair<std::string_view, Real>, 5> errors{{{"native_recip", 3800},
                                                                            {"native_divide", 3700},
                                                                            {"native_rsqrt", 2500},
                                                                            {"native_exp", 1700},
                                                                            {"native_log", 1300}}};
  const auto* found = std::ranges::find(errors, builtin.name, [](const auto& row) { return row.first; });
  return found != errors.end() ? found->second : unmeasured_ulps;
}

}  // namespace cldrift::fp_models
