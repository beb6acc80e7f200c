#include "checker/habits.h"

#include <algorithm>
#include <cmath>

namespace cldrift::checker {
namespace {

using ir::Opcode;
using ir::ValueId;

constexpr int max_depth = 5;

void add_once(std::vector<ir::Real>& values, ir::Real value) {
  if (std::ranges::count(values, value) == 0) values.push_back(value);
}

// Follows an integer through the arithmetic that leaves it recognisable.
void follow(const fp_models::Model& model, ValueId value, int depth, Habits::Use& use) {
  for (const ValueId id : model.flow.users[value]) {
    const ir::Op& op = model.kernel[id];
    if (op.args.empty()) continue;
    const ValueId other = op.args[op.args[0] == value ? op.args.size() - 1 : 0];
    const std::optional<ir::Bits> known = model.kernel.constant(other);
    const bool ordered =
        op.code == Opcode::icmp && op.mask != ir::equal && op.mask != (ir::less | ir::greater);
    if (known && (op.code == Opcode::icmp || op.code == Opcode::bit_and))
      add_once(use.landmarks, static_cast<ir::Real>(ir::signed_value(model.kernel[other].type, *known)));
    for (ir::Bits part = 0; known && op.code == Opcode::bit_and && *known < 16 && part < *known; ++part)
      add_once(use.landmarks, static_cast<ir::Real>(part));
    if (!known && (ordered || op.code == Opcode::mul || op.code == Opcode::smin || op.code == Opcode::umin))
      use.is_size = true;
    if (op.code >= Opcode::udiv && op.code <= Opcode::srem && op.args[1] == value) use.is_size = true;
    if (op.code == Opcode::int_to_float)
      use.is_size |= std::ranges::any_of(model.flow.users[id], [&](ValueId user) {
        return model.kernel[user].code == Opcode::fmul || model.kernel[user].code == Opcode::fdiv;
      });
    const bool resizes = op.code >= Opcode::zext && op.code <= Opcode::trunc;
    const bool shifts = (op.code == Opcode::add && known) || (op.code == Opcode::sub && op.args[0] == value);
    if (depth < max_depth && (resizes || shifts)) follow(model, id, depth + 1, use);
  }
}

}  // namespace

Habits::Habits(const fp_models::Model& model) : uses(model.kernel.objects.size()) {
  const ir::Kernel& kernel = model.kernel;
  Use ids;
  for (const ValueId id : kernel.placed()) {
    const ir::Op& op = kernel[id];
    if (op.code == Opcode::load && !ir::is_float(op.type))
      for (const ir::ObjectId object : model.flow.targets[op.args[0]]) follow(model, id, 0, uses[object]);
    if (op.code == Opcode::query) follow(model, id, 0, ids);
    if (op.code == Opcode::atomic)
      for (const ir::ObjectId object : model.flow.targets[op.args[0]]) uses[object].is_atomic = true;
    for (const ValueId arg : op.args) {
      const std::optional<ir::Bits> known = kernel.constant(arg);
      const ir::Type type = kernel[arg].type;
      if (known && op.code == Opcode::icmp && type != ir::Type::ptr)
        add_once(integers, static_cast<ir::Real>(ir::signed_value(type, *known)));
      if (!known || !ir::is_float(type)) continue;
      const double value = ir::float_value(type, *known);
      if (std::fabs(value) >= 0x1p-30 && std::fabs(value) <= 0x1p30) add_once(floats, value);
    }
  }
  for (const ir::Real id : ids.landmarks)
    if (id >= 8 && id < 0x1p20L) far_ids.push_back(static_cast<std::uint64_t>(id));
}

}  // namespace cldrift::checker
