// Compares the kernels of a file, as written, before and after an edit.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "ir/kernel.h"

namespace cldrift::fuzz {

// Counts the random launches that were `compared`, those whose results have `moved` at all, and those in
// which they are `far` apart or end otherwise.
void compare_edited(const ir::Kernel& before, const ir::Kernel& after, nlohmann::json& reply);

}  // namespace cldrift::fuzz
