// Runs a program under a hard limit, from any thread, and away from the streams that clangd talks on.
#pragma once

#include <chrono>
#include <string>
#include <vector>

namespace cldrift::clangd {

struct Finished {
  int status = 0;
  std::string out;
  std::string err;
};

// Throws std::runtime_error if it cannot start, dies of a signal or runs out of time.
Finished run_child(std::vector<std::string> command, std::string_view input,
                   std::chrono::duration<double> limit);

}  // namespace cldrift::clangd
