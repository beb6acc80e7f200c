// Launches on random platforms of the model, held against the claims at every operation.
#pragma once

#include <span>

#include "checker/generate/random.h"
#include "executor/run.h"
#include "tests/fuzz/claims.h"

namespace cldrift::fuzz {

// Two runs of a launch were first seen to differ at a site, in this work-item.
struct Difference {
  ValueId site{};
  const ir::Launch* launch = nullptr;
  executor::Item item = 0;
  std::vector<executor::Event> events;  // all of that work-item's, in both runs
};

struct Trials {
  unsigned pairs = 0;                    // of runs that were compared
  std::vector<const ir::Launch*> clean;  // the launches of which no run broke an assumption
  std::map<ValueId, Difference> differences;
  std::optional<ValueId> race;  // an access that raced
};

// The launches have to outlive the result. Throws Fault.
Trials refute_by_trials(const Claims& claims, const Lemmas& lemmas, std::span<const ir::Launch> launches,
                        checker::Random& random);

}  // namespace cldrift::fuzz
