// What several tests need: scratch folders, child processes, and kernels from strings.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "fp_models/model.h"

namespace cldrift::tests {

using Words = std::vector<std::string>;

std::string read_file(const std::filesystem::path& path);

// A new folder that goes away with its contents.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  // Gives the file's path.
  std::string write(const std::string& name, const std::string& text) const;
  std::filesystem::path path;
};

struct Finished {
  int status = 0;
  std::string out;
  std::string err;
};
Finished run_program(const Words& command);
Finished run_cldrift(Words arguments);

// Splits as a shell would.
Words split_words(const std::string& text);
// What follows "// NAME: " on every line that starts so, joined by spaces.
std::string directive(const std::string& text, const std::string& name);

// The first kernel of a source, with its choices marked. Throws if it does not compile.
fp_models::Model model_of(const std::string& source, const Words& build_options = {},
                          const fp_models::Overrides& overrides = {});

}  // namespace cldrift::tests
