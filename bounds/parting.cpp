// Where two runs may take different edges, and where they meet again.
#include <set>

#include "bounds/analysis.h"

namespace cldrift::bounds {

void Analysis::note_flip(LocationId at) {
  if (flips_[at]) return;
  flips_[at] = true;
  ++flip_count_;
  for (bool changed = true; std::exchange(changed, false);) {
    for (const LocationId each : flow_.order) {
      const auto parts = [&](LocationId controller) { return flips_[controller] || divergent_[controller]; };
      // Every way out of a loop may pass a location, and yet two runs get there in different trips.
      const auto is_around = [&](const ir::Loop& loop) {
        return loop.contains[each] && divergent_[loop.header];
      };
      if (divergent_[each] || (std::ranges::none_of(flow_.controllers[each], parts) &&
                               std::ranges::none_of(flow_.loops, is_around)))
        continue;
      divergent_[each] = true;
      changed = true;
    }
  }
}

// Whether two runs that both enter a loop may leave it after different trips, or by different edges.
bool Analysis::is_left_apart(const ir::Loop& loop) const {
  if (flip_count_ == 0) return false;
  std::vector<LocationId> ahead = flow_.controllers[loop.header];
  std::ranges::copy_if(loop.body, std::back_inserter(ahead), [&](LocationId at) {
    return std::ranges::any_of(kernel_.locations[at].edges,
                               [&](const ir::Edge& edge) { return !loop.contains[edge.target]; });
  });
  for (std::set<LocationId> seen; !ahead.empty();) {
    const LocationId at = ahead.back();
    ahead.pop_back();
    if (!loop.contains[at] || !seen.insert(at).second) continue;
    if (flips_[at]) return true;
    std::ranges::copy(flow_.controllers[at], std::back_inserter(ahead));
  }
  return false;
}

Analysis::Parting Analysis::parting_at(LocationId at) const {
  if (flip_count_ == 0) return Parting::together;
  const std::vector<LocationId>& predecessors = flow_.predecessors[at];
  for (const ir::Loop& loop : flow_.loops)
    if (!loop.contains[at] &&
        (loop.contains[outline_.dominator[at]] ||
         std::ranges::any_of(predecessors, [&](LocationId from) { return loop.contains[from]; })) &&
        is_left_apart(loop))
      return Parting::after_other_trips;
  const bool is_header = flow_.loop_headed_by(at) != nullptr;
  if (predecessors.size() <= (is_header ? 2 : 1) ||
      std::ranges::none_of(outline_.region_before(at), [&](LocationId from) { return flips_[from]; }))
    return Parting::together;
  return is_header ? Parting::after_other_trips : Parting::by_other_arms;
}

void Analysis::lose_gap(Type type, Value& value) {
  value.fact.lose_gap(type);
  value.term = nullptr;
  complete(type, value);
}

}  // namespace cldrift::bounds
