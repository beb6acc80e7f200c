// Follows up a difference that a search has noticed, and keeps the best witness for each place.
#pragma once

#include "checker/search/searches.h"
#include "checker/witness/confirm.h"

namespace cldrift::checker {

struct Sighting {
  ValueId site;
  Divergence::Kind kind;
  Severity severity;
  bool loses_digits;
  bool is_lifelike = false;  // only of a warning
};

// Runs the candidate's second platform against the first, which has just run, and follows up each divergence
// that would improve on the records. Afterwards the runner holds the first run again. Gives what it saw.
std::vector<Sighting> pursue(SearchState& state, const Candidate& candidate);

}  // namespace cldrift::checker
