// Reads relations between sums of products, such as `slice >= pitch * (height + 2)` and `p <= 1.2 * rho`.
#pragma once

#include <variant>

#include "ir/request.h"

namespace cldrift::ir {

// Both sides are scaled until no coefficient needs rounding. If all are whole numbers of 64 bits then, it is
// the first kind, of which binding may still make the second. Throws InputError.
std::variant<LaunchRelationRequest, ElementRelationRequest> parse_sum_relation(std::string_view text);

}  // namespace cldrift::ir
