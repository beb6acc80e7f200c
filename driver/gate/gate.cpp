#include "driver/gate/gate.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

namespace cldrift::driver {
namespace {

using report::Control;
using report::Results;
using report::Severity;

void judge_finding(const Policy& policy, const Baseline::Entry* accepted, report::Finding& finding) {
  if (accepted != nullptr && accepted->findings.contains(finding.id)) {
    const Severity former = accepted->findings.at(finding.id).severity;
    finding.fails_gate = finding.severity > former;
    if (finding.fails_gate)
      finding.notes.push_back({finding.place, fmt::format("the baseline has this as {}", name_of(former))});
    else
      finding.silenced = report::Silence::baseline;
  } else if (policy.fail_on || !policy.baseline.empty()) {
    finding.fails_gate = finding.severity >= policy.fail_on.value_or(Severity::medium);
  }
}

// Of both kinds of verdict, the proofs come first, the strongest ahead.
template <class Verdict>
void judge_verdict(const std::string& subject, Verdict verdict, std::optional<Verdict> required,
                   std::optional<Verdict> accepted, Verdict weakest_proof, bool fails_undecided,
                   Words& failures) {
  const std::string fact = fmt::format("{} {}", subject, name_of(verdict));
  if (required && verdict > *required)
    failures.push_back(fmt::format("{}, and '{}' is required", fact, name_of(*required)));
  else if (accepted && *accepted <= weakest_proof && verdict > *accepted)
    failures.push_back(fmt::format("{}, and the baseline has a proof of '{}'", fact, name_of(*accepted)));
  else if (fails_undecided && verdict == Verdict::undecided && accepted != Verdict::undecided)
    failures.push_back(fact);
}

void judge_kernel(const Policy& policy, const Baseline::Entry* accepted, report::Kernel& kernel) {
  for (report::Finding& finding : kernel.findings)
    if (!finding.silenced) judge_finding(policy, accepted, finding);
  const bool is_known = accepted != nullptr;
  judge_verdict(fmt::format("the verdict on the control flow of '{}' is", kernel.name), kernel.control,
                policy.required_control, is_known ? std::optional(accepted->control) : std::nullopt,
                Control::stable, policy.fail_on_undecided, kernel.failures);
  judge_verdict(fmt::format("the verdict on the results of '{}' is", kernel.name), kernel.results,
                policy.required_results, is_known ? std::optional(accepted->results) : std::nullopt,
                Results::within_tolerance, policy.fail_on_undecided, kernel.failures);
}

bool reaches(const frontend::KernelOutline& kernel, const Nolint& nolint) {
  return std::ranges::any_of(kernel.regions, [&](const frontend::Region& region) {
    return region.contains(nolint.place.file, nolint.line);
  });
}

}  // namespace

Gate::Gate(const Project& project) : project_(project) {
  const auto read = [&](const Statements& statements) {
    const auto stated = std::ranges::find(statements, &setting("baseline"), &Statement::setting);
    if (stated != statements.end())
      baselines_.try_emplace(stated->words[0], stated->words[0], Baseline::IfAbsent::refuse);
  };
  if (!project.job.has_gate) return;
  read(project.job.statements);
  if (!baselines_.empty()) return;
  for (const Unit& unit : project.units)
    for (const Section* section : unit.sections) read(section->statements);
}

const Gate::Source& Gate::source_at(const Unit& unit, const std::string& path) {
  const auto [at, is_new] = sources_.try_emplace(path);
  Source& source = at->second;
  if (!is_new) return source;
  try {
    source.text = path == unit.path ? project_.text_of(unit) : frontend::read_source(path);
  } catch (const ir::InputError&) {  // then it silences nothing
    return source;
  }
  for (const llvm::StringRef line :
       llvm::split(source.text, llvm::StringRef(source.text).detectEOL() == "\r" ? '\r' : '\n'))
    source.lines.push_back(line);
  source.nolints = find_nolints(path, source.lines);
  return source;
}

void Gate::apply_nolints(const Unit& unit, report::Finding& finding) {
  const auto try_at = [&](const report::Place& place) {
    for (const Nolint& nolint : source_at(unit, place.file).nolints) {
      if (nolint.line != place.line || !nolint.covers(finding.check)) continue;
      finding.silenced = report::Silence::nolint;
      used_.insert(&nolint);
    }
  };
  try_at(finding.place);
  for (const report::Cause& cause : finding.causes) try_at(cause.place);
  for (const report::Note& note : finding.notes) try_at(note.place);
}

// A comment is listed as unused only if every kernel that could have used it was searched in earnest.
void Gate::list_nolints(const Unit& unit, Checked& checked) {
  const std::vector<frontend::KernelOutline>& outlines = checked.outline.kernels;
  const auto is_searched = [&](const frontend::KernelOutline& outline) {
    const auto kernel = std::ranges::find(checked.file.kernels, outline.name, &report::Kernel::name);
    return kernel != checked.file.kernels.end() &&
           (kernel->undecided.empty() ||
            project_.resolve(unit, outline.name).task.settings.effort != checker::Effort::quick);
  };
  std::set<std::string> paths;
  for (const frontend::KernelOutline& outline : outlines)
    for (const frontend::Region& region : outline.regions) paths.insert(region.file);
  for (const std::string& path : paths) {
    for (const Nolint& nolint : source_at(unit, path).nolints) {
      const auto is_reached = [&](const frontend::KernelOutline& outline) {
        return reaches(outline, nolint);
      };
      const bool is_settled = std::ranges::any_of(outlines, is_reached) &&
                              std::ranges::all_of(outlines, [&](const auto& outline) {
                                return !is_reached(outline) || is_searched(outline);
                              });
      if (nolint.is_for_cldrift() && (is_settled || used_.contains(&nolint)))
        checked.file.suppressions.push_back({nolint.place, nolint.glob, used_.contains(&nolint)});
    }
  }
}

void Gate::count_characters(const Unit& unit, report::Edit& edit) {
  const std::vector<std::string_view>& lines = source_at(unit, edit.file).lines;
  const auto count = [&](unsigned line, unsigned column) {
    return line - 1 < lines.size() ? report::character_at(lines[line - 1], column) : column;
  };
  edit.character = count(edit.line, edit.column);
  edit.end_character = count(edit.end_line, edit.end_column);
}

void Gate::judge(const Unit& unit, Checked& checked) {
  used_.clear();
  for (report::Kernel& kernel : checked.file.kernels) {
    const Policy policy = project_.resolve(unit, kernel.name).policy;
    for (report::Finding& finding : kernel.findings) {
      apply_nolints(unit, finding);
      if (policy.checks_off.contains(finding.check)) finding.silenced = report::Silence::check_off;
      for (report::Fix& fix : finding.fixes)
        for (report::Edit& edit : fix.edits) count_characters(unit, edit);
    }
    if (!project_.job.has_gate) continue;
    judge_kernel(
        policy, policy.baseline.empty() ? nullptr : baselines_.at(policy.baseline).find(checked.file, kernel),
        kernel);
  }
  list_nolints(unit, checked);
}

}  // namespace cldrift::driver
