// How the recorded launches shared memory: between the arguments of one, and from one to the next.
#pragma once

#include "devices/footprint.h"
#include "devices/recorded_sources.h"

namespace cldrift::devices {

// A kernel that was launched, and that cldrift compiles.
struct Launched {
  std::string file;
  ir::Kernel kernel;
  std::optional<OtherBuilds> others;
  ir::Flow flow{kernel};

  // In any of its builds.
  bool reads(unsigned index) const {
    return !flow.readers[ir::ObjectId{index}].empty() || (others && others->read.contains(index));
  }
  bool writes(unsigned index) const {
    return !flow.writers[ir::ObjectId{index}].empty() || (others && others->written.contains(index));
  }
};
using LaunchedKernels = std::map<Records::KernelKey, Launched>;

// The arguments that shared memory in a way that the kernel may have noticed. It has not, if all that it
// wrote through one was touched through the other only by an earlier read of the same work-item.
std::set<std::string> overlapping(const Records& records, const Records::KernelKey& key,
                                  const Launched& launched);

struct Feed {
  std::optional<Records::ArgumentKey> feeder;  // of the first launch that had one which `fed-by` can name
  bool has_others = false;                     // whose results may differ between platforms
};
// For each argument that is read.
std::map<Records::ArgumentKey, Feed> feeds_of(const Records& records, const LaunchedKernels& kernels);

}  // namespace cldrift::devices
