#include "driver/kernel_task.h"

#include <algorithm>

#include "driver/inputs/launch_files.h"
#include "driver/inputs/macro_variants.h"
#include "driver/inputs/pipelines.h"
#include "report/conditional.h"

namespace cldrift::driver {

frontend::BuildOptions options_of(const KernelTask& task) {
  frontend::BuildOptions options = frontend::parse_build_options(task.build_options);
  options.edited_headers = task.edited_headers;
  options.doubles = task.doubles;
  return options;
}

std::optional<ir::Kernel> compile(const KernelTask& task) {
  frontend::Translation translation(task.source, options_of(task));
  if (task.other_builds) task.other_builds->add(task.source.path, translation.lookups);
  const auto found = std::ranges::find(translation.kernels, task.kernel, &frontend::KernelOutline::name);
  if (found == translation.kernels.end()) return std::nullopt;
  auto lowered = translation.lower(found - translation.kernels.begin());
  if (auto* kernel = std::get_if<ir::Kernel>(&lowered)) return std::move(*kernel);
  return std::nullopt;
}

fp_models::Model model_of(const ir::Kernel& kernel, const KernelTask& task) {
  fp_models::Model model = fp_models::mark(kernel, task.overrides);
  if (!task.platforms.empty()) confine(model, task.platforms[0], task.platforms[1]);
  return model;
}

report::Kernel check(const ir::Kernel& kernel, const KernelTask& task) {
  report::Kernel report;
  if (task.has_launch())
    report = check_given(kernel, task);
  else if (!task.feeders.empty())
    report = check_pipeline(kernel, task);
  else
    report = checker::check(model_of(kernel, task), ir::Question(kernel, task.request), task.settings,
                            variation_of(kernel, task));
  if (report.assumes.empty()) return report;
  if (!task.platforms.empty()) report.assumes.emplace_back("as-profiled");
  if (!task.has_observed_ranges || task.has_launch()) return report;
  report.assumes.emplace_back("observed-ranges");
  if (control_if_stated(report) == report::Control::stable ||
      results_if_stated(report) < report::Results::differ)
    report.hints.emplace_back(
        "proved only for the values and sizes that a capture saw; another run may have others");
  return report;
}

}  // namespace cldrift::driver
