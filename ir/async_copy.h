// The loads and stores of an asynchronous copy bear this name, and its event, a small constant, as their
// `lane`. The barrier that stands for a wait is `internal`. It takes the list of events, and has their number
// as its `bits`.
#pragma once

#include <string_view>

namespace cldrift::ir {

inline constexpr std::string_view async_copy = "async copy";

}  // namespace cldrift::ir
