// How a gap grows with the sizes that the user has left open.
#pragma once

#include "checker/verdicts.h"

namespace cldrift::checker {

// The gap is at most `factors[0] * n^(power - 1) + factors[1] * n^power`, for each n from 1 to `limit` that
// none of the sizes exceeds, and given that all decisions agree.
struct Growth {
  ir::ObjectId result{};
  Measure measure = Measure::absolute;
  std::vector<std::string> sizes;
  int power = 0;
  std::array<Real, 2> factors{};
  Real limit = 0;
};

std::vector<Growth> growth_of_gaps(const Problem& problem, const bounds::Bounds& known);

}  // namespace cldrift::checker
