// What depends on the order of work-items, or on the width of a sub-group.
#include <algorithm>

#include "fp_models/marker.h"

namespace cldrift::fp_models {
namespace {

ir::Combine family_of(ir::Combine combine) {
  return combine == ir::Combine::sub ? ir::Combine::add : combine;
}

// Integer atomics of one kind commute, so their final value is fixed. What each one saw on the way is not.
bool commutes(const Model& model, ValueId id) {
  const ir::Op& op = model.kernel[id];
  const bool unread = model.flow.users[id].empty();
  return std::ranges::all_of(ir::writes_seen_by(model.kernel, model.flow, id), [&](ValueId write) {
    const ir::Op& other = model.kernel[write];
    if (other.code != Opcode::atomic || other.combine == ir::Combine::keep) return true;
    return unread && !ir::is_float(op.type) && op.combine >= ir::Combine::add && other.type == op.type &&
           family_of(other.combine) == family_of(op.combine) && other.is_signed == op.is_signed;
  });
}

bool depends_on_schedule(const Model& model, ValueId id) {
  const ir::Op& op = model.kernel[id];
  switch (op.code) {
    case Opcode::atomic: return !commutes(model, id);
    case Opcode::query: return op.mask >= static_cast<std::uint8_t>(ir::Query::sub_group_size);
    case Opcode::collective:
      return op.scope == ir::Scope::sub_group || (ir::is_float(op.type) && op.combine != ir::Combine::keep);
    default: return false;
  }
}

}  // namespace

void mark_schedule(Marker& marker) {
  if (!marker.latitude.has(Freedom::schedule)) return;
  for (const ValueId id : marker.ops)
    if (depends_on_schedule(marker.model, id)) marker.add(id, Freedom::schedule, Envelope::any);
}

}  // namespace cldrift::fp_models
