// A starting cldrift.toml for a folder.
#pragma once

#include "driver/job.h"

namespace cldrift::driver {

struct Start {
  std::string text;
  std::size_t open_files = 0;  // those that cannot be checked with it yet
};

// Compiles the files in the job's one folder, with the headers, files and options that it finds there. Lists
// what is still missing.
Start starting_config(Job job);

}  // namespace cldrift::driver
