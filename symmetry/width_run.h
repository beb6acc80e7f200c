// Runs any one group at one width of its sub-groups: its ids for real, and all else as formulas. It relies on
// there being no race, and on no part of a group skipping a barrier.
#pragma once

#include "symmetry/control_paths.h"
#include "symmetry/totals.h"
#include "symmetry/value_graph.h"

namespace cldrift::symmetry {

// What is the same for all widths.
struct WidthPlan {
  const fp_models::Model& model;
  const bounds::Bounds& bounds;
  const fp_models::Exposure& exposure;
  ir::Extent local_size;
  ir::IndexVector<ValueId, bool> follows_width;  // by data, memory or control
  ir::IndexVector<ValueId, bool> in_doubt;
  ir::IndexVector<ValueId, bool>
      has_all_lanes;  // of a collective: a sub-group gets there together or not at all
  std::vector<Total> totals;
  std::vector<Spin> spins;
};

// An element of global memory, and the tests of unknown outcome that lead to a write there.
struct Target {
  ir::ObjectId object{};
  Symbolic address;
  std::vector<std::pair<Symbolic, bool>> tests;

  auto operator<=>(const Target&) const = default;
};

struct Stored {
  Target target;
  std::uint32_t phase = 0;  // the barriers before it that order global memory
  ir::Type type = ir::Type::none;
  Symbolic value;

  auto operator<=>(const Stored&) const = default;
};

struct Added {
  std::size_t total = 0;  // in the plan
  Target target;
  bool subtracts = false;

  auto operator<=>(const Added&) const = default;
};

// All that a group does to global memory.
struct Effects {
  std::vector<std::vector<Stored>> stores;  // of each work-item, in order
  std::map<Added, std::vector<Symbolic>> terms;
  std::set<ir::ObjectId> untold;  // these have other writes too
};

// Nothing if a test or a loop that the width bears on cannot be followed, or if the run is too long.
std::optional<Effects> run_at_width(const WidthPlan& plan, unsigned width, ValueGraph& graph);

}  // namespace cldrift::symmetry
