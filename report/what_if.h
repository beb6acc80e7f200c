// What each relaxing build option would change, in words.
#pragma once

#include "report/report.h"

namespace cldrift::report {

// "adds 1 warning, removes 1 guard"
std::string summary_of(const WhatIf& entry, const Kernel& kernel);
// Each new warning, lost guard and wider gap.
std::vector<Note> details_of(const WhatIf& entry, const Kernel& kernel);

// Empty if no kernel was asked.
std::string what_if_table(const Report& report);

}  // namespace cldrift::report
