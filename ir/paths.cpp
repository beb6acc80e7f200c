#include "ir/paths.h"

namespace cldrift::ir {

Paths::Paths(const Kernel& kernel, const Flow& flow)
    : kernel_(kernel),
      flow_(flow),
      position_(kernel.ops.size()),
      barriers_before_(kernel.ops.size()),
      barriers_in_(kernel.locations.size()),
      after_(kernel.locations.size()) {
  for (const LocationId at : kernel.locations.ids()) {
    std::uint32_t position = 0;
    for (const ValueId id : kernel.locations[at].ops) {
      position_[id] = position++;
      barriers_before_[id] = barriers_in_[at];
      barriers_in_[at] += kernel[id].code == Opcode::barrier ? 1 : 0;
    }
  }
}

const Paths::Locations& Paths::after(LocationId location, Barriers barriers) const {
  Locations& reached = after_[location][static_cast<std::size_t>(barriers)];
  if (!reached.empty()) return reached;
  reached = Locations(kernel_.locations.size());
  for (std::vector<LocationId> work{location}; !work.empty();) {
    const LocationId at = work.back();
    work.pop_back();
    for (const Edge& edge : kernel_.locations[at].edges) {
      if (reached[edge.target]) continue;
      reached[edge.target] = true;
      if (barriers == Barriers::pass || barriers_in_[edge.target] == 0) work.push_back(edge.target);
    }
  }
  return reached;
}

bool Paths::lead(ValueId from, ValueId to, Barriers barriers) const {
  const std::optional<LocationId> start = flow_.home[from];
  const std::optional<LocationId> end = flow_.home[to];
  if (!start || !end) return false;
  const bool passes = barriers == Barriers::pass;
  if (start == end && position_[from] < position_[to])
    return passes || barriers_before_[from] == barriers_before_[to];
  return (passes || (barriers_before_[from] == barriers_in_[*start] && barriers_before_[to] == 0)) &&
         after(*start, barriers)[*end];
}

}  // namespace cldrift::ir
