// Holds the proofs about races and barriers against launches with small sizes of every kind.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "tests/fuzz/claims.h"

namespace cldrift::fuzz {

// Says what was proved, and whether a launch raced. Throws Fault.
void refute_indices(const Claims& claims, std::uint64_t seed, nlohmann::json& reply);

}  // namespace cldrift::fuzz
