// `cldrift replay`.
#include <algorithm>

#include <fmt/core.h>

#include "devices/replay.h"
#include "driver/inputs/profiles.h"
#include "report/json.h"
#include "support/files.h"
#include "tools/cli/device_options.h"

namespace cldrift::cli {
namespace {

struct Replay {
  DeviceOptions where;
  Words reports;
  Words kernels;
  Words profiles;
  std::string severity = "low";
  std::string format = "text";
  std::string output;

  report::Report chosen_from(const std::string& path) const {
    const std::string text = support::read_file(path);
    report::Report report;
    try {
      report = report::from_json(text);
    } catch (const ir::InputError& error) {
      throw ir::InputError(
          fmt::format("{} is no report of `cldrift check --format json`: {}", path, error.what()));
    }
    for (report::File& file : report.files)
      for (report::Kernel& kernel : file.kernels)
        std::erase_if(kernel.findings, [&](const report::Finding& finding) {
          return finding.severity < report::named<report::Severity>(severity) ||
                 (!kernels.empty() && std::ranges::count(kernels, kernel.name) == 0);
        });
    return report;
  }

  int run() const {
    std::vector<driver::ProfileFile> known =
        profiles.empty() ? driver::shipped_profile_files() : std::vector<driver::ProfileFile>{};
    std::ranges::transform(profiles, std::back_inserter(known), driver::profile_named);
    devices::Witnesses witnesses(std::move(known));
    for (const std::string& path : reports) {
      if (std::error_code ignored; std::filesystem::equivalent(path, output, ignored))
        throw ir::InputError(fmt::format("-o would overwrite {}, which is being replayed", path));
      witnesses.add(chosen_from(path), std::filesystem::path(path).parent_path());
    }
    if (witnesses.bundle().empty()) {
      write(format == "json" ? to_json(devices::Replay{}) : "there is no witness to replay\n", output);
      return exit_ran;
    }
    if (where.exports()) {
      witnesses.export_to(where.export_folder);
      write(
          fmt::format("run `cldrift-device {0}` where the device is, and then `cldrift replay "
                      "{0}/report.json --results {0}`\n",
                      where.export_folder));
      return exit_ran;
    }
    const devices::Replay replay = witnesses.judge(where.results_of(witnesses.bundle()));
    write(format == "json" ? to_json(replay) : to_text(replay), output);
    return replay.has_outside() ? exit_gate_failed : exit_ran;
  }
};

}  // namespace

Command replay_command() {
  const auto replay = std::make_shared<Replay>();
  Command command{
      "replay",
      "Run the witnesses of a report on real OpenCL devices",
      {{"reports", &replay->reports, "REPORT", "What `cldrift check --format json` wrote", true},
       {"--kernel", &replay->kernels, "NAME", "Only these kernels", false, true},
       {"--severity", &replay->severity, "low|medium|high", "Only findings of at least this severity"},
       {"--risky", &replay->where.how.risky, "", "Also run the witnesses that may hang or overrun"},
       {"--platforms", &replay->profiles, "PROFILE",
        "The profiles to predict with, in place of the shipped ones", false, true},
       {"--format", &replay->format, "text|json", "The form of the output"},
       {"-o", &replay->output, "FILE", "Write to this file instead of standard output"}},
      [replay] { return replay->run(); }};
  replay->where.declare(command);
  command.footer = "The exit status is 1 if a device leaves a result that no platform may.";
  return command;
}

}  // namespace cldrift::cli
