// `cldrift probe`.
#include <algorithm>
#include <iostream>

#include <fmt/format.h>

#include "devices/probe.h"
#include "driver/inputs/profiles.h"
#include "tools/cli/device_options.h"

namespace cldrift::cli {
namespace {

struct Probe {
  DeviceOptions where;
  std::string name;
  std::string output;

  int run() const {
    const devices::Probe probe;
    if (where.exports()) {
      probe.bundle().write(where.export_folder);
      write(
          fmt::format("run `cldrift-device {0}` where the device is, and then `cldrift probe --results {0} "
                      "-o NAME.json`\n",
                      where.export_folder));
      return exit_ran;
    }
    const std::vector<devices::Results> results = where.results_of(probe.bundle());
    if (results.size() > 1) {
      Words names(results.size());
      std::ranges::transform(results, names.begin(), [](const auto& each) {
        return fmt::format("{} ({})", each.device.name, each.device.platform);
      });
      std::ranges::sort(names);
      if (names.front() != names.back())
        throw ir::InputError(fmt::format("a profile is of one device; pick one of these with --device:\n  {}",
                                         fmt::join(names, "\n  ")));
    }
    auto [file, left_out] = probe.measure(results[0]);
    fp_models::Profile& profile = file.profile;
    const std::string stem = std::filesystem::path(output).stem();
    profile.name = !name.empty() ? name : (!stem.empty() ? stem : profile.device->name);
    write(driver::to_json(file), output);
    std::cerr << fmt::format("{} ({} {})\n{}", profile.device->name, profile.device->platform,
                             profile.device->driver, devices::summary_of(file));
    for (const std::string& line : left_out) std::cerr << "not measured: " << line << '\n';
    return exit_ran;
  }
};

}  // namespace

Command probe_command() {
  const auto probe = std::make_shared<Probe>();
  Command command{
      "probe",
      "Measure which freedoms a device takes and which prescribed values it gets wrong, and write its "
      "profile",
      {{"--name", &probe->name, "NAME", "What reports call the profile; by default, its file's name"},
       {"-o", &probe->output, "FILE", "Write the profile to this file instead of standard output"}},
      [probe] { return probe->run(); }};
  probe->where.declare(command);
  command.footer = "`cldrift check --platforms FILE,nvidia` then compares the device with another.";
  return command;
}

}  // namespace cldrift::cli
