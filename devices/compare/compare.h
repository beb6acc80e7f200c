// `cldrift compare`: how far whole runs of a program drift apart, and which kernels are to blame.
#pragma once

#include <functional>

#include "report/drift.h"

namespace cldrift::devices {

struct Comparing {
  std::vector<std::string> command;
  std::vector<std::string> devices;
  std::vector<std::string> records;  // folders, in place of a command
  std::vector<std::string> tolerances;
  std::vector<std::string> buffers;
  std::string step_kernel;
  unsigned mebibytes = 0;  // for one run; zero is the default
  unsigned max_runs = 24;
  bool skips_blame = false;
  bool accepts_sample = false;
  std::function<void(const std::string&)> announce;
  std::function<void(const report::LaunchGaps&)> each_launch;

  bool is_on_one_device() const { return records.empty() && devices.size() < 2; }
};

struct Compared {
  report::Drift drift;  // it has errors if a run failed, and then holds what was recorded
  int interruption = 0;
};

// Throws ir::InputError if the call is wrong.
Compared compare(const Comparing& comparing);

}  // namespace cldrift::devices
