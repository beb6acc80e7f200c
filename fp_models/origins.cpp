#include "fp_models/origins.h"

#include <algorithm>

namespace cldrift::fp_models {

using ir::Opcode;

Origins::Origins(const Model& model)
    : model_(model),
      kernel_(model.kernel),
      flow_(model.flow),
      literals_(possible_literals(model)),
      forwarded_(kernel_.ops.size()) {
  for (const ValueId read : kernel_.placed())
    if (ir::reads_memory(kernel_[read].code))
      for (const ValueId write : ir::writes_seen_by(kernel_, flow_, read))
        if (kernel_[write].code != Opcode::image_write && may_forward(write, read))
          forwarded_[write].push_back(read);
}

OperandSet Origins::relayed_by(ValueId id) const {
  const ir::Op& op = kernel_[id];
  const auto only_if = [&](std::size_t position, std::size_t other, Literal neutral) {
    return may_be(op.args[other], neutral) ? OperandSet{1} << position : 0;
  };
  const auto of_multiply_add = [&]() -> OperandSet {
    const OperandSet factors = may_be(op.args[2], any_zero) ? only_if(0, 1, unit) | only_if(1, 0, unit) : 0;
    return factors | only_if(2, 0, any_zero) | only_if(2, 1, any_zero);
  };
  constexpr OperandSet all = ~OperandSet{0};
  switch (op.code) {
    // Arithmetic rounds, unless its other operand is neutral.
    case Opcode::fadd:
    case Opcode::fsub: return only_if(0, 1, any_zero) | only_if(1, 0, any_zero);
    case Opcode::fmul: return only_if(0, 1, unit) | only_if(1, 0, unit);
    case Opcode::fdiv: return only_if(0, 1, unit);
    case Opcode::fma: return of_multiply_add();
    case Opcode::call:
      if (calls(op, multiply_add)) return of_multiply_add();
      return calls(op, rounds) ? 0 : all;
    // These give a number that is no copy of an operand, or take only an address.
    case Opcode::sqrt:
    case Opcode::fround:
    case Opcode::int_to_float:
    case Opcode::float_to_int:
    case Opcode::fcmp:
    case Opcode::icmp:
    case Opcode::classify:
    case Opcode::offset:
    case Opcode::load:
    case Opcode::image_read:
    case Opcode::image_write: return 0;
    case Opcode::select: return all & ~OperandSet{1};
    case Opcode::copysign: return 1;
    default: return all;
  }
}

// A compiler does arithmetic on widened operands in their own type, if the result is narrowed again.
bool Origins::has_full_width(ValueId id) const {
  return std::ranges::any_of(kernel_[id].args, [&](ValueId arg) {
    const ir::Op& op = kernel_[arg];
    return op.code == Opcode::load ? ir::writes_seen_by(kernel_, flow_, arg).empty()
                                   : is_polynomial(op) || op.code == Opcode::sqrt || calls(op, rounds);
  });
}

bool Origins::may_forward(ValueId write, ValueId read) const {
  const bool may_be_private = std::ranges::any_of(
      flow_.targets[kernel_[read].args[0]],
      [&](ir::ObjectId object) { return kernel_.objects[object].space == ir::Space::private_memory; });
  return paths_.lead(write, read, may_be_private ? ir::Barriers::pass : ir::Barriers::block);
}

std::vector<ValueId> Origins::successors(ValueId id) const {
  std::vector<ValueId> next;
  for (const ValueId user : flow_.users[id]) {
    const std::vector<ValueId>& args = kernel_[user].args;
    const OperandSet relayed = relayed_by(user);
    bool passes = kernel_[user].code == Opcode::phi;
    for (std::size_t i = 0; i < args.size(); ++i) passes |= args[i] == id && has_operand(relayed, i);
    if (passes) next.push_back(user);
  }
  std::ranges::copy(forwarded_[id], std::back_inserter(next));
  return next;
}

Arrivals Origins::spread(const Test& is_seed, const Test& may_pass) const {
  Arrivals arrivals(literals_.size());
  // A conversion to a narrower type rounds a value, unless that may have begun in the narrower type.
  ir::IndexVector<ValueId, bool> may_be_narrow(literals_.size());
  std::vector<ValueId> work;
  for (const ValueId id : arrivals.ids()) {
    if (!is_seed(id)) continue;
    arrivals[id] = id;
    may_be_narrow[id] = !has_full_width(id);
    work.push_back(id);
  }
  while (!work.empty()) {
    const ValueId id = work.back();
    work.pop_back();
    const auto is_known = [&](ValueId next) {
      return arrivals[next] && (may_be_narrow[next] || !may_be_narrow[id]);
    };
    for (const ValueId next : successors(id)) {
      const ir::Op& op = kernel_[next];
      const bool converts = op.code == Opcode::fconvert;
      const bool widens = converts && op.type > kernel_[id].type;
      const bool vanishes = model_.latitude.has(Freedom::fp64) && kernel_[id].type == Type::f64;
      if (is_known(next) || (may_pass && !may_pass(next)) ||
          (converts && !widens && !vanishes && !may_be_narrow[id]))
        continue;
      if (!arrivals[next]) arrivals[next] = arrivals[id];
      may_be_narrow[next] = may_be_narrow[id] || widens;
      work.push_back(next);
    }
  }
  return arrivals;
}

}  // namespace cldrift::fp_models
