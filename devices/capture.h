// Turns the records of the capture layer into a folder that `cldrift check` takes.
#pragma once

#include <filesystem>

#include "devices/records.h"
#include "ir/flow.h"

namespace cldrift::devices {

struct Captured {
  std::size_t programs = 0;
  std::size_t kernels = 0;
  std::size_t feeds = 0;
  std::string kept_source;  // the file of the kernel whose launch was kept
  std::vector<std::string> warnings;
};

inline constexpr const char* capture_mark = "capture.json";
inline constexpr const char* kept_launch_name = "launch.json";

// The text that `--input` and `--observed` take.
std::string launch_file_of(const Records::Kept& kept, const ir::Kernel& kernel, const ir::Flow& flow);

// Replaces the files of an earlier capture. Throws ir::InputError.
Captured write_capture(const Records& records, const std::filesystem::path& folder);

}  // namespace cldrift::devices
