// The builds that `--vary` compares.
#pragma once

#include "driver/kernel_task.h"

namespace cldrift::driver {

// Throws ir::InputError if the kernel does not compile with one of the values, or takes other arguments then.
checker::Variation variation_of(const ir::Kernel& kernel, const KernelTask& task);

}  // namespace cldrift::driver
