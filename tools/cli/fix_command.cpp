// `cldrift fix`.
#include <algorithm>
#include <csignal>
#include <iostream>

#include <fmt/core.h>
#include <unistd.h>

#include "driver/exec/process_pool.h"
#include "driver/fix_all.h"
#include "report/escape.h"
#include "report/summary.h"
#include "tools/cli/job_options.h"
#include "tools/cli/report_options.h"

namespace cldrift::cli {
namespace {

constexpr std::array ending_signals{SIGINT, SIGTERM, SIGHUP, SIGQUIT};

void end_unwritten(int signal) {
  constexpr std::string_view message = "cldrift: interrupted; no file was changed\n";
  std::ignore = ::write(STDERR_FILENO, message.data(), message.size());
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void watch_signals() {
  std::signal(SIGPIPE, SIG_IGN);  // a closed pipe is then an error like any other
  for (const int signal : ending_signals)
    if (std::signal(signal, end_unwritten) == SIG_IGN) std::signal(signal, SIG_IGN);
}

// Once the first file is being written, the program runs to its end.
void write_all(const std::vector<driver::Change>& changes) {
  sigset_t held;
  sigemptyset(&held);
  for (const int signal : ending_signals) sigaddset(&held, signal);
  sigprocmask(SIG_BLOCK, &held, nullptr);
  driver::write_changes(changes);
  if (!changes.empty()) std::cerr << "cldrift: wrote " << report::counted(changes.size(), "file") << '\n';
}

// Programs that apply a patch skip the lines before it.
std::string notes_of(const driver::Repaired& repaired, bool applied) {
  std::string text;
  for (const auto& [place, message] : repaired.notes)
    text +=
        report::escaped(fmt::format("{}:{}:{}: {}", place.file, place.line, place.column, message)) + "\n";
  for (const std::string& reminder : repaired.reminders) text += report::escaped(reminder) + "\n";
  const auto is_broken = [](const report::File& file) { return !file.errors.empty(); };
  if (const auto broken = std::ranges::count_if(repaired.report.files, is_broken); broken > 0)
    text += fmt::format("{} could not be checked; ", report::counted(broken, "file"));
  const std::string warnings = report::counted(repaired.warnings_before, "warning");
  const std::size_t files = repaired.changes.size();
  if (files == 0) return text + fmt::format("{}; nothing to change\n", warnings);
  return text + fmt::format("{} before, {} after; {} {}\n\n", warnings, repaired.warnings_after,
                            applied ? "writing" : "--apply would write", report::counted(files, "file"));
}

struct Fix {
  JobOptions what;
  ReportOptions how;
  std::string until = "no-warning";
  bool apply = false;
  bool includes_math = false;

  int run() const {
    if (!apply) return show_and_write();
    watch_signals();
    try {
      return show_and_write();
    } catch (const driver::Interrupted& interrupted) {
      end_unwritten(interrupted.signal);
      return exit_wrong_call;
    } catch (const driver::PartlyWritten&) {
      throw;
    } catch (const std::exception& error) {
      throw ir::InputError(fmt::format("{}; no file was changed", error.what()));
    }
  }

  // All that can fail comes before the first file is written.
  int show_and_write() const {
    const driver::Job job = what.job();
    if (!how.new_baseline.empty()) throw ir::InputError("give --write-baseline to `cldrift check`");
    refuse_to_overwrite(job, how.output);
    const driver::Repaired repaired = driver::fix(job, {how.least(), until == "identical", includes_math});
    for (const report::File& file : repaired.report.files)
      refuse_to_overwrite({.paths = {file.path}}, how.output);
    for (const driver::Change& change : repaired.changes)
      refuse_to_overwrite({.paths = {change.path}}, how.output);
    if (apply) driver::check_writable(repaired.changes);
    const int status = show(repaired);
    if (apply) write_all(repaired.changes);
    return status;
  }

  int show(const driver::Repaired& repaired) const {
    std::string text = notes_of(repaired, apply);
    const report::Report& report = repaired.report;
    if (how.format != "text" || (report.is_empty() && !report.has_errors())) {
      if (!report.is_empty()) std::cerr << text;
      return how.deliver(report) == exit_wrong_call ? exit_wrong_call : exit_ran;
    }
    const driver::Patch patch = driver::patch_of(repaired.changes);
    // A patch has to be whole and exact, but not where only a person can read it.
    if (how.output.empty() && isatty(STDOUT_FILENO) != 0)
      text =
          report::escaped_lines(text + patch.own) +
          (patch.library.empty()
               ? ""
               : "The portable functions for that block are not shown; with -o FILE, the patch has them.\n");
    else
      text += patch.own + patch.library;
    if (report.has_errors()) std::cerr << report::problems(report);
    write(text, how.output);
    return report.has_errors() ? exit_wrong_call : exit_ran;
  }
};

}  // namespace

Command fix_command() {
  const auto fix = std::make_shared<Fix>();
  Command command{"fix", "Show checked repairs as a diff, or write them", {}, [fix] { return fix->run(); }};
  fix->what.declare_question(command);
  command.options.push_back({"--apply", &fix->apply, "", "Write the repairs: to every file, or to none"});
  command.options.push_back({"--until", &fix->until, "no-warning|identical",
                             "'identical' pins every choice that an edit can, and lists what still blocks"});
  command.options.push_back({"--include-math", &fix->includes_math, "",
                             "Include cldrift_math.h, in place of a copy of the functions that are needed"});
  fix->what.declare_effort(command);
  fix->what.declare_policy(command);
  fix->how.declare(command);
  return command;
}

}  // namespace cldrift::cli
