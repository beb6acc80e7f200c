// What `fix --until identical` says of a kernel in the end.
#pragma once

#include "driver/fix/validate.h"

namespace cldrift::driver {

// `after` is the report of the kernel as edited by `plan`. The notes are at places in the unedited files. A
// kernel that is not identical always gets a cause.
std::vector<report::Note> verdict_of(FixValidator& validator, const report::Kernel& before,
                                     const report::Kernel& after, const repair::Plan& plan);

}  // namespace cldrift::driver
