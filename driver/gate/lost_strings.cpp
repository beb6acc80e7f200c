#include "driver/gate/lost_strings.h"

#include <fmt/core.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

#include "frontend/names.h"

namespace cldrift::driver {
namespace {

namespace embedded = frontend::embedded;

bool holds(const Unit& unit, const Baseline::Entry& entry) {
  return unit.program && frontend::mentions(unit.program->source.text, entry.kernel);
}

std::vector<const Unit*> units_of(const Project& project, const std::string& file) {
  std::vector<const Unit*> units;
  for (const Unit& unit : project.all_units)
    if (unit.file() == file) units.push_back(&unit);
  return units;
}

// A kernel belongs to the string of its entry's name, or else to any that has it. If none does, a field may
// stand for its name.
bool belongs_to(const Baseline::Entry& entry, const Unit& unit, const std::vector<const Unit*>& all) {
  for (const Unit* other : all)
    if (other->build() == entry.variant && holds(*other, entry)) return other->build() == unit.build();
  if (holds(unit, entry)) return true;
  return (unit.build() == entry.variant || all.size() == 1) &&
         std::ranges::none_of(all, [&](const Unit* other) { return holds(*other, entry); });
}

bool has_moved_into(const Baseline::Entry& entry, const Unit& unit, const Project& project) {
  return std::ranges::count(frontend::kernel_heads_in(unit.program->source.text), entry.kernel,
                            &frontend::KernelHead::name) != 0 &&
         !embedded::still_has(entry.file, entry.kernel) &&
         std::ranges::none_of(project.all_units, [&](const Unit& other) {
           return !other.program && embedded::still_has(other.path, entry.kernel);
         });
}

bool is_skipped_string(const Unit& unit, const Checked& checked) {
  return unit.program && checked.file.errors.empty() && checked.outline.kernels.empty() &&
         (unit.is_template() || !unit.program->changed_by.empty() || !checked.outline.errors.empty());
}

report::Error error_at_string(const Unit& unit, const std::string& message) {
  return to_report(frontend::error_at(
      unit.file(), embedded::line_at(unit.program->host->lines, unit.program->start), message));
}

}  // namespace

void refuse_required_string(const Project& project, const Unit& unit, Checked& checked) {
  if (!is_skipped_string(unit, checked)) return;
  std::vector<frontend::KernelHead> heads = frontend::kernel_heads_in(unit.program->source.text);
  if (heads.empty()) heads.emplace_back();
  const auto needs_verdict = [&](const frontend::KernelHead& head) {
    const Policy policy = project.resolve(unit, head.name).policy;
    return project.wants(unit, head.name) &&
           (policy.required_control || policy.required_results || policy.fail_on_undecided);
  };
  if (std::ranges::any_of(heads, needs_verdict))
    checked.file.errors.push_back(error_at_string(
        unit,
        "the gate requires a verdict, and the kernel in this string cannot be checked; put the gate on a "
        "capture of it, and `skip` the kernel or `exclude` the file here"));
}

void refuse_skipped_string(const Project& project, const std::string& path, const Baseline& baseline,
                           const Unit& unit, Checked& checked) {
  report::File& file = checked.file;
  if (!is_skipped_string(unit, checked)) return;
  const support::Path key = Baseline::file_key(unit.file());
  const std::vector<const Unit*> all = units_of(project, unit.file());
  for (const auto& [name, entry] : baseline.entries())
    if (entry.file == key ? belongs_to(entry, unit, all) : has_moved_into(entry, unit, project))
      file.errors.push_back(error_at_string(
          unit, fmt::format("this string can no longer be checked, and holds the kernel '{}' that {} lists",
                            entry.kernel, path)));
  if (!file.errors.empty())
    std::ranges::transform(checked.outline.errors, std::back_inserter(file.errors), to_report);
}

void refuse_unknown_strings(const Project& project, const std::string& path, const Baseline& baseline) {
  std::map<support::Path, std::string> hosts;
  for (const std::string& host : project.hosts) hosts[Baseline::file_key(host)] = host;
  for (const auto& [name, entry] : baseline.entries()) {
    const auto host = hosts.find(entry.file);
    if (host == hosts.end() ||
        std::ranges::any_of(units_of(project, host->second),
                            [&own = entry](const Unit* unit) { return !unit->program || holds(*unit, own); }))
      continue;
    const std::string text = frontend::read_saved(host->second);
    const embedded::Tokens tokens = embedded::tokens_of(text, embedded::language_of(host->second).value());
    const llvm::Regex head("(void|kernel)[[:space:]]+" + llvm::Regex::escape(entry.kernel) +
                           "[[:space:]]*\\(");
    for (const embedded::Token& token : tokens.code)
      if (token.literal && head.match(token.literal->text))
        throw ir::InputError(fmt::format(
            "{}:{}: this string has '{}', which {} lists, but no longer as a kernel that can be checked",
            host->second, embedded::line_at(embedded::line_starts(text), token.offset), entry.kernel, path));
  }
}

}  // namespace cldrift::driver
