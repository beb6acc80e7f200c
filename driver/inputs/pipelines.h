// Chains of kernels, as `fed-by` in cldrift.toml declares them.
#pragma once

#include "driver/project/discover.h"

namespace cldrift::driver {

// Whether one buffer or image can be both.
bool can_feed(const ir::Object& output, const ir::Object& input);

// What no proof can cover, of all that is stated about the arguments of a kernel and of its feeders.
std::optional<std::string> unmodelled_input(const KernelTask& task);

// Shows each kernel from which a chain leads to this one, once, with its unit. It compiles nothing.
void for_each_feeder(const KernelTask& task, const Job& job,
                     const std::function<void(const Unit&, const KernelTask&)>& visit);

// These throw ir::InputError.

// Each word is ARGUMENT=FILE:KERNEL.RESULT.
void state_feeders(KernelTask& task, const Words& words);
// Gives each feeder its source and its own settings, and so on up the chain. A loop is followed once round.
void resolve_feeders(KernelTask& task, const Job& job);
report::Kernel check_pipeline(const ir::Kernel& kernel, const KernelTask& task);

}  // namespace cldrift::driver
