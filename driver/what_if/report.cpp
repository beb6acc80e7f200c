// `check --what-if`: checks a kernel again with each relaxing build option, and says what changed.
#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "driver/what_if/hint.h"

namespace cldrift::driver {
namespace {

using report::Finding;
using report::Severity;

// Over all finite inputs nearly every gap is astronomical, so floats without a range get this one.
constexpr const char* supposed_low = "0.5";
constexpr const char* supposed_high = "2";
constexpr std::size_t max_fields_ranged = 256;
// A gap that grows by less is not reported, since two searches of one kernel can differ that much by chance.
constexpr double least_growth = 2;

struct Relaxation {
  const char* option;
  bool (*is_on)(const ir::MathOptions&);
};
bool is_unsafe(const ir::MathOptions& on) { return on.unsafe_math || on.fast_relaxed_math; }
// Each comes after those that it implies.
constexpr std::array<Relaxation, 5> relaxations{{
    {"-cl-mad-enable", [](const ir::MathOptions& on) { return on.mad_enable || is_unsafe(on); }},
    {"-cl-denorms-are-zero", [](const ir::MathOptions& on) { return on.denorms_are_zero || is_unsafe(on); }},
    {"-cl-finite-math-only",
     [](const ir::MathOptions& on) { return on.finite_math || on.fast_relaxed_math; }},
    {"-cl-unsafe-math-optimizations", is_unsafe},
    {"-cl-fast-relaxed-math", [](const ir::MathOptions& on) { return on.fast_relaxed_math; }},
}};

// False if a macro that the option defines has selected other code.
bool is_same_code(const ir::Kernel& kernel, const ir::Kernel& relaxed) {
  return std::ranges::equal(kernel.ops, relaxed.ops, [](const ir::Op& a, const ir::Op& b) {
    return a.code == b.code && a.args == b.args && a.bits == b.bits && a.name == b.name && a.mask == b.mask;
  });
}

// Of the same code, an option only ever adds choices, or widens the accuracy of built-ins.
bool permits_more(const fp_models::Model& before, const fp_models::Model& after) {
  return before.choices.size() != after.choices.size() ||
         (before.latitude.relaxed != after.latitude.relaxed && !after.choices.empty());
}

// The task with a range for each float input that has none.
KernelTask gauge_for(const ir::Kernel& kernel, KernelTask task) {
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
bool needs_option(const Finding& finding, const fp_models::Model& as_built) {
  return std::ranges::any_of(finding.causes, [&](const report::Cause& cause) {
    const auto is_here = [&](ir::ValueId op) {
      const ir::Span& span = as_built.kernel.span_of(op);
      return span.line == cause.place.line && span.column == cause.place.column;
    };
    const auto offers = [&](const fp_models::Choice& choice) {
      return name_of(choice.freedom) == cause.freedom &&
             std::ranges::any_of(choice.alternatives, [&](const fp_models::Alternative& alternative) {
               return alternative.effect == cause.effect && alternative.sane &&
                      (alternative.blamed ? is_here(*alternative.blamed)
                                          : std::ranges::any_of(choice.ops, is_here));
             });
    };
    return std::ranges::none_of(as_built.choices, offers);
  });
}

// What a check under one option found, and the gaps for inputs of moderate size.
struct Outcome {
  report::Kernel report;
  std::vector<report::Output> gaps;

  // A witness under a milder option is one under this option too, whether or not this search found it.
  void include(const Outcome& milder) {
    for (const Finding& finding : milder.report.findings) {
      const auto own = std::ranges::find_if(report.findings, [&](const Finding& each) {
        return each.check == finding.check && is_at(each.place, finding.place);
      });
      if (own == report.findings.end())
        report.findings.push_back(finding);
      else if (own->severity < finding.severity)
        *own = finding;
    }
    if (milder.report.control == report::Control::flips) report.control = report::Control::flips;
    if (milder.report.results == report::Results::differ) report.results = report::Results::differ;
    for (std::size_t i = 0; i < std::min(gaps.size(), milder.gaps.size()); ++i)
      gaps[i].witnessed_gap = std::max(gaps[i].witnessed_gap, milder.gaps[i].witnessed_gap);
  }
};

class Comparison {
 public:
  Comparison(const ir::Kernel& kernel, const KernelTask& task, const report::Kernel& as_built)
      : kernel_(kernel),
        task_(task),
        gauge_(gauge_for(kernel, task)),
        supposes_(gauge_.request.ranges.size() > task.request.ranges.size()),
        model_(fp_models::mark(kernel, task.overrides)),
        as_built_(outcome_of(kernel, as_built)) {}

  report::WhatIf with(const Relaxation& relaxation) {
    report::WhatIf entry{relaxation.option, as_built_.report.control, as_built_.report.results};
    KernelTask relaxed_task = task_;
    relaxed_task.build_options.emplace_back(relaxation.option);
    const ir::MathOptions options = options_of(relaxed_task).math;
    // Only these two define macros.
    std::optional<ir::Kernel> relaxed =
        options.finite_math || options.fast_relaxed_math ? compile(relaxed_task) : kernel_;
    if (!relaxed)
      return {.option = relaxation.option,
              .warnings = {{as_built_.report.place, "the kernel does not compile with this option"}}};
    relaxed->options = options;
    const bool is_same = is_same_code(kernel_, *relaxed);
    entry.permits_more = !is_same || permits_more(model_, fp_models::mark(*relaxed, task_.overrides));
    if (!entry.permits_more) return entry;
    Outcome outcome = outcome_of(*relaxed, check(*relaxed, task_));
    if (is_same) {
      outcome.include(as_built_);
      for (const auto& [other, found] : earlier_)
        if (other->is_on(options)) outcome.include(found);
      earlier_.emplace_back(&relaxation, outcome);
    }
    entry.control = outcome.report.control;
    entry.results = outcome.report.results;
    for (const Finding& finding : outcome.report.findings)
      if (!is_same || needs_option(finding, model_)) add_finding(finding, *relaxed, entry);
    add_gaps(outcome.gaps, entry);
    return entry;
  }

 private:
  Outcome outcome_of(const ir::Kernel& kernel, const report::Kernel& report) const {
    return {report, supposes_ ? check(kernel, gauge_).outputs : report.outputs};
  }

  void add_finding(const Finding& finding, const ir::Kernel& relaxed, report::WhatIf& entry) const {
    const bool is_known = std::ranges::any_of(as_built_.report.findings, [&](const Finding& known) {
      return known.check == finding.check && known.severity >= finding.severity &&
             is_at(known.place, finding.place);
    });
    if (const report::Cause* guard = lost_guard(finding, relaxed); guard != nullptr && finding.is_ordinary)
      entry.guards.push_back({guard->place, guard->message()});
    if (finding.severity != Severity::low && !is_known)
      entry.warnings.push_back(
          {finding.place,
           fmt::format("{} ({}) [{}]", finding.message, name_of(finding.severity), name_of(finding.check))});
  }

  void add_gaps(const std::vector<report::Output>& gaps, report::WhatIf& entry) const {
    for (const report::Output& wide : gaps) {
      const auto known = std::ranges::find(as_built_.gaps, wide.name, &report::Output::name);
      if (known == as_built_.gaps.end() || (wide.witnessed_gap <= least_growth * known->witnessed_gap &&
                                            wide.proved_gap <= least_growth * known->proved_gap))
        continue;
      entry.as_built.push_back(*known);
      entry.widened.push_back(wide);
    }
    if (supposes_) entry.inputs = fmt::format("[{}, {}]", supposed_low, supposed_high);
  }

  const ir::Kernel& kernel_;
  const KernelTask& task_;
  KernelTask gauge_;
  bool supposes_;
  fp_models::Model model_;
  Outcome as_built_;
  std::vector<std::pair<const Relaxation*, Outcome>> earlier_;
};

}  // namespace

std::vector<report::WhatIf> what_if(const ir::Kernel& kernel, const KernelTask& task,
                                    const report::Kernel& as_built) {
  Comparison comparison(kernel, task, as_built);
  std::vector<report::WhatIf> entries;
  for (const Relaxation& relaxation : relaxations)
    if (!relaxation.is_on(kernel.options)) entries.push_back(comparison.with(relaxation));
  return entries;
}

}  // namespace cldrift::driver
