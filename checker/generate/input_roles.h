// What a kernel does with its floats says which of them fit together, and so what a host would pass.
#pragma once

#include <map>
#include <set>

#include "fp_models/model.h"

namespace cldrift::checker {

struct InputRoles {
  explicit InputRoles(const fp_models::Model& model);

  struct Limit {
    ir::Place other;
    bool is_upper = false;
    bool divides = false;  // their span does, so they are apart
  };

  // Every work-item reads the same of it: it is passed by value, or read at constant addresses only.
  ir::IndexVector<ir::ObjectId, bool> is_parameter;
  // By the place within an element: fields that add up to a divisor, or whose product has a root or a
  // logarithm taken. They are not negative.
  std::set<ir::Place> weights;
  // Vectors whose products go to `acos` or `asin`. Their length is 1.
  std::set<ir::ObjectId> directions;
  // Parameters that are the two ends of a clamp, or of a span that divides. They are in order.
  std::map<ir::Place, Limit> limits;
  // Parameters that divide. They are not zero.
  std::set<ir::Place> divisors;
  // Those whose values reach a test for NaN or Inf through nothing that makes one, so that a host may pass
  // one.
  std::set<ir::ObjectId> screened;
};

}  // namespace cldrift::checker
