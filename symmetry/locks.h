// Spin locks, and the accesses that they keep apart.
#pragma once

#include <set>

#include "symmetry/spins.h"

namespace cldrift::symmetry {

// One word, which is 0 while it is free. Only its holder frees it, and does so before it ends. So there is at
// most one holder at a time, and a launch that ends leaves the word as it found it.
struct Lock {
  std::vector<ValueId> atomics;
  ir::Scope scope =
      ir::Scope::work_group;  // within which each holder's accesses happen before the next one's
  std::set<ValueId> guarded;  // the accesses to its own space that only a holder makes
};
std::vector<Lock> locks_in(const fp_models::Model& model);

}  // namespace cldrift::symmetry
