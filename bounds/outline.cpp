#include "bounds/outline.h"

#include <algorithm>
#include <set>

namespace cldrift::bounds {

using ir::Opcode;

namespace {

// One that no platform may compute in any other way.
bool is_plain_sum(const fp_models::Model& model, ValueId id) {
  const ir::Op& op = model.kernel[id];
  const fp_models::Envelope envelope = model.envelope(id);
  const fp_models::Leeway& leeway = model.leeway[id];
  return is_sum(op.code) && op.type != ir::Type::f16 && envelope.moves_only_zeros() &&
         !envelope.either_zero && !leeway.regroups && !leeway.narrows && !leeway.unrounded;
}

}  // namespace

Outline::Outline(const fp_models::Model& model)
    : rank(model.kernel.locations.size()),
      dominator(model.kernel.locations.size(), ir::Kernel::entry),
      loop_of(model.kernel.locations.size()),
      flow_(model.flow),
      anchor_(model.kernel.ops.size(), ir::Kernel::entry),
      is_function_(model.kernel.ops.size()) {
  for (std::size_t i = 0; i < flow_.order.size(); ++i) rank[flow_.order[i]] = i;
  for (const ir::Loop& loop : flow_.loops)  // outer ones come first
    for (const LocationId at : loop.body) loop_of[at] = &loop;
  find_dominators();
  number_values(model);
}

// In a reducible graph, the edges that lead back change no dominator.
void Outline::find_dominators() {
  for (const LocationId at : flow_.order) {
    std::optional<LocationId> common;
    for (LocationId from : flow_.predecessors[at]) {
      if (rank[from] >= rank[at]) continue;
      while (common && *common != from) {
        LocationId& later = rank[*common] > rank[from] ? *common : from;
        later = dominator[later];
      }
      common = from;
    }
    dominator[at] = common.value_or(at);
  }
}

bool Outline::dominates(LocationId above, LocationId at) const {
  while (rank[at] > rank[above]) at = dominator[at];
  return at == above;
}

std::vector<LocationId> Outline::region_before(LocationId at) const {
  std::vector<LocationId> region{dominator[at]};
  std::set<LocationId> seen{dominator[at]};
  for (std::vector<LocationId> work = flow_.predecessors[at]; !work.empty();) {
    const LocationId from = work.back();
    work.pop_back();
    if (!seen.insert(from).second) continue;
    region.push_back(from);
    std::ranges::copy(flow_.predecessors[from], std::back_inserter(work));
  }
  return region;
}

// Two operations are equal if they have the same operands and no choice, and no trip of a loop can come
// between them and change those.
void Outline::number_values(const fp_models::Model& model) {
  for (const ValueId id : model.kernel.ops.ids()) numbers.add(id);
  std::map<std::tuple<Opcode, ir::Type, std::vector<ValueId>, std::uint8_t, bool, std::optional<LocationId>>,
           ValueId>
      known;
  for (const LocationId at : flow_.order) {
    for (const ValueId phi : model.kernel.locations[at].phis) anchor_[phi] = at;
    for (const ValueId id : model.kernel.locations[at].ops) {
      const ir::Op& op = model.kernel[id];
      is_function_[id] = (ir::is_pure(op.code) && !ir::is_float_arithmetic(op.code) &&
                          op.code != Opcode::icmp && op.code != Opcode::bitcast) ||
                         is_plain_sum(model, id) || op.code == Opcode::query ||
                         (op.code == Opcode::load && ir::writes_seen_by(model.kernel, flow_, id).empty());
      if (!is_function_[id]) {
        anchor_[id] = at;
        continue;
      }
      std::vector<ValueId> args = op.args;
      for (ValueId& arg : args) {
        if (rank[anchor_[arg]] > rank[anchor_[id]]) anchor_[id] = anchor_[arg];
        arg = numbers[arg];
      }
      const std::optional<LocationId> place =
          loop_of[at] != nullptr && !is_single(id) ? std::optional(at) : std::nullopt;
      numbers[id] =
          known.try_emplace({op.code, op.type, args, op.mask, op.must_not_wrap, place}, id).first->second;
    }
  }
}

}  // namespace cldrift::bounds
