// `cldrift init`.
#include <iostream>

#include <fmt/core.h>

#include "driver/init.h"
#include "driver/project/config.h"
#include "tools/cli/job_options.h"

namespace cldrift::cli {
namespace {

struct Init {
  std::string folder = ".";
  std::string output;
  Words build_options;

  int run() const {
    const std::string path =
        output.empty() ? (support::Path(folder) / driver::config_name).lexically_normal().string() : output;
    if (!std::filesystem::is_directory(folder))
      throw ir::InputError(fmt::format("{} is not a folder", folder));
    if (std::filesystem::exists(path))
      throw ir::InputError(fmt::format("{} exists already; '-o -' prints a new one instead", path));
    driver::Job job = default_job();
    job.paths = {folder};
    job.build_options = build_options;
    write(driver::starting_config(job), path);
    if (path != "-")
      std::cerr << "cldrift: wrote " << path << "; fill in what it lists as missing, and run `cldrift check "
                << folder << "`\n";
    return exit_ran;
  }
};

}  // namespace

Command init_command() {
  const auto init = std::make_shared<Init>();
  return {"init",
          "Write a starting cldrift.toml, which lists the macros and headers that are missing",
          {{"folder", &init->folder, "FOLDER", "The top of the project; the working folder by default"},
           {"-o", &init->output, "FILE", "Write to this file instead, or with '-' to standard output"}},
          [init] { return init->run(); },
          &init->build_options,
          true};
}

}  // namespace cldrift::cli
