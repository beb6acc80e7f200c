// Runs the stages, file by file.
#pragma once

#include <functional>

#include "driver/settings.h"

namespace cldrift::driver {

struct Job {
  Words paths;
  Words kernels;  // all, if empty
  Words build_options;
  Statements statements;  // of the command line
};

// A file that cannot be checked has errors in the report. A wrong job throws ir::InputError.
report::Report check(const Job& job);

// Compiles in this process, and visits each kernel that the job asks for. Throws ir::InputError, also when a
// file does not compile.
void for_each_kernel(const Job& job, const std::function<void(const ir::Kernel&, const Task&)>& visit);

}  // namespace cldrift::driver
