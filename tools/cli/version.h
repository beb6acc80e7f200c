// What `cldrift --version` prints.
#pragma once

#include <string>

namespace cldrift::cli {

// A line for cldrift, one for its Clang, and one for each solver that it would run.
std::string version_text();

}  // namespace cldrift::cli
