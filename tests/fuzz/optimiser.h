// A compiler that knows nothing of the model: LLVM's -O2, after which products are fused as on a GPU.
#pragma once

#include <map>
#include <string>

#include "frontend/options.h"

namespace cldrift::fuzz {

// The kernels of the file by name, each to be run as written. One that the frontend cannot lower once it is
// optimised is left out. A source that builds only with doubles, or only without, is built so.
std::map<std::string, ir::Kernel> optimise(const ir::SourceFile& source,
                                           const frontend::BuildOptions& options, frontend::Doubles doubles);

}  // namespace cldrift::fuzz
