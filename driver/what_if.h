// What a build option that is off would do to a verdict.
#pragma once

#include "driver/driver.h"

namespace cldrift::driver {

// One line, if the mildest option that would overturn a proof can be shown to. The line rests on a witness.
std::optional<std::string> overturning_option(const ir::Kernel& kernel, const Job& job,
                                              const report::Kernel& as_built);

}  // namespace cldrift::driver
