// `cldrift compare`.
#include <csignal>
#include <fstream>
#include <iostream>
#include <set>

#include <fmt/core.h>
#include <unistd.h>

#include "devices/compare/compare.h"
#include "report/escape.h"
#include "support/files.h"
#include "support/paths.h"
#include "tools/cli/command.h"

namespace cldrift::cli {
namespace {

using Verdict = report::Drift::Verdict;

void say(const std::string& message) { std::cerr << "cldrift: " << report::escaped_lines(message) << '\n'; }

struct Compare {
  devices::Comparing asked;
  std::string format = "text";
  std::string output;

  bool writes_file() const { return !output.empty() && output != "-"; }

  // Before the runs, which may take long.
  void check_call() const {
    if (asked.command.empty() == asked.records.empty())
      throw ir::InputError(
          "name a program, as in `cldrift compare -- ./program ARGUMENTS`, or else give --records twice");
    if (asked.records.size() == 1)
      throw ir::InputError("give --records once for each run, and so at least twice");
    std::set<support::Path> folders;
    for (const std::string& folder : asked.records)
      if (!folders.insert(support::real_path(folder)).second)
        throw ir::InputError(fmt::format("--records names {} twice", folder));
    if (asked.devices.size() > (asked.records.empty() ? 2 : 0))
      throw ir::InputError("--device names one or two devices on which to run a program");
    if (!writes_file()) return;
    const support::Path path = support::real_path(output);
    if (std::filesystem::is_directory(path) ||
        access((exists(path) ? path : path.parent_path()).c_str(), W_OK) != 0)
      throw ir::InputError(fmt::format("cannot write {}", output));
    for (const std::string& word : asked.command)
      if (exists(path) && support::real_path(word) == path)
        throw ir::InputError(fmt::format("-o would overwrite {}, which the program is given", output));
  }

  void write_json(const report::Drift& drift, const std::string& launches) const {
    std::ifstream lines(launches);
    std::ofstream file;
    if (writes_file()) file.open(output);
    std::ostream& out = writes_file() ? file : std::cout;
    report::write_json(drift, lines, out);
    if (!out.flush())
      throw ir::InputError(fmt::format("cannot write {}", writes_file() ? output : "to standard output"));
  }

  devices::Compared compare_and_report() {
    const support::TemporaryFile launches("");
    std::ofstream lines(launches.path);
    asked.announce = say;
    asked.each_launch = [&](const report::LaunchGaps& launch) {
      if (format == "json") lines << report::to_json(launch) << '\n';
    };
    devices::Compared compared = devices::compare(asked);
    if (!lines.flush())
      throw ir::InputError(fmt::format("cannot write {}; is the disk full?", launches.path));
    if (compared.drift.runs.empty()) return compared;
    if (format == "json")
      write_json(compared.drift, launches.path);
    else
      write(format == "html" ? report::to_html(compared.drift) : report::to_text(compared.drift), output);
    return compared;
  }

  int run() {
    check_call();
    const auto [drift, interruption] = compare_and_report();
    const bool is_gate = !asked.tolerances.empty();
    // Where the report is not text on standard output, a person still has to learn what went wrong.
    if (drift.errors.empty() && (format != "text" || writes_file())) {
      for (const std::string& finding :
           drift.verdict >= Verdict::beyond_tolerance ? findings_of(drift) : Words())
        say(finding);
      say(verdict_of(drift));
    }
    for (const std::string& error : drift.errors) say("error: " + error);
    if (interruption != 0) {
      std::signal(interruption, SIG_DFL);
      std::raise(interruption);
    }
    if (!drift.errors.empty() || (is_gate && drift.verdict == Verdict::undecided)) return exit_wrong_call;
    return drift.verdict == Verdict::beyond_tolerance ? exit_gate_failed : exit_ran;
  }
};

}  // namespace

Command compare_command() {
  const auto compare = std::make_shared<Compare>();
  devices::Comparing& asked = compare->asked;
  Command command{
      "compare",
      "Run a program under several platforms, and measure how far its results drift apart",
      {{"--device", &asked.devices, "TEXT",
        "Twice, the two devices to compare; once, the device that stands in for several platforms"},
       {"--records", &asked.records, "DIR",
        "Run nothing, and compare what the layer recorded elsewhere; once for each run"},
       {"--tolerance", &asked.tolerances, "GAP",
        "Exit with 1 beyond this gap: abs:1e-6, rel:1e-5, ulp:4 or 0; out=abs:1e-6 for one buffer"},
       {"--buffer", &asked.buffers, "NAME", "Compare only the arguments of these names", false, true},
       {"--step", &asked.step_kernel, "KERNEL", "Count a step at each launch of this kernel"},
       {"--no-blame", &asked.skips_blame, "", "Make no further runs to find the kernels to blame"},
       {"--max-runs", &asked.max_runs, "N",
        "Stop looking for the blame after so many runs in all; the default is 24"},
       {"--disk-limit", &asked.mebibytes, "MIB",
        "For the contents of one run, beyond half of which it is sampled; the default is 1024"},
       {"--accept-sample", &asked.accepts_sample, "",
        "Let a sampled run meet the tolerance if every gap in the sample does"},
       {"--format", &compare->format, "text|json|html", "JSON holds every launch, and HTML plots the gaps"},
       {"-o", &compare->output, "FILE", "Write to this file instead of standard output"}},
      [compare] { return compare->run(); },
      &asked.command};
  command.footer =
      "The program and its arguments follow '--'. It runs several times, and each run may write the "
      "program's own output "
      "files, which then hold what the last run computed. The exit status is 1 if the runs are beyond the "
      "tolerance or "
      "their launches part, and 2 if a run fails or the tolerance cannot be judged.";
  return command;
}

}  // namespace cldrift::cli
