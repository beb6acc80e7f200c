#include "tools/cli/report_options.h"

#include <cstdlib>
#include <filesystem>
#include <iostream>

#include <unistd.h>

#include "driver/gate/baseline.h"
#include "frontend/embedded/programs.h"
#include "frontend/sources.h"
#include "report/escape.h"
#include "report/gitlab.h"
#include "report/html.h"
#include "report/json.h"
#include "report/sarif.h"
#include "report/summary.h"

namespace cldrift::cli {

namespace {

std::optional<std::string> source_at_hand(const std::string& path) {
  try {
    if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return std::nullopt;
    const std::string saved = frontend::read_saved(path);
    return frontend::embedded::programs_in({path, saved}).empty() ? frontend::as_compiled(saved) : saved;
  } catch (const ir::InputError&) {  // NOLINT(bugprone-empty-catch): the page says that the file is missing
  }
  return std::nullopt;
}

std::string why_empty(const report::Report& report) {
  constexpr std::size_t max_shown = 3;
  std::string text;
  for (const report::Note& note : std::span(report.skipped).first(std::min(report.skipped.size(), max_shown)))
    text += report::escaped("cldrift: note: skipped " + note.place.file + ": " + note.message) + "\n";
  return text + "cldrift: error: nothing to check: " +
         (report.files.empty()
              ? "there is no .cl, .ocl or .opencl file and no kernel in a string, or "
                "cldrift.toml excludes them all\n"
              : "no file has a kernel that can be checked, or cldrift.toml skips them all\n");
}

}  // namespace

void ReportOptions::declare(Command& command) {
  command.options.insert(
      command.options.end(),
      {{"--format", &format, "text|json|sarif|gitlab|html",
        "JSON always holds every finding, with its witness"},
       {"-o", &output, "FILE", "Write to this file instead of standard output"},
       {"--severity", &severity, "low|medium|high", "The least severity to show; medium by default"},
       {"--all", &all, "",
        "Show everything in full: low and silenced findings, undecided sites, and what proofs assume"},
       {"--write-baseline", &new_baseline, "FILE",
        "Record these findings and verdicts as accepted, instead of applying the gate"}});
}

report::Severity ReportOptions::least() const {
  using report::Severity;
  return report::named<Severity>(severity).value_or(all ? Severity::low : Severity::medium);
}

std::string ReportOptions::rendered(const report::Report& report) const {
  const report::Selection selection{least(), all};
  if (format == "json") return report::to_json(report);
  if (format == "sarif") return report::to_sarif(report, selection, CLDRIFT_VERSION);
  if (format == "gitlab") return report::to_gitlab(report, selection);
  if (format == "html") return report::to_html(report, {selection, source_at_hand});
  return report::to_text(report, {selection, output.empty() && isatty(STDOUT_FILENO) != 0 &&
                                                 std::getenv("NO_COLOR") == nullptr});
}

void ReportOptions::write_baseline(const report::Report& report, Covers covers) const {
  driver::Baseline baseline(new_baseline, driver::Baseline::IfAbsent::start_empty);
  for (const report::File& file : report.files)
    if (covers == Covers::whole_files && file.errors.empty()) baseline.forget(file);
  baseline.record(report);
  std::cerr << "cldrift: recorded " << report::counted(report.kernel_count(), "kernel") << " in "
            << new_baseline << '\n';
}

int ReportOptions::deliver(const report::Report& report, Covers covers) const {
  write(rendered(report), output);
  // Where the report is not text on standard output, a person still has to learn what went wrong.
  if (format != "text" || !output.empty()) std::cerr << report::problems(report);
  if (report.is_empty() && !report.has_errors()) std::cerr << why_empty(report);
  if (!new_baseline.empty() && !report.is_empty()) write_baseline(report, covers);
  if (report.has_errors() || report.is_empty()) return exit_wrong_call;
  return report.fails_gate() && new_baseline.empty() ? exit_gate_failed : exit_ran;
}

}  // namespace cldrift::cli
