#include "driver/examine.h"

#include "driver/what_if.h"

namespace cldrift::driver {

report::Kernel examine(const ir::Kernel& kernel, const Task& task) {
  report::Kernel report = check(kernel, task);
  if (const std::optional<std::string> hint = overturning_option(kernel, task, report))
    report.hints.push_back(*hint);
  return report;
}

}  // namespace cldrift::driver
