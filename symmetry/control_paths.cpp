#include "symmetry/control_paths.h"

#include <algorithm>
#include <span>
#include <utility>

namespace cldrift::symmetry {
namespace {

using fp_models::Model;
using ir::LocationId;
using ir::ValueId;
using Turned = std::vector<const ir::Loop*>;

// A loop around the start counts as turned once, however often it goes round. Once an outer one has, the
// inner ones are entered afresh.
Turned after_edge(const Model& model, Turned turned, LocationId start,
                  std::pair<LocationId, LocationId> edge) {
  const ir::Loop* loop = model.flow.loop_headed_by(edge.second);
  if (loop != nullptr && loop->contains[edge.first] && loop->contains[start] &&
      (turned.empty() || !turned.back()->contains[loop->header]))
    turned.push_back(loop);
  return turned;
}

Interval interval_after(const Model& model, ir::Space space, std::optional<ValueId> barrier) {
  Interval interval{barrier};
  const LocationId start = barrier ? model.flow.home[*barrier].value() : ir::Kernel::entry;
  std::set<std::pair<LocationId, Turned>> seen;
  std::vector<std::pair<LocationId, Turned>> work{{start, {}}};
  for (std::size_t next = 0; next < work.size(); ++next) {
    const auto [at, turned] = work[next];
    const ir::Location& location = model.kernel.locations[at];
    const auto begin =
        next == 0 && barrier ? std::ranges::find(location.ops, *barrier) + 1 : location.ops.begin();
    const auto end = std::find_if(begin, location.ops.end(),
                                  [&](ValueId id) { return separates(model.kernel[id], space); });
    for (const ValueId id : std::span(begin, end))
      if (ir::reads_memory(model.kernel[id].code) || ir::writes_memory(model.kernel[id].code))
        interval.accesses.push_back({id, turned});
    for (const ir::Edge& edge : end == location.ops.end() ? location.edges : std::vector<ir::Edge>())
      if (const std::pair state{edge.target, after_edge(model, turned, start, {at, edge.target})};
          seen.insert(state).second)
        work.push_back(state);
  }
  return interval;
}

bool keeps_in_step(const Model& model, const ir::Loop& loop, ir::Space space) {
  std::set<LocationId> seen;
  for (std::vector<LocationId> work{loop.header}; !work.empty();) {
    const ir::Location& location = model.kernel.locations[work.back()];
    work.pop_back();
    if (std::ranges::any_of(location.ops, [&](ValueId id) { return separates(model.kernel[id], space); }))
      continue;
    for (const ir::Edge& edge : location.edges) {
      if (edge.target == loop.header) return false;
      if (loop.contains[edge.target] && seen.insert(edge.target).second) work.push_back(edge.target);
    }
  }
  return true;
}

}  // namespace

ControlPaths::ControlPaths(const Model& model)
    : entries(model.kernel.locations.size()), dominator(entries.size()), rank(entries.size(), SIZE_MAX) {
  std::size_t count = 0;
  for (const LocationId at : model.flow.order) {
    for (const LocationId from : model.flow.predecessors[at])
      if (rank[from] != SIZE_MAX && std::ranges::count(entries[at], from) == 0) entries[at].push_back(from);
    rank[at] = count++;
    LocationId common = entries[at].empty() ? at : entries[at][0];
    for (LocationId other : entries[at]) {
      while (common != other) {
        LocationId& deeper = rank[common] > rank[other] ? common : other;
        deeper = dominator[deeper];
      }
    }
    dominator[at] = common;
  }
}

bool ControlPaths::dominates(LocationId above, LocationId below) const {
  while (below != above && below != ir::Kernel::entry) below = dominator[below];
  return below == above;
}

std::vector<ValueId> tests_before(const Model& model, LocationId at) {
  std::vector<ValueId> tests;
  std::set<LocationId> seen;
  for (std::vector<LocationId> work = model.flow.controllers[at]; !work.empty();) {
    const LocationId fork = work.back();
    work.pop_back();
    if (!seen.insert(fork).second) continue;
    std::ranges::copy(model.flow.controllers[fork], std::back_inserter(work));
    for (const ir::Edge& edge : model.kernel.locations[fork].edges)
      if (edge.guard) tests.push_back(*edge.guard);
  }
  return tests;
}

std::optional<Region> region_behind(const Model& model, LocationId fork) {
  Region region;
  for (bool grew = true; std::exchange(grew, false);)
    for (const LocationId at : model.flow.order)
      for (const LocationId controller : model.flow.controllers[at])
        if (controller == fork || region.locations.contains(controller))
          grew |= region.locations.insert(at).second;
  for (const LocationId at : model.flow.order) {
    if (at != fork && !region.locations.contains(at)) continue;
    for (const ir::Edge& edge : model.kernel.locations[at].edges)
      if (!region.locations.contains(edge.target) &&
          std::exchange(region.join, edge.target).value_or(edge.target) != edge.target)
        return std::nullopt;
  }
  return region;
}

// The barrier that stands for wait_group_events is internal: it completes copies, and orders no other access.
bool separates(const ir::Op& op, ir::Space space) {
  if (op.code != ir::Opcode::barrier || op.internal || op.scope != ir::Scope::work_group ||
      op.mask == ir::unknown_fences)
    return false;
  // A fence of local memory has the work-group for its scope, whichever it names.
  if (space == ir::Space::local) return (op.mask & ir::local_fence) != 0;
  return (op.mask & ir::global_fence) != 0 && op.fence_scope >= ir::Scope::work_group;
}

std::set<const ir::Loop*> loops_in_step(const Model& model, ir::Space space) {
  std::set<const ir::Loop*> loops;
  for (const ir::Loop& loop : model.flow.loops)
    if (keeps_in_step(model, loop, space)) loops.insert(&loop);
  return loops;
}

std::vector<Interval> intervals_of(const Model& model, ir::Space space) {
  std::vector<Interval> intervals{interval_after(model, space, std::nullopt)};
  for (const ValueId id : model.kernel.placed())
    if (separates(model.kernel[id], space)) intervals.push_back(interval_after(model, space, id));
  return intervals;
}

}  // namespace cldrift::symmetry
