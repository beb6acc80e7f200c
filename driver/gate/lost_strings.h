// A string that cannot be checked is only skipped. These keep a kernel that a baseline lists from going so.
#pragma once

#include "driver/exec/scheduler.h"
#include "driver/gate/baseline.h"

namespace cldrift::driver {

// Adds an error if a string is not checked, and the gate asks for a verdict on a kernel in it.
void refuse_required_string(const Project& project, const Unit& unit, Checked& checked);

// Gives a skipped string an error if it holds such a kernel.
void refuse_skipped_string(const Project& project, const std::string& path, const Baseline& baseline,
                           const Unit& unit, Checked& checked);

// Throws ir::InputError if a host still has such a kernel in a string, but none that is known as a program.
void refuse_unknown_strings(const Project& project, const std::string& path, const Baseline& baseline);

}  // namespace cldrift::driver
