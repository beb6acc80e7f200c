#include "driver/examine.h"

#include "driver/fixes.h"
#include "driver/what_if.h"
#include "report/values.h"

namespace cldrift::driver {

report::Kernel examine(const ir::Kernel& kernel, const Task& task) {
  report::Kernel report = check(kernel, task);
  if (const std::optional<std::string> hint = overturning_option(kernel, task, report))
    report.hints.push_back(*hint);
  if (task.wants_fixes) attach_fixes(kernel, task, report);
  if (task.asks_what_if) report.what_if = what_if(kernel, task, report);
  for (report::Finding& finding : report.findings)
    for (report::Argument& argument : finding.witness.args)
      for (const ir::Object& object : kernel.objects)
        if (object.is_argument() && object.name == argument.name) report::name_type(argument, object.layout);
  return report;
}

}  // namespace cldrift::driver
