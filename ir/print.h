// The transition system as text.
#pragma once

#include <functional>
#include <string>

#include "ir/kernel.h"

namespace cldrift::ir {

// `remark` adds to the comment after each operation.
std::string print(const Kernel& kernel, const std::function<std::string(ValueId)>& remark);

// "line 9 of blur.h", since a helper may stand in another file than the message.
std::string line_name(std::string_view path, unsigned line);
std::string line_name(const Kernel& kernel, ValueId op);

}  // namespace cldrift::ir
