#include "checker/witness/overflow.h"

#include <cmath>
#include <set>

#include "bounds/bounds.h"
#include "executor/machine.h"

namespace cldrift::checker {
namespace {

using ir::Opcode;
using ir::Real;

bool overflows(const ir::Kernel& kernel, const executor::Event& event) {
  const ir::Op& op = kernel[event.op];
  const ir::Scalar operand{kernel[op.args[0]].type, true};
  const Real a = operand.value(event.left);
  const Real b = operand.value(event.right & ir::mask_of(operand.type));
  const Real result = ir::Scalar{op.type, true}.value(event.value);
  switch (op.code) {
    case Opcode::add: return a + b != result;
    case Opcode::sub: return a - b != result;
    case Opcode::mul: return a * b != result;
    case Opcode::shl: return std::ldexp(a, static_cast<int>(event.right % ir::width_of(op.type))) != result;
    case Opcode::trunc:
    case Opcode::zext: return ir::width_of(operand.type) >= 32 && a != result;
    case Opcode::icmp: return !op.is_signed && ir::width_of(operand.type) >= 32 && (a < 0 || b < 0);
    case Opcode::udiv:
    case Opcode::urem:
    case Opcode::lshr: return a < 0 || b < 0;
    default: return false;
  }
}

}  // namespace

bool is_undefined(const ir::Kernel& kernel, const executor::Event& event) {
  const ir::Op& op = kernel[event.op];
  const auto fits = [&](ir::Bits bits) {
    const Real value = ir::Scalar{op.type, op.is_signed}.value(bits);
    const Real end = std::ldexp(1.0L, op.operand_bits - (op.is_signed ? 1 : 0));
    return -end <= value && value < end;
  };
  return op.operand_bits != 0 ? !fits(event.left) || !fits(event.right)
                              : op.must_not_wrap && overflows(kernel, event);
}

bool passes_largest_int(const Model& model, const executor::Inputs& inputs) {
  ValueSet watched(model.kernel.ops.size());
  for (const ValueId id : model.kernel.placed()) watched[id] = bounds::is_id_as_int(model.kernel, id);
  executor::Machine machine(model);
  const executor::Tape tape(model, fp_models::ieee(model), watched);
  return std::ranges::any_of(machine.run(tape, inputs, {}).events, [&](const executor::Event& event) {
    return watched[event.op] && overflows(model.kernel, event);
  });
}

bool wraps_round(const Model& model, const executor::Inputs& inputs, const executor::Limits& limits,
                 fp_models::Schedule schedule) {
  const ir::Kernel& kernel = model.kernel;
  std::vector<ValueId> steering;
  std::ranges::copy_if(kernel.placed(), std::back_inserter(steering), [&](ValueId id) {
    return kernel[id].code == Opcode::offset || kernel[id].code == Opcode::icmp ||
           kernel[id].code == Opcode::image_write;
  });
  ValueSet watched = Dependence(model, Dormant::ignored).upstream(steering, Through::data);
  for (const ValueId id : kernel.ops.ids())
    watched[id] = watched[id] && ir::is_integer_arithmetic(kernel[id].code) &&
                  ir::width_of(kernel[id].type) != 8 && ir::width_of(kernel[id].type) != 16 &&
                  kernel[kernel[id].args[0]].type != ir::Type::ptr;
  executor::Machine machine(model);
  const executor::Tape tape(model, fp_models::ieee(model), watched, schedule);
  // Only an input at a fixed place can be a size. Data may have any bits.
  std::set<ir::Place> sizes;
  for (const ValueId id : kernel.placed()) {
    if (kernel[id].code != Opcode::load) continue;
    const ir::Stride offset = model.flow.offsets[kernel[id].args[0]];
    for (const ir::ObjectId object : model.flow.targets[kernel[id].args[0]])
      if (offset.step == 0) sizes.insert({object, static_cast<std::uint64_t>(offset.first)});
  }
  const auto is_beyond_int = [&](const executor::Datum& datum) {
    return !ir::is_float(datum.scalar.type) && datum.scalar.value(datum.bits) >= 0x1p31L &&
           sizes.contains(datum.place);
  };
  return std::ranges::any_of(machine.run(tape, inputs, limits).events,
                             [&](const executor::Event& event) { return overflows(kernel, event); }) ||
         std::ranges::any_of(machine.memory().inputs_read(), is_beyond_int);
}

}  // namespace cldrift::checker
