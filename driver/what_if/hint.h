// What a build option that is off would do to a kernel.
#pragma once

#include "driver/kernel_task.h"

namespace cldrift::driver {

// One line, if the mildest option that would overturn a proof can be shown to. The line rests on a witness.
std::optional<std::string> overturning_option(const ir::Kernel& kernel, const KernelTask& task,
                                              const report::Kernel& as_built);

// One entry for each relaxing option that the build neither has nor implies.
std::vector<report::WhatIf> what_if(const ir::Kernel& kernel, const KernelTask& task,
                                    const report::Kernel& as_built);

}  // namespace cldrift::driver
