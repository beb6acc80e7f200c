// Chains of kernels, as `fed-by` in cldrift.toml declares them.
#pragma once

#include "driver/job.h"

namespace cldrift::driver {

// Whether one buffer or image can be both.
bool can_feed(const ir::Object& output, const ir::Object& input);

// These throw ir::InputError.

// Each word is ARGUMENT=FILE:KERNEL.RESULT.
void state_feeders(KernelTask& task, const Words& words);
// Gives each feeder its source and its own settings, and so on up the chain. A loop is followed once round.
void resolve_feeders(KernelTask& task, const Job& job);
report::Kernel check_pipeline(const ir::Kernel& kernel, const KernelTask& task);

}  // namespace cldrift::driver
