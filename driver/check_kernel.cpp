#include "driver/check_kernel.h"

#include <chrono>

#include "checker/concrete/predict.h"
#include "checker/diagnose/traits.h"
#include "driver/fix/search.h"
#include "driver/inputs/profiles.h"
#include "driver/what_if/hint.h"
#include "ir/texel.h"
#include "report/values.h"

namespace cldrift::driver {

report::Kernel examine(const UnitKernel& of, MeaningGuard& guard) {
  const ir::Kernel& kernel = of.kernel;
  const KernelTask& task = of.task;
  report::Kernel report = check(kernel, task);
  if (!task.has_launch() && task.feeders.empty() && task.platforms.empty())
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
  fp_models::Overrides overrides = task.overrides;
  if (!report.findings.empty()) overrides.formats = checker::formats_of(report.findings[0].witness.args);
  const fp_models::Model model = fp_models::mark(kernel, overrides);
  checker::add_traits(model, report);
  report.ranges = ir::Question(kernel, task.request).ranges_in_force();
  if (!report.findings.empty())
    checker::note_disagreements(model, task.platforms.empty() ? shipped_profiles() : task.platforms, report);
  if (task.asks_what_if) report.what_if = what_if(kernel, task, report);
  for (report::Finding& finding : report.findings)
    for (report::Argument& argument : finding.witness.args)
      for (const ir::Object& object : model.kernel.objects)
        if (object.is_argument() && object.name == argument.name)
          report::name_type(argument, ir::stored_layout(object));
  return report;
}

}  // namespace cldrift::driver
