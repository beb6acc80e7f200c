// Bundles that show whether pinned kernels give the same bits on real devices, and what pinning costs there.
#pragma once

#include <set>

#include <nlohmann/json_fwd.hpp>

#include "driver/kernel_task.h"

namespace cldrift::fuzz {

// A file before and after `fix --until identical`.
struct PinnedFile {
  driver::KernelTask before;
  driver::KernelTask after;
  std::vector<ir::Kernel> kernels;  // after; only those that are proved identical
  std::set<std::string> pinned;     // those of them that were not before
};

// Writes the bundles `bits` and `cost` into the folder. The reply gets the format of each kernel's results.
void export_pinned(const PinnedFile& file, const std::string& folder, nlohmann::json& reply);

}  // namespace cldrift::fuzz
