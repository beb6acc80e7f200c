// What a loop's variables can come to in at most so many trips, from the terms of one trip.
#pragma once

#include <span>

#include "bounds/term.h"

namespace cldrift::bounds {

struct Carried {
  Use start;
  TermPtr self;  // the leaf that stands for it at the head of the loop
  Known within;  // the terms of the trip hold while every variable is within this
  Use next;
};

struct ClosedForm {
  Known known;
  Use value;  // the same, as a term of the starts, for the loops around this one
};

// For each variable that feeds itself. They hold for one trip more than all variables have stayed `within`,
// so where they lie inside that, they hold for all trips. Terms before `first_serial` are from before the
// loop.
std::vector<std::optional<ClosedForm>> closed_forms(std::span<const Carried> variables, Real trips,
                                                    std::uint64_t first_serial, Terms& terms,
                                                    std::uint64_t& work);

// The most that x reaches if it starts at most at `start`, and x' <= factor * x + added.
Real after_trips(Real start, Real factor, Real added, Real trips);

}  // namespace cldrift::bounds
