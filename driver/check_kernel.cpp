#include "driver/check_kernel.h"

#include <chrono>

#include "checker/concrete/launch_runner.h"
#include "checker/concrete/predict.h"
#include "checker/diagnose/traits.h"
#include "driver/fix/search.h"
#include "driver/inputs/device_builds.h"
#include "driver/inputs/profiles.h"
#include "driver/what_if/hint.h"

namespace cldrift::driver {
namespace {

// The findings of other builds stand aside meanwhile.
void describe_usual_build(const ir::Kernel& kernel, const KernelTask& task, report::Kernel& report) {
  std::vector<report::Finding> all = std::exchange(report.findings, {});
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (is_of_other_build(all[i])) continue;
    places.push_back(i);
    report.findings.push_back(std::move(all[i]));
  }
  fp_models::Overrides overrides = task.overrides;
  if (!report.findings.empty()) overrides.formats = checker::formats_of(report.findings[0].witness.args);
  const fp_models::Model model = fp_models::mark(kernel, overrides);
  for (report::Finding& finding : report.findings) name_types(model.kernel, finding);
  checker::add_traits(model, report);
  if (!report.findings.empty())
    checker::note_disagreements(model, task.platforms.empty() ? shipped_profiles() : task.platforms, report);
  for (std::size_t i = 0; i < places.size(); ++i) all[places[i]] = std::move(report.findings[i]);
  report.findings = std::move(all);
}

}  // namespace

report::Kernel examine(const UnitKernel& of, MeaningGuard& guard) {
  const ir::Kernel& kernel = of.kernel;
  const KernelTask& task = of.task;
  report::Kernel report = check(kernel, task);
  if (!task.has_launch() && task.feeders.empty() && task.platforms.empty() &&
      task.settings.effort != checker::Effort::quick)
    if (const std::optional<std::string> hint = overturning_option(kernel, task, report))
      report.hints.push_back(*hint);
  if (task.wants_fixes && !task.has_launch()) {
    const auto start = std::chrono::steady_clock::now();
    attach_fixes(of, guard, report);
    if (task.settings.observer)
      task.settings.observer(
          {.engine = "fixes",
           .task = "edits and their checks",
           .seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()});
  }
  describe_usual_build(kernel, task, report);
  report.ranges = ir::Question(kernel, task.request).ranges_in_force();
  if (task.asks_what_if) report.what_if = what_if(kernel, task, report);
  return report;
}

}  // namespace cldrift::driver
