// What a kernel's code suggests about the arguments that a real host would pass.
#pragma once

#include <vector>

#include "fp_models/model.h"

namespace cldrift::checker {

struct Habits {
  explicit Habits(const fp_models::Model& model);

  struct Use {
    bool is_size = false;  // it limits an id or a counter, or scales an index or a coordinate
    bool is_atomic = false;
    std::vector<ir::Real> landmarks;  // the integers that it is compared with
  };
  ir::IndexVector<ir::ObjectId, Use> uses;
  std::vector<ir::Real> integers;      // all that anything is compared with
  std::vector<ir::Real> floats;        // the kernel's own constants, if they are of ordinary size
  std::vector<std::uint64_t> far_ids;  // work-items that it singles out by a constant
};

}  // namespace cldrift::checker
