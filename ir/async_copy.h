// The names that the loads and stores of an asynchronous copy bear. The barrier that stands for a wait is
// `internal`, and has the number of its events as its `bits`.
#pragma once

#include <string_view>

namespace cldrift::ir {

inline constexpr std::string_view starts_event = "copy";
inline constexpr std::string_view joins_event = "chained copy";

}  // namespace cldrift::ir
