#include "symmetry/async_copies.h"

#include <algorithm>
#include <functional>

#include "ir/async_copy.h"
#include "symmetry/control_paths.h"

namespace cldrift::symmetry {
namespace {

using fp_models::Model;
using ir::ValueId;

bool is_copy(const ir::Op& op) { return op.name == ir::async_copy; }
bool is_wait(const ir::Op& op) { return op.code == ir::Opcode::barrier && op.internal; }

using Point = std::pair<ir::LocationId, std::ptrdiff_t>;  // before that operation of the location

// To the end of the kernel, if there is no other goal.
bool leads_to(const Model& model, Point from, std::optional<ValueId> to,
              const std::function<bool(ValueId)>& blocks) {
  std::set<ir::LocationId> seen;
  for (std::vector work{from}; !work.empty();) {
    const ir::Location& location = model.kernel.locations[work.back().first];
    const auto stop = std::find_if(location.ops.begin() + work.back().second, location.ops.end(),
                                   [&](ValueId id) { return id == to || blocks(id); });
    work.pop_back();
    if (stop != location.ops.end() ? *stop == to : !to && location.edges.empty()) return true;
    for (const ir::Edge& edge : location.edges)
      if (stop == location.ops.end() && seen.insert(edge.target).second) work.emplace_back(edge.target, 0);
  }
  return false;
}

bool leads_to(const Model& model, ValueId from, std::optional<ValueId> to,
              const std::function<bool(ValueId)>& blocks) {
  const ir::LocationId start = model.flow.home[from].value();
  const std::vector<ValueId>& ops = model.kernel.locations[start].ops;
  return leads_to(model, Point(start, std::ranges::find(ops, from) - ops.begin() + 1), to, blocks);
}

// Whether the copy's event is stored in the wait's list on every way between the two, and stays there.
bool completes(const Model& model, ValueId wait, ValueId copy) {
  const ir::Kernel& kernel = model.kernel;
  if (!is_wait(kernel[wait]) || model.flow.targets[kernel[wait].args[0]].size() != 1) return false;
  const ir::Stride list = model.flow.offsets[kernel[wait].args[0]];
  const std::vector<ValueId>& stores = model.flow.writers[model.flow.targets[kernel[wait].args[0]][0]];
  const auto is_this_wait = [&](ValueId id) { return id == wait; };
  return std::ranges::any_of(stores, [&](ValueId store) {
    const ir::Stride slot = model.flow.offsets[kernel[store].args[0]];
    const unsigned size = ir::size_of(kernel.access_type(kernel[store]));
    const auto replaces = [&](ValueId other) {
      return slot.meets(size, model.flow.offsets[kernel[other].args[0]], size) &&
             leads_to(model, store, other, is_this_wait) && leads_to(model, other, wait, is_this_wait);
    };
    return kernel.constant(kernel[store].args[1]) == kernel[copy].lane && list.step == 0 && slot.step == 0 &&
           static_cast<ir::Bits>(slot.first - list.first) < size * kernel[wait].bits &&
           !leads_to(
               model, copy, wait, [&](ValueId id) { return id == store; }) &&
           std::ranges::none_of(stores, replaces);
  });
}

// A test that also leads to a barrier is left to the proof about barriers.
bool is_entered_by_all(const Model& model, ir::LocationId header,
                       const ir::IndexVector<ValueId, Variation>& variation) {
  const std::map<ir::LocationId, ValueId> of_barriers = forks_before_barriers(model, Across::group);
  std::set<ir::LocationId> seen{header};
  for (std::vector work = model.flow.controllers[header]; !work.empty();) {
    const ir::LocationId fork = work.back();
    work.pop_back();
    if (!seen.insert(fork).second || of_barriers.contains(fork)) continue;
    for (const ir::Edge& edge : model.kernel.locations[fork].edges)
      if (edge.guard && variation[*edge.guard] != Variation::uniform) return false;
    std::ranges::copy(model.flow.controllers[fork], std::back_inserter(work));
  }
  return true;
}

}  // namespace

bool is_well_formed_copy(const Model& model, ValueId copy,
                         const ir::IndexVector<ValueId, Variation>& variation) {
  const ir::Kernel& kernel = model.kernel;
  const ir::LocationId body = model.flow.home[copy].value();
  const ir::LocationId header = model.flow.predecessors[body].at(0);
  // The index of the copy's own loop is all that may vary in its address and its count.
  const std::function<bool(ValueId)> is_common = [&](ValueId id) {
    const bool is_inside = model.flow.home[id] == body || model.flow.home[id] == header;
    return is_inside ? std::ranges::all_of(kernel[id].args, is_common) : variation[id] == Variation::uniform;
  };
  // An event stands only for the latest time that its copy was started.
  const auto ends_it = [&](ValueId id) { return completes(model, id, copy); };
  const Point after(kernel.locations[header].edges[1].target, 0);
  return is_common(kernel[copy].args[0]) && is_common(kernel.locations[header].edges[0].guard.value()) &&
         is_entered_by_all(model, header, variation) && !leads_to(model, after, std::nullopt, ends_it) &&
         !leads_to(model, after, copy, ends_it);
}

bool meets_copy(const ir::Kernel& kernel, ValueId a, ValueId b) {
  return (is_copy(kernel[a]) || is_copy(kernel[b])) &&
         !(is_copy(kernel[a]) && is_copy(kernel[b]) && kernel[a].lane == kernel[b].lane);
}

bool is_ordered_with_copy(const Model& model, ValueId a, ValueId b, ir::Space space) {
  const auto is_before = [&](ValueId first, ValueId second) {
    if (is_copy(model.kernel[first]))
      return !leads_to(model, first, second, [&](ValueId id) { return completes(model, id, first); });
    return !leads_to(model, first, second, [&](ValueId id) { return separates(model.kernel[id], space); });
  };
  return is_before(a, b) && is_before(b, a);
}

}  // namespace cldrift::symmetry
