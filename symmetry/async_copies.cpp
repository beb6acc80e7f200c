#include "symmetry/async_copies.h"

#include <algorithm>
#include <functional>

#include "ir/async_copy.h"
#include "symmetry/control_paths.h"

namespace cldrift::symmetry {
namespace {

using fp_models::Model;
using ir::ValueId;

bool is_copy(const ir::Op& op) { return op.name == ir::starts_event || op.name == ir::joins_event; }
bool is_wait(const ir::Op& op) { return op.code == ir::Opcode::barrier && op.internal; }

bool leads_to(const Model& model, std::pair<ValueId, ValueId> ends,
              const std::function<bool(const ir::Op&)>& blocks) {
  const ir::LocationId start = model.flow.home[ends.first].value();
  const std::vector<ValueId>& first = model.kernel.locations[start].ops;
  std::set<ir::LocationId> seen;
  for (std::vector work{std::pair(start, std::ranges::find(first, ends.first) - first.begin() + 1)};
       !work.empty();) {
    const ir::Location& location = model.kernel.locations[work.back().first];
    const auto stop = std::find_if(location.ops.begin() + work.back().second, location.ops.end(),
                                   [&](ValueId id) { return id == ends.second || blocks(model.kernel[id]); });
    work.pop_back();
    if (stop != location.ops.end() && *stop == ends.second) return true;
    for (const ir::Edge& edge : location.edges)
      if (stop == location.ops.end() && seen.insert(edge.target).second) work.emplace_back(edge.target, 0);
  }
  return false;
}

// Events are not told apart, so each wait has to be for as many as can be open.
bool waits_for_all(const Model& model) {
  const std::vector<ValueId> placed = model.kernel.placed();
  return std::ranges::all_of(placed, [&](ValueId wait) {
    if (!is_wait(model.kernel[wait])) return true;
    std::set<ir::LocationId> open;
    for (const ValueId id : placed)
      if (model.kernel[id].name == ir::starts_event && leads_to(model, {id, wait}, is_wait))
        open.insert(model.flow.home[id].value());
    const auto repeats = [&](const ir::Loop& loop) {
      return !loop.contains[model.flow.home[wait].value()] &&
             std::ranges::any_of(
                 open, [&](ir::LocationId at) { return loop.contains[at] && loop.body.size() > 2; });
    };
    return open.size() <= model.kernel[wait].bits && std::ranges::none_of(model.flow.loops, repeats);
  });
}

}  // namespace

bool meets_copy(const ir::Kernel& kernel, ValueId a, ValueId b) {
  return (is_copy(kernel[a]) || is_copy(kernel[b])) &&
         !(is_copy(kernel[a]) && is_copy(kernel[b]) && kernel[a].span == kernel[b].span);
}

bool is_ordered_with_copy(const Model& model, ValueId a, ValueId b, ir::Space space) {
  const auto is_before = [&](ValueId first, ValueId second) {
    if (is_copy(model.kernel[first])) return !leads_to(model, {first, second}, is_wait);
    return !leads_to(model, {first, second}, [&](const ir::Op& op) { return separates(op, space); });
  };
  return waits_for_all(model) && is_before(a, b) && is_before(b, a);
}

}  // namespace cldrift::symmetry
