// Keeps every OpenCL call in a child process, so that a crash or a hang costs one launch.
#pragma once

#include <chrono>

#include "bundle.h"

namespace cldrift::device {

struct Limits {
  std::chrono::seconds time{20};  // for one launch; building its programs gets ten times as long
  unsigned workers = 1;
  bool risky = false;  // whether risky launches run
};

// Throws if a driver crashes or hangs.
std::vector<Identity> list_devices(const Limits& limits);
// One result for each launch, from the device at that place in the list.
std::vector<Result> run_bundle(const Bundle& bundle, std::size_t device, const Limits& limits);

}  // namespace cldrift::device
