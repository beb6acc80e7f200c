// `check --what-if`: checks a kernel again with each relaxing build option, and says what changed.
#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "driver/what_if.h"

namespace cldrift::driver {
namespace {

using report::Finding;
using report::Severity;

// Over all finite inputs nearly every gap is astronomical, so floats without a range get this one.
constexpr const char* supposed_low = "0.5";
constexpr const char* supposed_high = "2";
constexpr std::size_t max_fields_ranged = 256;
// Two searches of one kernel differ by less than this by chance.
constexpr double least_growth = 2;

struct Relaxation {
  const char* option;
  bool (*is_on)(const ir::MathOptions&);
};
bool is_unsafe(const ir::MathOptions& on) { return on.unsafe_math || on.fast_relaxed_math; }
constexpr std::array<Relaxation, 5> relaxations{{
    {"-cl-mad-enable", [](const ir::MathOptions& on) { return on.mad_enable || is_unsafe(on); }},
    {"-cl-denorms-are-zero", [](const ir::MathOptions& on) { return on.denorms_are_zero || is_unsafe(on); }},
    {"-cl-finite-math-only",
     [](const ir::MathOptions& on) { return on.finite_math || on.fast_relaxed_math; }},
    {"-cl-unsafe-math-optimizations", is_unsafe},
    {"-cl-fast-relaxed-math", [](const ir::MathOptions& on) { return on.fast_relaxed_math; }},
}};

// An option only ever adds choices, widens the accuracy of built-ins, or defines a macro.
bool permits_more(const ir::Kernel& kernel, const ir::Kernel& relaxed, const Task& task) {
  const auto same_op = [](const ir::Op& a, const ir::Op& b) {
    return a.code == b.code && a.args == b.args && a.bits == b.bits && a.name == b.name && a.mask == b.mask;
  };
  const fp_models::Model before = fp_models::mark(kernel, task.overrides);
  const fp_models::Model after = fp_models::mark(relaxed, task.overrides);
  return before.choices.size() != after.choices.size() ||
         !std::ranges::equal(kernel.ops, relaxed.ops, same_op) ||
         (before.latitude.relaxed != after.latitude.relaxed && !after.choices.empty());
}

// The task at quick effort, with a range for each float input that has none.
Task gauge_for(const ir::Kernel& kernel, Task task) {
  const ir::Question question(kernel, task.request);
  const auto is_float = [](const ir::Field& field) { return ir::is_float(field.scalar.type); };
  for (const ir::ObjectId id : kernel.objects.ids()) {
    const ir::Object& object = kernel.objects[id];
    const auto constrains = [&](const ir::Constraint& constraint) {
      return constraint.places[0].object == id || constraint.places[1].object == id;
    };
    if (!object.is_input() || question.restricts(id) || std::ranges::any_of(question.constraints, constrains))
      continue;
    const std::vector<ir::Field>& fields = object.layout.fields;
    if (!fields.empty() && std::ranges::all_of(fields, is_float)) {
      task.request.ranges.push_back({{object.name}, supposed_low, supposed_high});
    } else if (fields.size() <= max_fields_ranged) {
      for (const ir::Field& field : fields)
        if (is_float(field))
          task.request.ranges.push_back({{object.name, field.suffix}, supposed_low, supposed_high});
    }
  }
  task.settings.effort = checker::Effort::quick;
  return task;
}

// The test for NaN or Inf that this finding shows to be compiled away.
const report::Cause* lost_guard(const Finding& finding, const ir::Kernel& kernel) {
  for (const report::Cause& cause : finding.causes) {
    const auto tests = [&](const ir::Op& op) {
      const ir::Span& span = kernel.spans[op.span];
      return (op.code == ir::Opcode::classify || op.code == ir::Opcode::fcmp) &&
             span.line == cause.place.line && span.column == cause.place.column &&
             span.file->path == cause.place.file;
    };
    if (cause.freedom == name_of(fp_models::Freedom::finite_math) && kernel.tests_for_nonfinite() &&
        std::ranges::any_of(kernel.ops, tests))
      return &cause;
  }
  return nullptr;
}

// Whether a cause of this finding is a choice that the kernel does not have as built. Otherwise the second
// search was merely luckier than the first.
bool needs_option(const Finding& finding, const fp_models::Model& as_built, const ir::Kernel& relaxed) {
  if (relaxed.ops.size() != as_built.kernel.ops.size() && relaxed.tests_device_macros) return true;
  return std::ranges::any_of(finding.causes, [&](const report::Cause& cause) {
    const auto is_at = [&](ir::ValueId op) {
      const ir::Span& span = as_built.kernel.span_of(op);
      return span.line == cause.place.line && span.column == cause.place.column;
    };
    const auto offers = [&](const fp_models::Choice& choice) {
      return name_of(choice.freedom) == cause.freedom &&
             std::ranges::any_of(choice.alternatives, [&](const fp_models::Alternative& alternative) {
               return alternative.effect == cause.effect && alternative.sane &&
                      (alternative.blamed ? is_at(*alternative.blamed)
                                          : std::ranges::any_of(choice.ops, is_at));
             });
    };
    return std::ranges::none_of(as_built.choices, offers);
  });
}

void add_findings(const report::Kernel& before, const report::Kernel& after, const fp_models::Model& as_built,
                  const ir::Kernel& relaxed, report::WhatIf& entry) {
  for (const Finding& finding : after.findings) {
    const bool is_known = std::ranges::any_of(before.findings, [&](const Finding& known) {
      return known.check == finding.check && known.severity >= finding.severity &&
             known.place.file == finding.place.file && known.place.line == finding.place.line &&
             known.place.column == finding.place.column;
    });
    if (const report::Cause* guard = lost_guard(finding, relaxed); guard != nullptr && finding.is_ordinary)
      entry.guards.push_back({guard->place, guard->message()});
    if (finding.severity != Severity::low && !is_known && needs_option(finding, as_built, relaxed))
      entry.warnings.push_back(
          {finding.place,
           fmt::format("{} ({}) [{}]", finding.message, name_of(finding.severity), name_of(finding.check))});
  }
}

void add_gaps(const report::Kernel& before, const report::Kernel& after, report::WhatIf& entry) {
  for (const report::Output& wide : after.outputs) {
    const auto known = std::ranges::find(before.outputs, wide.name, &report::Output::name);
    if (known == before.outputs.end() || (wide.witnessed_gap <= least_growth * known->witnessed_gap &&
                                          wide.proved_gap <= least_growth * known->proved_gap))
      continue;
    entry.as_built.push_back(*known);
    entry.widened.push_back(wide);
  }
}

}  // namespace

std::vector<report::WhatIf> what_if(const ir::Kernel& kernel, const Task& task,
                                    const report::Kernel& as_built) {
  const Task gauge = gauge_for(kernel, task);
  const bool supposes = gauge.request.ranges.size() > task.request.ranges.size();
  const report::Kernel gauged = supposes ? check(kernel, gauge) : as_built;
  const fp_models::Model model = fp_models::mark(kernel, task.overrides);
  std::vector<report::WhatIf> entries;
  for (const Relaxation& relaxation : relaxations) {
    if (relaxation.is_on(kernel.options)) continue;
    report::WhatIf& entry =
        entries.emplace_back(report::WhatIf{relaxation.option, as_built.control, as_built.results});
    Task with = task;
    with.build_options.emplace_back(relaxation.option);
    const ir::MathOptions options = options_of(with).math;
    // Only these two define macros.
    std::optional<ir::Kernel> relaxed =
        options.finite_math || options.fast_relaxed_math ? compile(with) : kernel;
    if (!relaxed) {
      entry.control = report::Control::undecided;
      entry.results = report::Results::undecided;
      entry.warnings.push_back({as_built.place, "the kernel does not compile with this option"});
      continue;
    }
    relaxed->options = options;
    entry.permits_more = permits_more(kernel, *relaxed, task);
    if (!entry.permits_more) continue;
    const report::Kernel report = check(*relaxed, task);
    entry.control = report.control;
    entry.results = report.results;
    add_findings(as_built, report, model, *relaxed, entry);
    add_gaps(gauged, supposes ? check(*relaxed, gauge) : report, entry);
    if (supposes) entry.inputs = fmt::format("[{}, {}]", supposed_low, supposed_high);
  }
  return entries;
}

}  // namespace cldrift::driver
