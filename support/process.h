// Runs another program to its end.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace cldrift::support {

struct Command {
  std::vector<std::string> words;  // the first is a path, or is looked up on PATH
  std::string input;
  unsigned seconds = 0;  // limits; zero is none
  unsigned megabytes = 0;
};

struct Finished {
  int status = 0;  // negative if it did not exit by itself, and then `failure` says why
  std::string out;
  std::string err;
  std::string failure;
};

// Gives nothing if there is no such program. Throws std::runtime_error if no temporary file can be written.
std::optional<Finished> run(const Command& command);

}  // namespace cldrift::support
