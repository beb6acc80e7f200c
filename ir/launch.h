// One launch of a kernel: its sizes and the bytes of its arguments.
#pragma once

#include <cstdint>
#include <vector>

#include "ir/kernel.h"

namespace cldrift::ir {

struct Geometry {
  unsigned dimensions = 1;
  Extent global{1, 1, 1};
  Extent local{1, 1, 1};
  Extent offset{};  // the global id of the first work-item

  std::uint64_t items() const { return global[0] * global[1] * global[2]; }
  std::uint64_t items_per_group() const { return local[0] * local[1] * local[2]; }
  bool operator==(const Geometry&) const = default;
};

struct Argument {
  std::vector<std::uint8_t> bytes;  // zeros follow, up to `size`
  std::uint64_t size = 0;
  Extent extent{1, 1, 1};  // of an image; an array's layers follow its last dimension

  Bits read(std::uint64_t offset, Type type) const {
    Bits bits = 0;
    for (unsigned i = 0; i < size_of(type) && offset + i < bytes.size(); ++i)
      bits |= Bits{bytes[offset + i]} << (8 * i);
    return bits;
  }
};

struct Launch {
  Geometry geometry;
  IndexVector<ObjectId, Argument> arguments;
};

}  // namespace cldrift::ir
