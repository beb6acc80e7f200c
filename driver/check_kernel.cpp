#include "driver/check_kernel.h"

#include <algorithm>

#include "checker/concrete/predict.h"
#include "driver/fix/search.h"
#include "driver/inputs/profiles.h"
#include "driver/what_if/hint.h"
#include "report/values.h"

namespace cldrift::driver {
namespace {

// A fix is checked on its kernel alone, which says nothing of a finding that an earlier stage causes.
void attach_own_fixes(const ir::Kernel& kernel, const KernelTask& task, report::Kernel& report) {
  const auto is_chained = [](const report::Finding& finding) { return !finding.witness.stages.empty(); };
  if (std::ranges::none_of(report.findings, is_chained)) return attach_fixes(kernel, task, report);
  report::Kernel own = report;
  std::erase_if(own.findings, is_chained);
  attach_fixes(kernel, task, own);
  auto fixed = own.findings.begin();
  for (report::Finding& finding : report.findings)
    if (!is_chained(finding)) finding = std::move(*fixed++);
}

}  // namespace

report::Kernel examine(const ir::Kernel& kernel, const KernelTask& task) {
  report::Kernel report = check(kernel, task);
  if (!task.has_launch() && task.feeders.empty() && task.platforms.empty())
    if (const std::optional<std::string> hint = overturning_option(kernel, task, report))
      report.hints.push_back(*hint);
  if (task.wants_fixes && !task.has_launch()) attach_own_fixes(kernel, task, report);
  if (!report.findings.empty())
    checker::note_disagreements(fp_models::mark(kernel, task.overrides),
                                task.platforms.empty() ? shipped_profiles() : task.platforms, report);
  if (task.asks_what_if) report.what_if = what_if(kernel, task, report);
  for (report::Finding& finding : report.findings)
    for (report::Argument& argument : finding.witness.args)
      for (const ir::Object& object : kernel.objects)
        if (object.is_argument() && object.name == argument.name) report::name_type(argument, object.layout);
  return report;
}

}  // namespace cldrift::driver
