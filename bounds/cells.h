// The places in memory whose contents one work-item is sure of, because it has just stored or loaded them.
// Without a race, no other work-item changes them before the next barrier.
#pragma once

#include "bounds/bounds.h"
#include "bounds/outline.h"
#include "bounds/value.h"

namespace cldrift::bounds {

// Where the contents of a cell came from: an operation, the arms that meet at a location, or neither.
struct Origin;
using OriginPtr = std::shared_ptr<const Origin>;
struct Origin {
  LocationId at{};
  Value held;
  std::optional<ValueId> operation;
  std::map<LocationId, OriginPtr> arms;  // by the location that each arrives from
};

struct Cell {
  ValueId access{};  // one that has touched it, for its type and its objects
  IndexPtr address;
  Value value;
  OriginPtr origin;
  // The stores to a result that may have been the last to it, each with what it would leave by itself.
  std::map<ValueId, Bound> stores;
};
using Cells = std::vector<Cell>;

template <class SomeCells>
auto* find_cell(SomeCells& cells, const ir::Kernel& kernel, ValueId access, const Index& address) {
  const auto found = std::ranges::find_if(cells, [&](const Cell& cell) {
    return kernel.access_type(kernel[cell.access]) == kernel.access_type(kernel[access]) &&
           *cell.address == address;
  });
  return found != cells.end() ? &*found : nullptr;
}

inline void forget_origin(Cell& cell, LocationId at) {
  cell.origin = std::make_shared<const Origin>(Origin{at, cell.value});
}

}  // namespace cldrift::bounds
