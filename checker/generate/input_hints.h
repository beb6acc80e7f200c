// What a kernel's code suggests about the arguments and the launch that a real host would give it.
#pragma once

#include <array>
#include <vector>

#include "fp_models/model.h"

namespace cldrift::checker {

struct InputHints {
  explicit InputHints(const fp_models::Model& model);

  struct Use {
    std::uint64_t rank =
        0;                 // in the order of first use, from 1. It seeds the values, in place of the position
    bool is_size = false;  // it limits an id or a counter, or scales an index or a coordinate
    bool is_atomic = false;
    bool is_index = false;            // it goes into an address, or limits a counter
    std::vector<ir::Real> landmarks;  // the integers that it is compared with
    std::uint64_t alignment = 1;      // an address that it goes into needs a multiple of this
    std::uint64_t block = 1;          // it is divided by this, so that less means no work
  };
  // What a kernel can tell apart along a dimension. A host launches no more than one of the rest.
  struct Axis {
    bool tells_items = false;  // of one group
    bool tells_groups = false;
    std::uint64_t block = 1;  // the global id is divided by this
    std::uint64_t parts = 1;  // and the local size by this
  };
  ir::IndexVector<ir::ObjectId, Use> uses;
  std::vector<ir::ObjectId> used;  // the arguments that have a rank, in that order
  std::array<Axis, 3> axes;
  bool sees_groups = false;            // it can tell one local size from another
  std::vector<ir::Real> integers;      // all that anything is compared with
  std::vector<ir::Real> floats;        // the kernel's own constants, if they are of ordinary size
  std::vector<std::uint64_t> far_ids;  // work-items that it singles out by a constant
};

}  // namespace cldrift::checker
