#include "driver/what_if/hint.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "checker/diagnose/source_names.h"
#include "ir/print.h"
#include "report/conditional.h"

namespace cldrift::driver {
namespace {

struct Option {
  std::string_view name;
  bool ir::MathOptions::* flag;
};
constexpr std::array options{Option{"-cl-mad-enable", &ir::MathOptions::mad_enable},
                             Option{"-cl-fast-relaxed-math", &ir::MathOptions::fast_relaxed_math}};

}  // namespace

std::optional<std::string> overturning_option(const ir::Kernel& kernel, const KernelTask& task,
                                              const report::Kernel& as_built) {
  const bool results_proved = results_if_stated(as_built) < report::Results::differ;
  // The option defines a macro too, and a source that tests such macros would have to be compiled again.
  if ((!results_proved && control_if_stated(as_built) != report::Control::stable) ||
      translate(task)->tests_math_options)
    return std::nullopt;
  const ir::Question question =
      ir::Question(kernel, task.request)
          .stating(as_built.conditional ? as_built.conditional->conditions : Words{});
  std::size_t choices = fp_models::mark(kernel, task.overrides).choices.size();
  for (const Option& option : options) {
    ir::Kernel relaxed = kernel;
    relaxed.options.*option.flag = true;
    const fp_models::Model model = fp_models::mark(std::move(relaxed), task.overrides);
    if (std::exchange(choices, model.choices.size()) == model.choices.size()) continue;
    report::Kernel report =
        checker::check(model, question, {.effort = checker::Effort::quick, .is_trial = true});
    std::ranges::stable_sort(report.findings, std::greater(), &report::Finding::severity);
    for (const report::Finding& finding : report.findings) {
      const bool overturns = results_proved ? report.results == report::Results::differ
                                            : finding.check < report::Check::nonfinite_flip;
      if (!overturns || finding.causes.empty() || !finding.is_ordinary) continue;
      const report::Cause& cause = finding.causes.back();
      return fmt::format(
          "{} as built{}; {} would let the {} on {} be {}{}",
          results_proved ? name_of(results_if_stated(as_built)) : name_of(control_if_stated(as_built)),
          results_proved ? proviso_of_results(as_built) : proviso_of_control(as_built), option.name,
          cause.subject, ir::line_name(cause.place.file, cause.place.line), cause.effect,
          results_proved ? "" : ", which flips " + ir::line_name(finding.place.file, finding.place.line));
    }
  }
  return std::nullopt;
}

}  // namespace cldrift::driver
