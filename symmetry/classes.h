// How the work-items of a group differ from each other, and the classes that they fall into between barriers.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "fp_models/model.h"

namespace cldrift::symmetry {

using ir::ValueId;
using ValueSet = ir::IndexVector<ValueId, bool>;

enum class Variation : std::uint8_t {
  uniform,  // the same in all the work-items, at the same iteration of each loop around it
  by_id,    // a function of that and of the ids
  by_data,
};
// Each location whose test decides whether a barrier is reached, with one such barrier.
std::map<ir::LocationId, ValueId> forks_before_barriers(const fp_models::Model& model);

enum class Across : std::uint8_t { launch, group };
// `own` are the operations that may give two work-items different results from the same operands. It holds
// until work-items race, or part at one of those locations.
ir::IndexVector<ValueId, Variation> variation_of(const fp_models::Model& model, Across across,
                                                 const ValueSet& own);

struct Class {
  std::vector<std::pair<ValueId, bool>> tests;  // of ids, and how each comes out
  std::vector<ValueId> accesses;                // of shared memory that some work-item writes
};

// All that can run from the start, or from one barrier or collective, up to the next.
struct Phase {
  std::optional<ValueId> after;
  std::vector<Class> classes;
};
std::vector<Phase> phases_of(const fp_models::Model& model);

}  // namespace cldrift::symmetry
