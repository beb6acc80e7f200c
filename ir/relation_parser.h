// Reads relations between sums of products, such as `slice >= pitch * (height + 2)`.
#pragma once

#include "ir/request.h"

namespace cldrift::ir {

// Throws InputError.
LaunchRelationRequest parse_launch_relation(std::string_view text);

}  // namespace cldrift::ir
