// The ranges of what a kernel has read in the recorded launches.
#pragma once

#include "devices/footprint.h"

namespace cldrift::devices {

// Which bytes of each buffer some launch may have read as its input. A buffer is absent if any byte may be.
using BytesRead = std::map<ir::ObjectId, std::vector<bool>>;
BytesRead bytes_read(const Records& records, const Records::KernelKey& key, const ir::Kernel& kernel,
                     const ir::Flow& flow);

struct SeenRange {
  std::string name;  // of the argument, or of one of its fields
  ir::Scalar scalar;
  ir::Bits low = 0;
  ir::Bits high = 0;
  bool is_finite = true;  // otherwise there is no range
};

// `read` may be null. What was not read, or is not known, has no entry.
std::vector<SeenRange> ranges_of(const ir::Object& object, const Records::Argument& seen,
                                 const std::vector<bool>* read);

}  // namespace cldrift::devices
