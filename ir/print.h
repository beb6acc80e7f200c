// The transition system as text.
#pragma once

#include <functional>
#include <string>

#include "ir/kernel.h"

namespace cldrift::ir {

// `remark` adds to the comment after each operation.
std::string print(const Kernel& kernel, const std::function<std::string(ValueId)>& remark);

}  // namespace cldrift::ir
