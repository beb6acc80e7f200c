// A witness that has just been replayed from its bytes, and what the verdicts learn from it.
#pragma once

#include "checker/verdicts.h"
#include "checker/witness/pair_runner.h"

namespace cldrift::checker {

using PlatformPair = std::array<const CompiledPlatform*, 2>;

struct Replayed {
  const ir::Launch& launch;
  PlatformPair pair;
  const Divergence& divergence;
  std::optional<ValueId> lost;  // the second platform does nothing but destroy the compensation here
};

// These throw Contradiction. `all` is all in which the two runs differ.
void record_witness(const Problem& problem, Verdicts& verdicts, const Replayed& witness,
                    const Differences& all, Engine engine);
void record_gaps(const Problem& problem, Verdicts& verdicts, const ir::Launch& launch, PlatformPair pair,
                 const Differences& all);

}  // namespace cldrift::checker
