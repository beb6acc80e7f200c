// All that looks for witnesses. None of it proves anything.
#pragma once

#include "checker/search/state.h"

namespace cldrift::checker {

// Varies the order of work-items and the width of sub-groups; and, apart from those, the arithmetic.
void search_schedules(SearchState& state);
void search_arithmetic(SearchState& state);
// A short search, so that no ranges are divided for a site that has an easy witness.
void glance(SearchState& state);
// Searches on from launches that another engine found, whose pinned values stay as they are.
void search_from(SearchState& state, const Sample& start);
// Tries each alternative that would destroy a compensation, alone.
void search_compensation(SearchState& state);
// Tries to make part of a group skip a barrier.
void search_barriers(SearchState& state);

// Asks the solvers for launches that get to the open sites which no run has reached; and for witnesses.
void reach_by_solvers(SearchState& state);
void search_by_solvers(SearchState& state);
// A solver's witness settles a site with any difference. This looks there for the graver ones, and ranks
// them.
void complete_findings(SearchState& state);

// A short search against all that is proved. What it finds there is a contradiction.
void test_proofs(SearchState& state);
// From here on, launches meet the conditions that the provers have found.
void presume_conditions(SearchState& state);
// These attack the ground rules: that plain inputs give no subnormal and nothing undefined, and that the
// local size and the macros stay the same.
void search_subnormals(SearchState& state);
void search_ground_rules(SearchState& state);
void search_group_sizes(SearchState& state);
void search_ties(SearchState& state);
// Looks for races where there is no proof, and briefly where there is one.
void search_races(SearchState& state);
void compare_variants(SearchState& state);

// Climbs to inputs and platforms with wider gaps, and takes loops towards their stated lengths.
void search_gaps(SearchState& state);
// Runs the launches that showed the largest gaps whole, so that those count as witnessed.
void witness_widest_gaps(SearchState& state);
// Tries each jump again with smooth tables, and with other values of the parameters of its arms.
void weigh_effects(SearchState& state);
// Shrinks the witness of each finding.
void polish(SearchState& state);

}  // namespace cldrift::checker
