// Joins the reports of shards.
#pragma once

#include "driver/kernel_task.h"

namespace cldrift::driver {

// Gives the report that the whole run would have. Throws ir::InputError unless the files are all the parts of
// one run, in any order.
report::Report merge(const Words& paths);

// Throws ir::InputError, which names the file.
report::Report read_report(const std::string& path);

}  // namespace cldrift::driver
