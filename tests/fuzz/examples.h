// A launch for a real device, with what `ieee` leaves in its results and the gaps that are proved for them.
#pragma once

#include <nlohmann/json.hpp>

#include "tests/fuzz/claims.h"

namespace cldrift::fuzz {

// One element, as Python's `struct` reads it.
std::string format_of(const ir::Layout& layout);
// Whether a run has left a result undefined. Padding does not count.
bool leaves_undefined(executor::Memory& memory);

// The launch has to end cleanly. Its arguments and sizes are in the form of a stage of a bundle. Gives
// nothing if an uninitialised value reaches a result.
std::optional<nlohmann::json> example_of(const Claims& claims, const ir::Launch& launch);

// For each result with a finite gap: that gap, and one element in the notation of Python's `struct`.
nlohmann::json limits_of(const Claims& claims);

}  // namespace cldrift::fuzz
