#include "fp_models/origins.h"

#include <algorithm>
#include <cmath>

namespace cldrift::fp_models {

using ir::Opcode;

Origins::Origins(const Model& model) : model_(model), kernel_(model.kernel), foldable_(kernel_.ops.size()) {
  find_foldable();
}

// Unrolling, jump threading and the forwarding of stores can each make a constant of such a value.
void Origins::find_foldable() {
  const ir::Flow& flow = model_.flow;
  const auto is_foldable = [&](ValueId id) { return foldable_[id]; };
  std::vector<ValueId> work;
  ir::IndexVector<ir::ObjectId, bool> holds_constants(kernel_.objects.size());
  const auto add_readers = [&](ir::ObjectId object) {
    if (!holds_constants[object]) std::ranges::copy(flow.readers[object], std::back_inserter(work));
    holds_constants[object] = true;
  };
  for (const ValueId id : kernel_.ops.ids())
    if (kernel_[id].code == Opcode::constant) work.push_back(id);
  for (const ir::ObjectId id : kernel_.objects.ids())
    if (kernel_.objects[id].initial) add_readers(id);
  while (!work.empty()) {
    const ValueId id = work.back();
    work.pop_back();
    if (foldable_[id]) continue;
    foldable_[id] = true;
    for (const ValueId user : flow.users[id]) {
      const ir::Op& op = kernel_[user];
      if (op.code == Opcode::store && op.args[1] == id)
        std::ranges::for_each(flow.targets[op.args[0]], add_readers);
      else if (op.code == Opcode::phi || (op.code == Opcode::select && op.args[0] != id) ||
               (ir::is_pure(op.code) && std::ranges::all_of(op.args, is_foldable)))
        work.push_back(user);
    }
  }
}

bool Origins::may_fold_to(ValueId id, Real magnitude) const {
  const std::optional<Bits> bits = kernel_.constant(id);
  return bits ? std::fabs(ir::float_value(kernel_[id].type, *bits)) == magnitude : foldable_[id];
}

bool Origins::may_be_literal(ValueId id, Real magnitude) const {
  std::set<ValueId> barren;
  const auto is_it = [&](ValueId origin) {
    return kernel_.constant(origin) && ir::is_float(kernel_[origin].type) && may_fold_to(origin, magnitude);
  };
  return foldable_[id] && first(id, is_it, barren);
}

std::vector<ValueId> Origins::relayed_by(ValueId id) const {
  const ir::Op& op = kernel_[id];
  std::vector<ValueId> operands;
  if (op.code == Opcode::fabs && kernel_[op.args[0]].code == Opcode::fmul) {  // of a square, it is nothing
    const std::vector<ValueId>& factors = kernel_[op.args[0]].args;
    if (factors[0] == factors[1] || kernel_.span_of(factors[0]).text() == kernel_.span_of(factors[1]).text())
      operands = op.args;
  }
  if (op.code < Opcode::fadd || op.code > Opcode::fdiv) return operands;
  // A sum that starts from a variable's zero is left out: it is fused itself, to the same value.
  const auto is_neutral = [&](ValueId other) {
    return op.code >= Opcode::fmul ? may_fold_to(other, 1) : kernel_.constant(other) && may_fold_to(other, 0);
  };
  if (is_neutral(op.args[1])) operands.push_back(op.args[0]);
  if (op.code != Opcode::fdiv && is_neutral(op.args[0])) operands.push_back(op.args[1]);
  return operands;
}

// Packing floats into a wider word, taking them out again, and changing their signs.
bool Origins::moves_whole_floats(const ir::Op& op, Type of) const {
  if (op.code < Opcode::shl || op.code > Opcode::trunc || ir::width_of(op.type) < ir::width_of(of))
    return false;
  const std::optional<Bits> known = kernel_.constant(op.args.back());
  switch (op.code) {
    case Opcode::zext:
    case Opcode::trunc: return true;
    case Opcode::shl:
    case Opcode::lshr: return known && *known % ir::width_of(of) == 0;
    case Opcode::bit_or: return ir::width_of(op.type) > ir::width_of(of);
    case Opcode::bit_xor: return !known || ir::magnitude_bits(of, *known) == 0;
    case Opcode::bit_and: return known && ir::magnitude_bits(of, *known + 1) == 0;
    default: return false;
  }
}

// A compiler forwards a store to a load of the same work-item. A barrier hides shared memory from it.
void Origins::add_stored(ValueId load, std::vector<ValueId>& work) const {
  const bool shared = std::ranges::none_of(
      model_.flow.targets[kernel_[load].args[0]],
      [&](ir::ObjectId object) { return kernel_.objects[object].space == ir::Space::private_memory; });
  for (const ValueId write : ir::writes_seen_by(kernel_, model_.flow, load))
    if (kernel_[write].code == Opcode::store && ir::has_path(kernel_, model_.flow, {write, load, shared}))
      work.push_back(kernel_[write].args[1]);
}

std::optional<ValueId> Origins::first(ValueId id, const std::function<bool(ValueId)>& is_wanted,
                                      std::set<ValueId>& barren) const {
  std::set<ValueId> seen;
  for (std::vector<ValueId> work{id}; !work.empty();) {
    const ValueId at = work.back();
    work.pop_back();
    if (barren.contains(at) || !seen.insert(at).second) continue;
    const ir::Op& op = kernel_[at];
    // Only a conversion that rounds is in the way: one to a type narrower than the value began in.
    const bool converts_exactly =
        op.code == Opcode::fconvert &&
        (op.type > kernel_[op.args[0]].type || kernel_[op.args[0]].code == Opcode::fconvert ||
         (model_.latitude.has(Freedom::fp64) && kernel_[op.args[0]].type == Type::f64));
    if (op.code == Opcode::phi || op.code == Opcode::fneg || op.code == Opcode::bitcast || converts_exactly ||
        moves_whole_floats(op, kernel_[id].type)) {
      std::ranges::copy(model_.flow.sources[at], std::back_inserter(work));
    } else if (op.code == Opcode::select) {
      work.insert(work.end(), {op.args[1], op.args[2]});
    } else if (op.code == Opcode::load) {
      add_stored(at, work);
    } else if (is_wanted(at)) {
      return at;
    } else {
      std::ranges::copy(relayed_by(at), std::back_inserter(work));
    }
  }
  barren.merge(seen);
  return std::nullopt;
}

}  // namespace cldrift::fp_models
