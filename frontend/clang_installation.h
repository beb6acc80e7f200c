// The Clang that is linked into this program.
#pragma once

#include <string>

namespace cldrift::frontend {

// "19.1.7"
std::string clang_version();
// The folder of its own headers, which declare OpenCL's types and macros.
std::string clang_headers();

}  // namespace cldrift::frontend
