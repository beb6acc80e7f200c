// Reductions and prefix sums, recognised by what they compute.
#pragma once

#include <string_view>

#include "bounds/bounds.h"
#include "symmetry/skeleton.h"

namespace cldrift::symmetry {

// For each addition whose every result is a sum of known size, what the bounds need for its closed form.
std::map<ValueId, bounds::Sum> sums_of(const fp_models::Model& model, const ir::Question& question);

// Additions that feed each other.
struct Network {
  std::vector<ValueId> additions;
  std::string_view name;   // "Sklansky scan"
  std::string_view depth;  // for n terms: "log2(n)"
  Tree widest;
};
std::vector<Network> networks_in(const Skeleton& skeleton);

// The results that two launches compute alike in exact arithmetic, for all floats, but by different trees.
std::set<ir::ObjectId> regrouped_between(const Skeleton& first, const Skeleton& second);

}  // namespace cldrift::symmetry
