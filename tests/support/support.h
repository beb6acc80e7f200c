// What several tests need: scratch folders, child processes, and kernels from strings.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "fp_models/model.h"
#include "support/files.h"
#include "support/paths.h"
#include "support/process.h"

namespace cldrift::tests {

using Words = std::vector<std::string>;

using support::Finished;
using support::read_file;
using support::split_words;

struct Scratch : support::TemporaryFolder {
  // Gives the file's path.
  std::string write(const std::string& name, const std::string& text) const;
};

Finished run_program(const Words& command);
Finished run_cldrift(Words arguments);

// What follows "// NAME: " on every line that starts so, joined by spaces.
std::string directive(const std::string& text, const std::string& name);

// The first kernel of a source, with its choices marked. Throws if it does not compile.
fp_models::Model model_of(const std::string& source, const Words& build_options = {},
                          const fp_models::Overrides& overrides = {});

}  // namespace cldrift::tests
