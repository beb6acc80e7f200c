// Widens the report on a kernel's usual build to the builds of all other devices.
#pragma once

#include "driver/kernel_task.h"

namespace cldrift::driver {

// Those that the task's freedoms permit, with the kernel's math options.
std::vector<frontend::OtherBuild> other_builds_of(const ir::Kernel& kernel, const KernelTask& task);

// Checks each, and compares it with the usual one. `report` is of that one.
void add_other_builds(const ir::Kernel& kernel, const KernelTask& task, report::Kernel& report);

// Whether a run of its witness is of another build. Such a finding is complete, and no edit is sought for it.
bool is_of_other_build(const report::Finding& finding);

}  // namespace cldrift::driver
