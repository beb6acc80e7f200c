// OpenCL C to transition systems.
#pragma once

#include <string>
#include <vector>

#include "frontend/options.h"
#include "ir/kernel.h"

namespace cldrift::frontend {

struct Error {
  std::string message;
  std::string file;
  unsigned line = 0;
  unsigned column = 0;
  std::string rendered;  // as Clang prints it, with its notes
};

// An error of cldrift's own, in the same form. A line of zero is the whole file.
Error error_at(const std::string& file, unsigned line, const std::string& message);

struct Program {
  std::vector<ir::Kernel> kernels;  // in the order of the source
  std::vector<Error> errors;
};

// Lowers every kernel of the file. A kernel that cannot be lowered costs an error, and not the others.
Program compile(const ir::SourceFile& source, const BuildOptions& options);

}  // namespace cldrift::frontend
