// Holds the reports against a platform that the model has no part in: the kernel as LLVM optimises it.
#pragma once

#include <span>

#include "tests/fuzz/claims.h"

namespace cldrift::fuzz {

struct Consultation {
  bool is_lowered = false;  // the frontend knows every operation that the optimiser made
  unsigned pairs = 0;       // of runs that were compared
  unsigned unlike = 0;      // those of them whose results differ, as the claims allow
};

// Both kernels run as written. Throws Fault.
Consultation consult_oracle(const Claims& claims, ir::Kernel optimised, std::span<const ir::Launch> launches);

}  // namespace cldrift::fuzz
