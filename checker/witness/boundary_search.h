// Moves one input at a time until a decision sits on its boundary, where the least difference flips it.
#pragma once

#include <functional>

#include "checker/problem.h"
#include "checker/witness/pair_runner.h"

namespace cldrift::checker {

struct Boundary {
  ValueId decision;
  const CompiledPlatform& other;  // where this platform already gives it other operands, a flip is likeliest
  bool guards_barrier = false;    // so the rest of the group has to stay on one side
};

// `visit` gets each sample on or next to a boundary, with its `ieee` run on the runner, and says whether to
// go on.
void steer(const Problem& problem, PairRunner& runner, const Boundary& target, Sample start, Random& random,
           const std::function<bool(const Sample&)>& visit);

}  // namespace cldrift::checker
