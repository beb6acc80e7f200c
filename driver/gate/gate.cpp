#include "driver/gate/gate.h"

#include <fmt/core.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

#include "driver/gate/lost_strings.h"
#include "driver/gate/matching.h"
#include "driver/gate/regressions.h"
#include "frontend/raw_tokens.h"
#include "repair/plan.h"
#include "report/conditional.h"

namespace cldrift::driver {
namespace {

using report::Control;
using report::Occurrence;
using report::Results;
using report::Severity;
using report::Silence;
using Entry = Baseline::Entry;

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
  else if (accepted && verdict > *accepted)
    failures.push_back(
        fmt::format("{}, which can hide findings, and the baseline has '{}'", fact, name_of(*accepted)));
  else if (fails_undecided && verdict == Verdict::undecided && !accepted)
    failures.push_back(fact);
}

// A proof that the baseline has on a condition is guarded as any other, and may not come to need more.
void judge_conditions(const Entry& now, const Entry& before, Words& failures) {
  const report::Conditional accepted = before.conditional.value();
  const report::Conditional best = now.conditional.value_or(report::Conditional{now.control, now.results});
  if (accepted.control != before.control && best.control > accepted.control)
    failures.push_back(fmt::format(
        "the verdict on the control flow of '{}' is {}, and the baseline has a proof of '{}' if {}",
        now.kernel, name_of(best.control), name_of(accepted.control), report::in_words(accepted.conditions)));
  if (accepted.results != before.results && best.results > accepted.results)
    failures.push_back(fmt::format(
        "the verdict on the results of '{}' is {}, and the baseline has a proof of '{}' if {}", now.kernel,
        name_of(best.results), name_of(accepted.results), report::in_words(accepted.conditions)));
  if (const Words added = new_conditions(now, before); !added.empty() && failures.empty())
    failures.push_back(fmt::format("the proof of '{}' needs a condition that the baseline lacks: {}",
                                   now.kernel, report::in_words(added)));
}

// A race that sizes or tables may avoid has no finding, and changes no verdict that is already open or
// `differ`.
void judge_races(const Entry& now, const Entry& before, report::Kernel& kernel) {
  for (const std::string& object : new_races(now, before)) {
    const auto names_it = [&](const std::string& message) {
      return message.find(fmt::format("race on '{}'", object)) != std::string::npos;
    };
    if (std::ranges::none_of(kernel.findings, [&](const report::Finding& finding) {
          return names_it(finding.message) ||
                 std::ranges::any_of(finding.notes, names_it, &report::Note::message);
        }))
      kernel.failures.push_back(
          fmt::format("work-items of '{}' may race on '{}' in a way that the baseline rules out; "
                      "look for a missing barrier, or state the facts that keep them apart",
                      kernel.name, object));
  }
}

void judge_kernel(const Policy& policy, const Entry& now, const Entry* before, report::Kernel& kernel) {
  const bool is_known = before != nullptr;
  judge_verdict(fmt::format("the verdict on the control flow of '{}' is", kernel.name), kernel.control,
                policy.required_control, is_known ? std::optional(before->control) : std::nullopt,
                Control::stable, policy.fail_on_undecided, kernel.failures);
  judge_verdict(fmt::format("the verdict on the results of '{}' is", kernel.name), kernel.results,
                policy.required_results, is_known ? std::optional(before->results) : std::nullopt,
                Results::within_tolerance, policy.fail_on_undecided, kernel.failures);
  if (is_known && before->conditional && kernel.failures.empty())
    judge_conditions(now, *before, kernel.failures);
  if (kernel.conditional && !kernel.failures.empty())
    kernel.failures.back() += fmt::format("; if {}, {}", report::in_words(kernel.conditional->conditions),
                                          report::how_to_state(kernel.conditional->conditions));
  if (!is_known || !kernel.failures.empty()) return;
  std::optional<std::string> why = regression(now, *before);
  const auto counts = [](const report::Finding& finding) {
    return finding.silenced.value_or(Silence::baseline) == Silence::baseline;
  };
  if (!why && std::ranges::any_of(kernel.findings, counts) &&
      std::ranges::none_of(kernel.findings, &report::Finding::fails_gate))
    why = regression_of_results(now, *before);
  if (why) kernel.failures.push_back(*why);
  if (!why && !policy.checks_off.contains(report::Check::order_dependence)) judge_races(now, *before, kernel);
}

void count_characters(const ir::SourceFile& file, report::Edit& edit) {
  const auto count = [&](unsigned line, unsigned column) {
    return report::character_at(std::string_view(file.text).substr(repair::offset_of(file.text, line, 1)),
                                column);
  };
  edit.character = count(edit.line, edit.column);
  edit.end_character = count(edit.end_line, edit.end_column);
}

const Occurrence& listed_one(const report::Finding& finding, const Entry& entry) {
  const auto repeat =
      std::ranges::find_first_of(finding.repeats, entry.findings, {}, &Occurrence::id, &Occurrence::id);
  const bool is_listed = std::ranges::count(entry.findings, finding.id, &Occurrence::id) != 0;
  return is_listed || repeat == finding.repeats.end() || repeat->severity < finding.severity ? finding
                                                                                             : *repeat;
}

bool has_kernel(const Checked& checked, const std::string& name) {
  return std::ranges::count(checked.outline.kernels, name, &frontend::KernelOutline::name) != 0;
}

}  // namespace

Gate::Gate(const Project& project) : project_(project), silencer_(project) {
  const auto read = [&](const Statements& statements) {
    const auto stated = std::ranges::find(statements, &setting("baseline"), &Statement::setting);
    if (stated != statements.end())
      baselines_.try_emplace(stated->words[0], stated->words[0], Baseline::IfAbsent::refuse);
  };
  if (!project.job.has_gate) return;
  read(project.job.statements);
  for (const Unit& unit : baselines_.empty() ? project.all_units : std::span<const Unit>()) {
    for (const Section* section : unit.outer_sections) read(section->statements);
    for (const Section* section : unit.sections) read(section->statements);
  }
  if (baselines_.empty()) return;
  for (const auto& [path, baseline] : baselines_) refuse_unknown_strings(project, path, baseline);
  for (const Unit& unit : project.all_units) units_[Baseline::file_key(unit.file())][unit.build()];
  for (std::size_t i = 0; i < project.units.size(); ++i)
    units_[Baseline::file_key(project.units[i].file())][project.units[i].build()] = i;
}

// Of a file that this run does not compile, the text has to tell.
bool Gate::is_gone(const Entry& entry, const std::vector<Checked>& all) const {
  if (const auto file = units_.find(entry.file); file != units_.end()) {
    const auto unit = file->second.find(entry.variant);
    if (unit == file->second.end()) return true;
    if (const std::optional<std::size_t> index = unit->second)
      return !has_kernel(all[*index], entry.kernel) && all[*index].file.errors.empty();
  }
  return !frontend::embedded::still_has(entry.file, entry.kernel);
}

bool Gate::is_checked_or_gone(const Entry& entry, const std::vector<Checked>& all) const {
  const std::optional<std::size_t> index = units_.at(entry.file).at(entry.variant);
  return is_gone(entry, all) ||
         (index && std::ranges::count(all[*index].file.kernels, entry.kernel, &report::Kernel::name) != 0);
}

// Says whether any entry has found its kernel.
bool Gate::match(const std::string& path, const std::vector<Checked>& all,
                 std::span<Judged* const> kernels) const {
  const std::map<Baseline::Key, Entry>& entries = baselines_.at(path).entries();
  std::vector<Judged*> left(kernels.begin(), kernels.end());
  std::set<const Entry*> taken;
  const auto bind = [&](auto entry_for) {
    std::erase_if(left, [&](Judged* kernel) {
      kernel->before = entry_for(kernel->now);
      if (kernel->before != nullptr) taken.insert(kernel->before);
      return kernel->before != nullptr;
    });
  };
  const auto by_name = [&](const Entry& now) -> const Entry* {
    auto found = entries.find({now.file, now.variant, now.kernel});
    if (found == entries.end()) found = entries.find({support::real_path(now.file), now.variant, now.kernel});
    return found != entries.end() ? &found->second : nullptr;
  };
  // Within a file the code counts before the name, since a rename may reuse one.
  bind([&](const Entry& now) {
    const Entry* entry = by_name(now);
    return entry != nullptr && entry->fingerprint == now.fingerprint ? entry : nullptr;
  });
  bind([&](const Entry& now) -> const Entry* {
    for (const Entry* entry : baselines_.at(path).entries_of(now.file, now.variant))
      if (entry->fingerprint == now.fingerprint && !taken.contains(entry) && is_checked_or_gone(*entry, all))
        return entry;
    return nullptr;
  });
  bind([&](const Entry& now) {
    const Entry* entry = by_name(now);
    return entry != nullptr && (!taken.contains(entry) || entry->file != now.file) ? entry : nullptr;
  });
  std::set<support::Path> files;
  std::vector<const Entry*> now;
  for (const Judged* kernel : left) files.insert(support::real_path(now.emplace_back(&kernel->now)->file));
  std::vector<const Entry*> gone;
  for (const auto& [key, entry] : entries) {
    if (left.empty() || taken.contains(&entry)) continue;
    const bool is_link = !files.contains(entry.file) && files.contains(support::real_path(entry.file));
    if (is_link || is_gone(entry, all)) gone.push_back(&entry);
  }
  const std::vector<const Entry*> partners = match_kernels(now, std::move(gone));
  for (std::size_t i = 0; i < left.size(); ++i) left[i]->before = partners[i];
  return std::ranges::any_of(kernels, &Judged::before);
}

// Each place at which a cause shows is judged by itself, and fails the finding that it is listed under.
void Gate::judge_findings(const Unit& unit, const Judged& judged, report::Kernel& kernel) {
  const Policy& policy = judged.policy;
  std::vector<const Occurrence*> occurrences;
  std::vector<report::Finding*> owners;
  for (report::Finding& finding : kernel.findings) {
    const auto add = [&](const Occurrence& occurrence) -> std::optional<Silence> {
      const bool has_nolint = silencer_.silences(unit, finding, occurrence);
      if (policy.checks_off.contains(occurrence.check)) return Silence::check_off;
      if (has_nolint) return Silence::nolint;
      occurrences.push_back(&occurrence);
      owners.push_back(&finding);
      return std::nullopt;
    };
    finding.silenced = add(finding);
    if (const auto open = silencer_.open_routes(unit, finding);
        !finding.silenced && !open.empty() && open.size() < finding.routes.size())
      finding.notes.push_back({open[0]->places[0], "no NOLINT covers this call, so the warning stays"});
    // An entry without details lists only one of the places, and the others pass with it.
    if (judged.before == nullptr || judged.before->is_detailed())
      for (const Occurrence& repeat : finding.repeats) {
        if (add(repeat) || !repeat.own_places || finding.silenced != Silence::nolint) continue;
        finding.silenced.reset();
        finding.notes.push_back({repeat.place, "no NOLINT covers this place, so the warning stays"});
      }
    else if (!finding.silenced)
      occurrences.back() = &listed_one(finding, *judged.before);
  }
  if (!project_.job.has_gate) return;
  std::vector<std::optional<Occurrence>> accepted(occurrences.size());
  if (judged.before != nullptr) accepted = match_findings(occurrences, *judged.before);
  const bool fails_new = policy.fail_on || !policy.baseline.empty();
  for (std::size_t i = 0; i < occurrences.size(); ++i) {
    const Occurrence& now = *occurrences[i];
    report::Finding& finding = *owners[i];
    std::optional<std::string> why = accepted[i] ? regression(now, *accepted[i]) : std::nullopt;
    const bool is_new =
        !accepted[i] && fails_new && now.severity >= policy.fail_on.value_or(Severity::medium);
    const bool is_own = (i == 0 || owners[i - 1] != &finding) && !finding.silenced;
    if (is_new && !finding.fails_gate && !is_own)
      why = fmt::format("this {} is not accepted, although it shares a cause with one that is",
                        name_of(now.check));
    if (why) finding.notes.push_back({now.place, *why});
    finding.fails_gate |= why || is_new;
    if (accepted[i] && is_own) finding.silenced = Silence::baseline;
    if (finding.fails_gate) finding.silenced.reset();
  }
}

// A comment that lacks its end runs on to that of the next one, and the file may still compile.
void Gate::refuse_hidden_kernels(const Unit& unit, Checked& checked) {
  if (baselines_.empty() || !checked.file.errors.empty()) return;
  const support::Path file = Baseline::file_key(unit.file());
  for (const auto& [path, baseline] : baselines_) {
    refuse_skipped_string(project_, path, baseline, unit, checked);
    if (unit.program && !checked.file.errors.empty()) return;
    for (const Entry* entry : baseline.entries_of(file, unit.build())) {
      if (has_kernel(checked, entry->kernel)) continue;
      const ir::SourceFile& source = silencer_.source_at(unit, unit.path);
      for (const frontend::RawToken& token : frontend::raw_tokens(source.text)) {
        const bool is_run_on =
            token.text.starts_with("/*") && token.text.find("/*", 2) != std::string_view::npos &&
            llvm::Regex("[^[:alnum:]_]" + llvm::Regex::escape(entry->kernel) + "[[:space:]]*\\(")
                .match(token.text);
        if (!is_run_on && (checked.outline.errors.empty() || token.text != entry->kernel)) continue;
        checked.file.errors.push_back(to_report(
            frontend::error_at(unit.path, repair::place_at(source, token.offset).line,
                               fmt::format("{} the kernel '{}' that {} lists",
                                           is_run_on ? "this comment runs on into another, and hides"
                                                     : "this file does not compile, and holds",
                                           entry->kernel, path))));
        break;
      }
    }
  }
}

std::vector<report::Note> Gate::judge(std::vector<Checked>& all) {
  Kernels kernels;
  std::map<std::string, std::vector<Judged*>> by_baseline;
  for (std::size_t i = 0; i < all.size(); ++i) {
    for (const report::Kernel& kernel : all[i].file.kernels) {
      Judged& judged = kernels[&kernel] = {project_.resolve(project_.units[i], kernel.name).policy};
      if (!baselines_.contains(judged.policy.baseline)) continue;
      judged.now = Baseline::entry_for(all[i].file, kernel);
      by_baseline[judged.policy.baseline].push_back(&judged);
    }
  }
  std::vector<report::Note> notices;
  for (const auto& [path, judged] : by_baseline)
    if (!match(path, all, judged) && !baselines_.at(path).entries().empty())
      notices.push_back({{path, 1, 1},
                         "no entry of this baseline matches a kernel that was checked, so it accepts and "
                         "guards nothing here"});
  for (std::size_t i = 0; i < all.size(); ++i) {
    const Unit& unit = project_.units[i];
    for (report::Kernel& kernel : all[i].file.kernels) {
      const Judged& judged = kernels.at(&kernel);
      judge_findings(unit, judged, kernel);
      if (project_.job.has_gate) judge_kernel(judged.policy, judged.now, judged.before, kernel);
      if (const Entry* before = judged.before; before != nullptr && before->kernel != kernel.name)
        for (std::string& failure : kernel.failures)
          failure += fmt::format(" (it is taken to be the baseline's '{}')", before->kernel);
      for (report::Finding& finding : kernel.findings)
        for (report::Fix& fix : finding.fixes)
          for (report::Edit& edit : fix.edits) count_characters(silencer_.source_at(unit, edit.file), edit);
    }
    silencer_.list_nolints(unit, all[i]);
    refuse_hidden_kernels(unit, all[i]);
    if (project_.job.has_gate) refuse_required_string(project_, unit, all[i]);
  }
  return notices;
}

}  // namespace cldrift::driver
