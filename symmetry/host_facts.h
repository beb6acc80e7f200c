// The natural facts about a host that may keep two accesses apart. None holds only in a degenerate launch.
#pragma once

#include "fp_models/model.h"
#include "symmetry/conditional_prover.h"

namespace cldrift::symmetry {

struct SymbolicAccess {
  std::vector<Sum> address;  // an offset in bytes, or the coordinates of a texel
  std::int64_t size = 1;
  Formula path;
};

struct Meeting {
  std::array<SymbolicAccess, 2> accesses;  // the first writes
  bool both_write = false;
  // The object is read where it is written, as in `hist[px[i]]++`. Then equal indices are the kernel's fault.
  bool updates = false;
  ir::Space space = ir::Space::global;
};

// Sets of conditions, the most natural first.
std::vector<Conditions> offers_for(const Meeting& meeting, const fp_models::Model& model, Symbols& symbols);

// Those under which a test of an id against a size comes out alike throughout a group.
std::vector<Conditions> offers_for_uniform(const Formula& test, const ir::Kernel& kernel, Symbols& symbols);

}  // namespace cldrift::symmetry
