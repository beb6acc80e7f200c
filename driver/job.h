// What one run is asked to do.
#pragma once

#include <algorithm>
#include <functional>

#include "driver/project/options.h"

namespace cldrift::driver {

struct Progress {
  std::size_t files_done = 0;
  std::size_t files = 0;
  std::size_t kernels_done = 0;
  std::size_t kernels_cached = 0;
  std::string current;  // the file that has been worked on for longest, with its kernel
  std::map<std::string, checker::EngineRun> by_engine;  // the totals, without what the cache had
};

struct Job {
  Words paths;  // files and folders; "-" is standard input
  std::string stdin_path = "<stdin>";
  Words kernels;  // all, if empty
  Words build_options;
  Statements statements;     // of the command line
  std::string build_folder;  // that holds compile_commands.json
  std::optional<report::Shard> shard;
  bool has_gate = true;
  bool only_compiles = false;

  unsigned workers = 1;
  unsigned seconds = 0;       // for one kernel. Zero leaves it to the effort
  unsigned megabytes = 4096;  // for one worker
  std::string cache_folder;   // no cache, if empty
  std::function<void(const Progress&)> progress = [](const Progress&) {};
  // Workers call it, with the kernel's file and name.
  std::function<void(const std::string&, const checker::EngineRun&)> log = [](const std::string&,
                                                                              const checker::EngineRun&) {};
  std::function<void(const std::string&)> warn = [](const std::string&) {};  // of what changes no result
};

}  // namespace cldrift::driver
