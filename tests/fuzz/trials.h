// Random launches on random platforms, held against the claims at every operation.
#pragma once

#include "tests/fuzz/claims.h"

namespace cldrift::fuzz {

// A launch within the assumptions of the proofs, and what `ieee` leaves in each result.
struct Example {
  ir::Launch launch;
  std::map<std::string, std::vector<std::uint8_t>> results;
};

struct Trials {
  unsigned pairs = 0;  // of runs that were compared
  std::vector<Example> examples;
  std::map<ValueId, Difference> differences;
};

// Every buffer has 64 elements, and a launch at most 64 work-items. Throws Fault.
Trials refute_by_trials(const Claims& claims, std::uint64_t seed);

}  // namespace cldrift::fuzz
