// Tells kernels in other languages than OpenCL C by their text, so that they can be named.
#pragma once

#include <optional>
#include <string>

#include "ir/kernel.h"

namespace cldrift::frontend::embedded {

// As in "this file has CUDA code", of a file that has CUDA, HIP or SYCL and no word of OpenCL C's own.
std::optional<std::string> other_language_in(const ir::SourceFile& file);

}  // namespace cldrift::frontend::embedded
