#include "fp_models/reciprocals.h"

#include <algorithm>

namespace cldrift::fp_models {
namespace {

using ir::Opcode;

bool passes_on(const Model& model, ValueId id) {
  const Opcode code = model.kernel[id].code;
  return code == Opcode::phi || code == Opcode::select || code == Opcode::fneg || code == Opcode::fconvert ||
         code == Opcode::bitcast || model.leeway[id].relays != 0;
}

bool comes_of_one(const Model& model, ValueId id, std::vector<ValueId>& seen) {
  const ir::Op& op = model.kernel[id];
  if (!model.leeway[id].unrounded) return false;
  if (op.code == Opcode::fdiv && model.leeway[id].is_product && model.kernel.constant(op.args[1]) &&
      !divides_by_power_of_two(model.kernel, id))
    return true;
  if (!passes_on(model, id) || std::ranges::count(seen, id) != 0) return false;
  seen.push_back(id);
  return std::ranges::any_of(model.flow.sources[id],
                             [&](ValueId source) { return comes_of_one(model, source, seen); });
}

}  // namespace

bool may_be_fused_by_reciprocal(const Model& model, ValueId value) {
  std::vector<ValueId> seen;
  return comes_of_one(model, value, seen);
}

}  // namespace cldrift::fp_models
