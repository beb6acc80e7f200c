// The builds that `--vary` compares.
#pragma once

#include "driver/kernel_task.h"

namespace cldrift::driver {

// A word NAME=FIRST starts each list of values. Throws ir::InputError.
std::vector<Varied> parse_varied(const Words& words);
// Gives all that varies its value of this index.
void take_values(KernelTask& task, std::size_t index);

// Throws ir::InputError if the kernel does not compile with one of the values, or takes other arguments then.
checker::Variation variation_of(const ir::Kernel& kernel, const KernelTask& task);

}  // namespace cldrift::driver
