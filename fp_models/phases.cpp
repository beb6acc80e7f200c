#include "fp_models/phases.h"

#include <algorithm>
#include <span>

namespace cldrift::fp_models {
namespace {

using ir::Opcode;
using Point = std::pair<ir::LocationId, std::size_t>;

bool ends_phase(const ir::Op& op) {
  return op.code == Opcode::barrier && !op.internal && op.scope == ir::Scope::work_group &&
         op.mask != ir::unknown_fences && (op.mask & ir::local_fence) != 0;
}

std::set<ValueId> phase_from(const Model& model, Point start) {
  std::set<ValueId> phase;
  std::set<ir::LocationId> seen;
  for (std::vector work{start}; !work.empty();) {
    const ir::Location& location = model.kernel.locations[work.back().first];
    const std::span ops = std::span(location.ops).subspan(work.back().second);
    work.pop_back();
    const auto end = std::ranges::find_if(ops, [&](ValueId id) { return ends_phase(model.kernel[id]); });
    phase.insert(ops.begin(), end);
    for (const ir::Edge& edge : location.edges)
      if (end == ops.end() && seen.insert(edge.target).second) work.emplace_back(edge.target, 0);
  }
  return phase;
}

std::set<ValueId> phase_after(const Model& model, ValueId id) {
  const ir::LocationId home = model.flow.home[id].value();
  const std::vector<ValueId>& ops = model.kernel.locations[home].ops;
  return phase_from(model, {home, std::ranges::find(ops, id) - ops.begin() + 1});
}

}  // namespace

std::vector<std::set<ValueId>> local_phases(const Model& model) {
  std::vector<std::set<ValueId>> phases{phase_from(model, {ir::Kernel::entry, 0})};
  for (const ir::LocationId at : model.flow.order)
    for (const ValueId id : model.kernel.locations[at].ops)
      if (ends_phase(model.kernel[id])) phases.push_back(phase_after(model, id));
  return phases;
}

bool share_a_phase(const std::vector<std::set<ValueId>>& phases, ValueId a, ValueId b) {
  return std::ranges::any_of(
      phases, [&](const std::set<ValueId>& phase) { return phase.contains(a) && phase.contains(b); });
}

bool is_in_local_memory(const Model& model, ValueId access) {
  return std::ranges::all_of(model.flow.targets[model.kernel[access].args[0]], [&](ir::ObjectId id) {
    return model.kernel.objects[id].space == ir::Space::local;
  });
}

bool may_be_handed_over(const Model& model, ValueId write) {
  const auto is_atomic = [&](ValueId id) { return model.kernel[id].code == Opcode::atomic; };
  if (!ir::may_be_shared(model.kernel, model.flow, write) || !model.kernel.contains(Opcode::atomic))
    return false;
  return is_atomic(write) || !is_in_local_memory(model, write) ||
         std::ranges::any_of(phase_after(model, write), is_atomic);
}

}  // namespace cldrift::fp_models
