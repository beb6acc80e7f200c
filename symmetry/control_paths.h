// The ways to a location, and the stretches of code that no barrier cuts.
#pragma once

#include <set>

#include "fp_models/model.h"

namespace cldrift::symmetry {

// Of a kernel whose loops are reducible.
class ControlPaths {
 public:
  explicit ControlPaths(const fp_models::Model& model);

  // The predecessors, but for the ends of loops that lead back here.
  ir::IndexVector<ir::LocationId, std::vector<ir::LocationId>> entries;
  ir::IndexVector<ir::LocationId, ir::LocationId> dominator;  // the immediate one
  ir::IndexVector<ir::LocationId, std::size_t> rank;          // in `Flow::order`

  bool dominates(ir::LocationId above, ir::LocationId below) const;
};

// The guards that decide, directly or not, whether and how often a location runs.
std::vector<ir::ValueId> tests_before(const fp_models::Model& model, ir::LocationId at);

// What runs, or not, behind a test that cannot be decided, and where its arms meet again.
struct Region {
  std::set<ir::LocationId> locations;
  std::optional<ir::LocationId> join;
};
// Nothing if they meet in several places.
std::optional<Region> region_behind(const fp_models::Model& model, ir::LocationId fork);

// Whether a barrier orders the accesses of a whole group to this space.
bool separates(const ir::Op& op, ir::Space space);
// The loops in which every trip passes such a barrier.
std::set<const ir::Loop*> loops_in_step(const fp_models::Model& model, ir::Space space);

// An operation that runs after the start of an interval, once these loops around that start have gone round,
// the innermost first.
struct Reached {
  ir::ValueId op{};
  std::vector<const ir::Loop*> turned;
};
// All that a work-item can do from the start of the kernel, or from one barrier, until the next.
struct Interval {
  std::optional<ir::ValueId> after;
  std::vector<Reached> accesses;
};
std::vector<Interval> intervals_of(const fp_models::Model& model, ir::Space space);

}  // namespace cldrift::symmetry
