// Witnesses whose two runs differ in more than a platform's choices: in the local size, in a macro, or in how
// a race comes out.
#pragma once

#include <functional>

#include "checker/search/searches.h"

namespace cldrift::checker {

struct Side {
  const Model* model;
  ir::Geometry shape;
  fp_models::Schedule schedule;
  std::string label;  // "in groups of 8"
};

struct Contrast {
  std::array<Side, 2> sides;
  bool allows_races = false;
  std::function<bool(const Gap&)> counts;
  bool counts_nonfinite = false;
};

struct Shown {
  report::Finding finding;  // an `order-dependence` with its witness, and no place, message or causes yet
  std::string note;
  Gap gap;
};

// Runs both sides on the sample's arguments. If both end cleanly and leave a gap that is not acceptable, the
// launch is replayed from its bytes, and the store is recorded as witnessed.
std::optional<Shown> show(SearchState& state, const Contrast& contrast, const Sample& sample);

}  // namespace cldrift::checker
