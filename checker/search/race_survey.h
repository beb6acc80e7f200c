// Runs whole launches to see which accesses race, and whether a host can avoid it.
#pragma once

#include "checker/search/state.h"

namespace cldrift::checker {

struct RaceFault {
  executor::Race race;
  std::vector<Sample> samples;  // in which it shows
};

// The races that the kernel's own text decides: only degenerate launches avoid them, or they update an
// element that data picks. The verdicts learn of every race that is seen.
std::vector<RaceFault> survey_races(SearchState& state, fp_models::Schedule schedule);

}  // namespace cldrift::checker
