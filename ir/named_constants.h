// OpenCL C's macros for limits and mathematical constants, which a user may write in place of a number.
#pragma once

#include <optional>
#include <string_view>

#include "ir/number.h"

namespace cldrift::ir {

std::optional<Real> constant_named(std::string_view name);

}  // namespace cldrift::ir
