#include "fp_models/trips.h"

#include <algorithm>
#include <set>

namespace cldrift::fp_models {

using ir::LocationId;
using ir::Opcode;

const ir::Loop* Loops::loop_of(ValueId id) const {
  return kernel_[id].code == Opcode::phi ? flow_.loop_headed_by(flow_.home[id].value()) : nullptr;
}

std::vector<const ir::Edge*> Loops::edges_to(ValueId phi, Way way) const {
  const LocationId at = flow_.home[phi].value();
  const ir::Loop* loop = loop_of(phi);
  std::vector<const ir::Edge*> edges;
  for (const LocationId from : flow_.predecessors[at])
    for (const ir::Edge& edge : kernel_.locations[from].edges)
      if (edge.target == at && (loop != nullptr && loop->contains[from]) == (way == Way::round))
        edges.push_back(&edge);
  return edges;
}

ValueId Loops::given(ValueId phi, const ir::Edge& edge) const {
  const std::vector<ValueId>& phis = kernel_.locations[edge.target].phis;
  return edge.values[std::ranges::find(phis, phi) - phis.begin()];
}

std::ptrdiff_t Loops::lags_around(const Trips& trips, LocationId at) const {
  return std::ranges::count_if(
      trips.lags, [&](const auto& lag) { return flow_.loop_headed_by(lag.first)->contains[at]; });
}

std::optional<Trips> Loops::entering(Trips trips, const ir::Loop& loop, const ir::Edge& edge,
                                     unsigned side) const {
  if (trips.lags.contains(loop.header) && trips.lags.at(loop.header) == side) return std::nullopt;
  for (unsigned each = 0; each < 2; ++each)
    if (each == side || lags_around(trips, loop.header) == 0)
      for (const ValueId phi : kernel_.locations[loop.header].phis)
        trips.starts.at(each)[phi] = given(phi, edge);
  return trips;
}

void Loops::leave_trip(Trips& trips, const ir::Loop& loop, unsigned side) const {
  std::erase_if(trips.starts.at(side),
                [&](const auto& start) { return loop.contains[flow_.home[start.first].value()]; });
  std::erase_if(trips.lags,
                [&](const auto& lag) { return lag.first != loop.header && loop.contains[lag.first]; });
}

Trips Loops::going_back(Trips trips, const ir::Loop& loop, Term stays) {
  if (varies(stays.id, loop)) {
    const bool is_later = trips.lags.contains(loop.header) ? trips.lags.at(loop.header) == stays.side
                                                           : lags_around(trips, loop.header) == 0;
    trips.lags[loop.header] = is_later ? std::optional(stays.side) : std::nullopt;
  }
  leave_trip(trips, loop, 1 - stays.side);
  return trips;
}

bool Loops::varies(ValueId id, const ir::Loop& loop) {
  const auto [entry, fresh] = varies_.try_emplace({id, loop.header});
  if (fresh) entry->second = varies_but_for(id, loop, nullptr);
  return entry->second;
}

bool Loops::varies_but_for(ValueId id, const ir::Loop& loop, const ir::Loop* entered) const {
  std::set<ValueId> seen;
  for (std::vector work{id}; !work.empty();) {
    const ValueId each = work.back();
    work.pop_back();
    if (!flow_.home[each] || !seen.insert(each).second) continue;
    const ir::Op& op = kernel_[each];
    if (entered != nullptr && loop_of(each) == entered) {
      for (const ir::Edge* edge : edges_to(each, Way::in)) work.push_back(given(each, *edge));
      continue;
    }
    const bool is_inside = loop.contains[*flow_.home[each]];
    if (is_inside && op.code == Opcode::phi) return true;
    if (ir::reads_memory(op.code) ? !ir::writes_seen_by(kernel_, flow_, each).empty()
                                  : is_inside && !ir::is_pure(op.code) && op.code != Opcode::query)
      return true;
    std::ranges::copy(flow_.sources[each], std::back_inserter(work));
  }
  return false;
}

}  // namespace cldrift::fp_models
