#include "symmetry/sub_groups.h"

#include <algorithm>

namespace cldrift::symmetry {
namespace {

using ir::Opcode;

bool is_plain_integer(const fp_models::Model& model, ValueId id) {
  const ir::Op& op = model.kernel[id];
  if (op.code == Opcode::query || op.code == Opcode::constant) return true;
  if (ir::is_float(op.type) || !model.choices_at[id].empty()) return false;
  if (op.code == Opcode::load) return ir::writes_seen_by(model.kernel, model.flow, id).empty();
  return ir::is_integer_arithmetic(op.code) || op.code == Opcode::offset || op.code == Opcode::select ||
         op.code == Opcode::phi;
}

}  // namespace

std::vector<unsigned> sub_group_widths(const ir::Kernel& kernel) {
  if (kernel.required_sub_group_size) return {*kernel.required_sub_group_size};
  if (!kernel.sub_group_sizes.empty()) return kernel.sub_group_sizes;
  std::vector<unsigned> widths;
  for (unsigned width = fp_models::narrowest_sub_group; width <= fp_models::widest_sub_group; width *= 2)
    widths.push_back(width);
  return widths;
}

bool involves_sub_group(const ir::Op& op) {
  if (op.code == Opcode::collective) return op.scope == ir::Scope::sub_group;
  return op.code == Opcode::query && ir::is_of_sub_groups(static_cast<ir::Query>(op.mask));
}

ValueSet beyond_widths(const fp_models::Model& model, ValueSet ops) {
  if (std::ranges::none_of(model.kernel.ops, involves_sub_group)) return ops;
  ValueSet reached(ops.size());
  std::vector<ValueId> work;
  for (const ValueId id : model.kernel.ops.ids())
    if (!is_plain_integer(model, id)) work.push_back(id);
  while (!work.empty()) {
    const ValueId id = work.back();
    work.pop_back();
    if (reached[id]) continue;
    reached[id] = true;
    std::ranges::copy(model.flow.users[id], std::back_inserter(work));
  }
  for (const ValueId id : ops.ids()) ops[id] = ops[id] && reached[id];
  return ops;
}

}  // namespace cldrift::symmetry
