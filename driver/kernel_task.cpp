#include "driver/kernel_task.h"

#include <algorithm>

#include "driver/inputs/device_builds.h"
#include "driver/inputs/joined_report.h"
#include "driver/inputs/launch_files.h"
#include "driver/inputs/macro_variants.h"
#include "driver/inputs/pipelines.h"
#include "ir/texel.h"
#include "report/conditional.h"
#include "report/values.h"

namespace cldrift::driver {
namespace {

bool calls_stated_function(const ir::Kernel& kernel, const KernelTask& task) {
  const fp_models::Latitude latitude(kernel, task.overrides);
  return std::ranges::any_of(kernel.ops, [&](const ir::Op& op) {
    return op.code == ir::Opcode::call &&
           std::ranges::count(latitude.accuracies, op.name, &ir::AccuracyRequest::function) != 0;
  });
}

}  // namespace

frontend::BuildOptions options_of(const KernelTask& task) {
  frontend::BuildOptions options = frontend::parse_build_options(task.build_options);
  options.edited_headers = task.edited_headers;
  options.doubles = task.doubles;
  return options;
}

std::shared_ptr<frontend::Translation> translate(const KernelTask& task,
                                                 std::optional<ir::MathOptions> math) {
  frontend::BuildOptions options = options_of(task);
  options.math = math.value_or(options.math);
  if (task.translation && task.translation->is_of(task.source, options)) return task.translation;
  auto translation = std::make_shared<frontend::Translation>(task.source, options);
  if (task.other_builds) task.other_builds->add(task.source.path, translation->lookups);
  return translation;
}

std::optional<ir::Kernel> compile(const KernelTask& task) {
  const std::shared_ptr<frontend::Translation> translation = translate(task);
  const std::optional<std::size_t> index = translation->index_of(task.kernel);
  if (!index) return std::nullopt;
  auto lowered = translation->lower(*index);
  auto* kernel = std::get_if<ir::Kernel>(&lowered);
  if (kernel == nullptr) return std::nullopt;
  kernel->options = options_of(task).math;
  return std::move(*kernel);
}

fp_models::Model model_of(const ir::Kernel& kernel, const KernelTask& task) {
  fp_models::Model model = fp_models::mark(kernel, task.overrides);
  if (!task.platforms.empty()) confine(model, task.platforms[0], task.platforms[1]);
  return model;
}

report::Kernel check(const ir::Kernel& kernel, const KernelTask& task) {
  report::Kernel report = check_build(kernel, task);
  add_other_builds(kernel, task, report);
  return report;
}

report::Kernel check_build(const ir::Kernel& kernel, const KernelTask& task) {
  report::Kernel report;
  if (task.has_launch())
    report = check_given(kernel, task);
  else if (!task.feeders.empty())
    report = check_pipeline(kernel, task);
  else
    report = checker::check(model_of(kernel, task), ir::Question(kernel, task.request), task.settings,
                            variation_of(kernel, task));
  if (const std::optional<std::string> why = unmodelled_input(task))
    withhold_proofs(report, Withheld::both, {report.place, report::Reason::unsupported, *why});
  if (report.assumes.empty()) return report;
  if (!task.platforms.empty()) report.assumes.emplace_back("as-profiled");
  if (calls_stated_function(kernel, task)) report.assumes.emplace_back("stated-accuracy");
  if (!task.has_observed_ranges || task.has_launch()) return report;
  report.assumes.emplace_back("observed-ranges");
  if (control_if_stated(report) == report::Control::stable ||
      results_if_stated(report) < report::Results::differ)
    report.hints.emplace_back(
        "proved only for the values and sizes that a capture saw; another run may have others");
  return report;
}

void name_types(const ir::Kernel& kernel, report::Finding& finding) {
  for (report::Argument& argument : finding.witness.args)
    for (const ir::Object& object : kernel.objects)
      if (object.is_argument() && object.name == argument.name)
        report::name_type(argument, ir::stored_layout(object));
}

}  // namespace cldrift::driver
