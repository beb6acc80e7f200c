#include "driver/task.h"

#include <algorithm>

#include "driver/vary.h"

namespace cldrift::driver {

frontend::BuildOptions options_of(const Task& task) {
  frontend::BuildOptions options = frontend::parse_build_options(task.build_options);
  options.edited_headers = task.edited_headers;
  return options;
}

std::optional<ir::Kernel> compile(const Task& task) {
  frontend::Translation translation(task.source, options_of(task));
  const auto found = std::ranges::find(translation.kernels, task.kernel, &frontend::KernelOutline::name);
  if (found == translation.kernels.end()) return std::nullopt;
  auto lowered = translation.lower(found - translation.kernels.begin());
  if (auto* kernel = std::get_if<ir::Kernel>(&lowered)) return std::move(*kernel);
  return std::nullopt;
}

report::Kernel check(const ir::Kernel& kernel, const Task& task) {
  const ir::Question question(kernel, task.request);
  return checker::check(fp_models::mark(kernel, task.overrides), question, task.settings,
                        variation_of(kernel, task));
}

}  // namespace cldrift::driver
