// From `--input` and `--observed` to one launch, and the report on it.
#pragma once

#include "driver/kernel_task.h"

namespace cldrift::driver {

// These throw ir::InputError.
report::Kernel check_given(const ir::Kernel& kernel, const KernelTask& task);
// Only what became of the observed results.
report::Observation explain_given(const ir::Kernel& kernel, const KernelTask& task);

}  // namespace cldrift::driver
