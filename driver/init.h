// A starting cldrift.toml for a folder.
#pragma once

#include "driver/job.h"

namespace cldrift::driver {

// Compiles the files in the job's one folder. Gives the folders of the headers that it finds there, and lists
// what else is missing.
std::string starting_config(Job job);

}  // namespace cldrift::driver
