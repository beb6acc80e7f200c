// Runs the stages, file by file.
#pragma once

#include <string>
#include <vector>

#include "checker/checker.h"

namespace cldrift::driver {

struct Job {
  std::vector<std::string> paths;
  std::vector<std::string> build_options;
  std::vector<std::string> kernels;  // all, if empty
  ir::Request request;
  fp_models::Overrides overrides;
  checker::Settings settings;
};

// A file that cannot be checked has errors in the report. A wrong job throws ir::InputError.
report::Report check(const Job& job);

enum class Form : std::uint8_t { ir, smt };
// Throws ir::InputError, also when a file does not compile.
std::string dump(const Job& job, Form form);

}  // namespace cldrift::driver
