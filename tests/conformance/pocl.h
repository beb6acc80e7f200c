// Runs kernels on PoCL, an implementation of OpenCL that shares no arithmetic with the executor.
#pragma once

#include "devices/bundle.h"
#include "tests/support/execution.h"

namespace cldrift::tests {

// What a run left in each buffer and image.
using Outputs = ir::IndexVector<ir::ObjectId, Bytes>;

// Any failure throws, a missing PoCL included.
class PoclProgram {
 public:
  // It is built as near to `ieee` as OpenCL can ask for: no contraction, and correctly rounded division.
  PoclProgram(const std::string& source, const Words& options);

  // `kernel` gives the name, and the role and format of each argument.
  Outputs run(const ir::Kernel& kernel, const ir::Launch& launch) const;

 private:
  devices::Program program_;
};

// A line for each of the first few places where the outputs are not what the executor's run left. Padding
// does not count, and NaNs are alike.
struct Comparison {
  Words differences;
  std::size_t undefined = 0;  // scalars that the executor holds to have no defined value
};
Comparison compare(const ir::Kernel& kernel, Execution& execution, const Outputs& outputs,
                   Real tolerance = 0);

}  // namespace cldrift::tests
