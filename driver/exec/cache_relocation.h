// Moves a cached report to the lines at which its kernel stands now.
#pragma once

#include <optional>

#include "driver/kernel_task.h"

namespace cldrift::driver {

// The regions correspond one to one. Gives nothing if the report speaks of a line that it cannot place for
// sure.
std::optional<report::Report> relocate(std::string_view json, const std::vector<frontend::Region>& from,
                                       const std::vector<frontend::Region>& to);

}  // namespace cldrift::driver
