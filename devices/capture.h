// Runs a program under the capture layer, and turns its records into a folder that `cldrift check` takes.
#pragma once

#include <filesystem>

#include "devices/records.h"

namespace cldrift::devices {

// Gives the program's exit status as a shell would. `kept_kernel` may be empty. Throws ir::InputError.
int run_recorded(const std::vector<std::string>& command, const std::string& records_path,
                 const std::string& kept_kernel);

struct Captured {
  std::size_t programs = 0;
  std::size_t kernels = 0;
  std::size_t feeds = 0;
  std::string kept_source;  // the file of the kernel whose launch was kept
  std::vector<std::string> warnings;
};

inline constexpr const char* capture_mark = "capture.json";
inline constexpr const char* kept_launch_name = "launch.json";

// Replaces the files of an earlier capture. Throws ir::InputError.
Captured write_capture(const Records& records, const std::filesystem::path& folder);

}  // namespace cldrift::devices
