// Random launches that meet all that is stated of a kernel.
#pragma once

#include "checker/generate/random.h"
#include "tests/fuzz/runs.h"

namespace cldrift::fuzz {

// For the kernels of kernels.py: every buffer has 64 elements, and a launch at most 64 work-items.
enum class Sizes : std::uint8_t { varied, alike };
std::vector<ir::Launch> small_launches(const Claims& claims, checker::Random& random, unsigned count,
                                       Sizes sizes);

// For any kernel: launches like a host's, of which only those are kept that end cleanly as written.
std::vector<ir::Launch> lifelike_launches(const Claims& claims, checker::Random& random, unsigned count,
                                          std::uint64_t steps = max_steps);

}  // namespace cldrift::fuzz
