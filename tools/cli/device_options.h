// The options that say where a bundle runs, which `replay` and `probe` share.
#pragma once

#include "devices/bundle.h"
#include "ir/request.h"
#include "tools/cli/command.h"

namespace cldrift::cli {

struct DeviceOptions {
  devices::RunOptions how;
  std::string export_folder;
  std::string results_path;

  void declare(Command& command) {
    command.options.insert(command.options.end(),
                           {{"--device", &how.device, "TEXT",
                             "Only the devices with this text in their name or their platform's"},
                            {"--export", &export_folder, "DIR",
                             "Run nothing, and write a bundle that cldrift-device runs elsewhere"},
                            {"--results", &results_path, "DIR",
                             "Run nothing, and take the results that cldrift-device wrote elsewhere"},
                            {"--time-limit", &how.time_limit, "SECONDS", "For one launch; the default is 20"},
                            {"-j", &how.jobs, "N", "Processes for each device; the default is 1"}});
  }

  bool exports() const {
    if (!export_folder.empty() && !results_path.empty())
      throw ir::InputError("--export comes before the run and --results after it; give one of them");
    return !export_folder.empty();
  }

  std::vector<devices::Results> results_of(const devices::Bundle& bundle) const {
    if (results_path.empty()) return bundle.run(how);
    std::vector<devices::Results> results = bundle.read_results(results_path);
    std::erase_if(results,
                  [&](const devices::Results& each) { return !devices::is_named(each.device, how.device); });
    if (results.empty())
      throw ir::InputError("no device in " + results_path + " is named '" + how.device + "'");
    return results;
  }
};

}  // namespace cldrift::cli
