// What the analysis needs to know of a kernel's shape. It is worked out once, for all boxes.
#pragma once

#include "fp_models/model.h"

namespace cldrift::bounds {

using ir::LocationId;
using ir::ValueId;

class Outline {
 public:
  explicit Outline(const fp_models::Model& model);

  bool dominates(LocationId above, LocationId at) const;
  // Whether a value that is computed in this loop is the same on every trip.
  bool is_invariant(ValueId id, const ir::Loop& loop) const { return !loop.contains[anchor_[id]]; }
  // Whether equal operands give it equal values.
  bool is_function(ValueId id) const { return is_function_[id]; }
  // Whether one work-item only ever gives it one value.
  bool is_single(ValueId id) const { return loop_of[anchor_[id]] == nullptr; }
  // All on the way to a location from its dominator, which comes first.
  std::vector<LocationId> region_before(LocationId at) const;

  // For each value, the first that is sure to equal it: `a[i] * a[i]` loads twice, and is still a square.
  ir::IndexVector<ValueId, ValueId> numbers;
  ir::IndexVector<LocationId, std::size_t> rank;  // in `Flow::order`
  ir::IndexVector<LocationId, LocationId> dominator;
  ir::IndexVector<LocationId, const ir::Loop*> loop_of;  // the innermost

 private:
  void find_dominators();
  void number_values(const fp_models::Model& model);

  const ir::Flow& flow_;
  // The last location whose running anew can change a value.
  ir::IndexVector<ValueId, LocationId> anchor_;
  ir::IndexVector<ValueId, bool> is_function_;
};

}  // namespace cldrift::bounds
