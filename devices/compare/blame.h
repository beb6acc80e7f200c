// Finds the kernels that have to be pinned for a gap to go.
#pragma once

#include "devices/compare/measure.h"
#include "devices/compare/rewrites.h"

namespace cldrift::devices {

// Runs the program with these kernels as written. Gives nothing once no more runs may be made.
using Trial = std::function<std::optional<Measured>(const KernelKeys& pinned)>;

struct Blame {
  enum class Standing : std::uint8_t {
    exact,           // pinning them is enough, and none can be left out
    enough,          // some may be spared
    at_least,        // each starts a difference, and others may too
    beyond_pinning,  // the runs differ even so
  };

  std::vector<Records::KernelKey> kernels;
  Standing standing = Standing::at_least;
};

// For no gap at all. A kernel that starts a difference has to be pinned, whatever the others do.
Blame blame_for_any_gap(const std::vector<Records::KernelKey>& starters, const Trial& trial);
// For a gap within the tolerance. `suspects` are in the order in which they should be tried.
Blame blame_for_wide_gap(const std::vector<Records::KernelKey>& suspects, const Trial& trial);

std::string meaning_of(const Blame& blame, bool has_tolerance);

}  // namespace cldrift::devices
