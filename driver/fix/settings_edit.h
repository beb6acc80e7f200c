// Adds a fix's build options to a cldrift.toml, and leaves the rest of its text as it is.
#pragma once

#include "driver/fix/write_back.h"

namespace cldrift::driver {

// Adds a section for the task's file to its cldrift.toml, or to a new one beside it. Throws ir::InputError
// unless the result opens.
void add_option_change(const KernelTask& task, const report::Fix& fix, std::vector<Change>& changes);

// Matches this one file or folder, in that cldrift.toml.
std::string glob_for(const std::string& path, const std::string& config);

}  // namespace cldrift::driver
