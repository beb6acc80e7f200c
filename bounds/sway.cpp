#include "bounds/sway.h"

namespace cldrift::bounds {
namespace {

using ir::Opcode;

// A test such as `x < width` only keeps work-items idle, and those of the widest launch are all busy.
bool limits_an_id(const ir::Kernel& kernel, ValueId test) {
  return kernel[test].code == Opcode::icmp && std::ranges::any_of(kernel[test].args, [&](ValueId arg) {
           while (ir::resizes(kernel[arg].code)) arg = kernel[arg].args[0];
           return kernel[arg].code == Opcode::query && ir::is_id(static_cast<ir::Query>(kernel[arg].mask));
         });
}

}  // namespace

// A test bears on all that follows it. An address does not bear on what a read finds.
ir::IndexVector<ValueId, bool> swayed_by(const Problem& problem, const Outline& outline, ValueId input) {
  const ir::Kernel& kernel = problem.model.kernel;
  const ir::Flow& flow = problem.model.flow;
  ir::IndexVector<ValueId, bool> swayed(kernel.ops.size());
  std::vector<ValueId> ahead;
  for (const ValueId id : kernel.placed())
    if (outline.numbers[id] == input ||
        (kernel[id].code == Opcode::query && kernel[input].code == Opcode::query))
      ahead.push_back(id);
  while (!ahead.empty()) {
    const ValueId id = ahead.back();
    ahead.pop_back();
    if (swayed[id]) continue;
    swayed[id] = true;
    const bool is_test = kernel[id].type == Type::i1 &&
                         (outline.loop_of[flow.home[id].value()] != nullptr || !limits_an_id(kernel, id));
    if (is_test && (flow.users[id].empty() || kernel[id].code != Opcode::fcmp))
      return ir::IndexVector<ValueId, bool>(kernel.ops.size(), true);
    for (const ValueId user : flow.users[id]) {
      const bool is_place = ir::writes_memory(kernel[user].code) ? kernel[user].args[1] != id
                                                                 : ir::reads_memory(kernel[user].code);
      if (!is_place || problem.exposure.is_decision[user]) ahead.push_back(user);
    }
    if (!ir::writes_memory(kernel[id].code)) continue;
    for (const ir::ObjectId object : flow.targets[kernel[id].args[0]])
      std::ranges::copy(flow.readers[object], std::back_inserter(ahead));
  }
  return swayed;
}

}  // namespace cldrift::bounds
