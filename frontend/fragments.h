// Tells, from its text alone, whether a file that does not compile could hold a kernel.
#pragma once

#include <string>

namespace cldrift::frontend {

// Whether some name outside comments and strings holds "kernel", in any case.
bool mentions_kernels(const std::string& text);

// Whether its brackets match, and every function and every call of a macro outside functions is shown to
// define no kernel, whatever the names stand for that the file does not define.
bool defines_no_kernel(const std::string& text);

}  // namespace cldrift::frontend
