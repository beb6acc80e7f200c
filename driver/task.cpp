#include "driver/task.h"

namespace cldrift::driver {

frontend::BuildOptions options_of(const Task& task) {
  frontend::BuildOptions options = frontend::parse_build_options(task.build_options);
  options.edited_headers = task.edited_headers;
  return options;
}

std::optional<ir::Kernel> compile(const Task& task) {
  for (ir::Kernel& kernel : frontend::compile(task.source, options_of(task)).kernels)
    if (kernel.name == task.kernel) return std::move(kernel);
  return std::nullopt;
}

report::Kernel check(const ir::Kernel& kernel, const Task& task) {
  const ir::Question question(kernel, task.request);
  return checker::check(fp_models::mark(kernel, task.overrides), question, task.settings);
}

}  // namespace cldrift::driver
