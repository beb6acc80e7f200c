#include "symmetry/totals.h"

#include <algorithm>
#include <map>

#include "fp_models/phases.h"

namespace cldrift::symmetry {
namespace {

using fp_models::Model;
using ir::Combine;
using ir::Opcode;

// Regrouping cannot take it apart into several terms.
bool is_single_term(const Model& model, ValueId id, bool may_be_product) {
  const ir::Op& op = model.kernel[id];
  if (op.code == Opcode::fmul && may_be_product)
    return is_single_term(model, op.args[0], false) && is_single_term(model, op.args[1], false);
  return op.code == Opcode::constant ||
         (op.code == Opcode::load && ir::writes_seen_by(model.kernel, model.flow, id).empty());
}

// If `sum` is `old` and a term, the parts of an increment that concern the arithmetic.
std::optional<Increment> term_added(const Model& model, const Origin& sum, const Origin& old) {
  if (!sum.op) return std::nullopt;
  const ir::Op& op = model.kernel[*sum.op];
  const auto is_old = [&](std::size_t side) { return origin_of(model, op.args[side]) == old; };
  Increment increment{.type = op.type, .subtracts = op.code == Opcode::fsub};
  std::size_t side = 0;
  if (ir::is_sum(op.code)) {
    side = op.code == Opcode::fadd && is_old(1) ? 1 : 0;
    increment.factors = {op.args[1 - side]};
  } else if (fp_models::is_multiply_add(op) && model.assumes_no_subnormals) {
    side = 2;
    increment.factors = {op.args[0], op.args[1]};
  }
  if (increment.factors.empty() || !is_old(side) || !rounds_plainly(model, *sum.op)) return std::nullopt;
  if (model.leeway[*sum.op].regroups &&
      !(ir::is_sum(op.code) && is_single_term(model, op.args[1 - side], true)))
    return std::nullopt;
  if (fp_models::has_operand(model.envelope(*sum.op).unrounded, side)) increment.roundings = 2;
  return increment;
}

// A loop may carry both values, and add the term on each way into its header.
std::optional<Increment> term_carried(const Model& model, const Origin& sum, const Origin& old,
                                      const ir::Loop& loop) {
  const std::vector<Origin> sums = origins_on_entry(model, sum, loop);
  const std::vector<Origin> olds = origins_on_entry(model, old, loop);
  std::optional<Increment> common;
  const auto is_same = [&](ValueId a, ValueId b) { return is_same_value(model, a, b); };
  for (std::size_t i = 0; i < sums.size() && sums.size() == olds.size(); ++i) {
    const std::optional<Increment> own = term_added(model, sums[i], olds[i]);
    if (!own || (common && (own->subtracts != common->subtracts ||
                            !std::ranges::equal(own->factors, common->factors, is_same))))
      return std::nullopt;
    if (!common) common = own;
    common->roundings = std::max(common->roundings, own->roundings);
  }
  return common;
}

// An exchange that succeeds has found the very bits to which the term was added, wherever they were read. The
// loop ends with the first that does. A test of floats would also end it between unlike zeros.
std::optional<Increment> by_compare_and_swap(const Model& model, const Spin& spin) {
  const ir::Op& op = model.kernel[spin.atomic];
  const Origin expected = origin_of(model, op.args[2]);
  if (op.combine != Combine::compare_exchange || !spin.compares_bits ||
      origin_of(model, spin.awaited) != expected)
    return std::nullopt;
  const Origin desired = origin_of(model, op.args[1]);
  std::optional<Increment> increment = term_added(model, desired, expected);
  if (!increment) increment = term_carried(model, desired, expected, *spin.loop);
  if (increment) increment->writes = {spin.atomic};
  return increment;
}

// `while ((v = xchg(p, xchg(p, 0) + v)) != 0)` takes the total out, and puts it back with the term. Whatever
// that displaces is the next term. No part is lost or doubled, and each sum that rounds joins two parts.
std::optional<Increment> by_exchange(const Model& model, const Spin& spin) {
  const ir::Kernel& kernel = model.kernel;
  const ir::Op& put = kernel[spin.atomic];
  const Origin sum = origin_of(model, put.args[1]);
  if (put.combine != Combine::replace || kernel.constant(spin.awaited) != 0 || !sum.op ||
      kernel[*sum.op].code != Opcode::fadd || model.leeway[*sum.op].regroups)
    return std::nullopt;
  for (const ValueId operand : kernel[*sum.op].args) {
    const std::optional<ValueId> take = origin_of(model, operand).op;
    if (!take || kernel[*take].code != Opcode::atomic || kernel[*take].combine != Combine::replace ||
        kernel.constant(kernel[*take].args[1]) != 0 ||
        model.flow.home[*take] != model.flow.home[spin.atomic] ||
        !is_same_value(model, kernel[*take].args[0], put.args[0]))
      continue;
    std::optional<Increment> increment = term_added(model, sum, {take});
    if (!increment) continue;
    // The first way in comes from outside, and every other has to bring what was displaced.
    const std::vector<Origin> terms =
        origins_on_entry(model, origin_of(model, increment->factors[0]), *spin.loop);
    if (terms.size() < 2 || !terms[0].op || kernel[*terms[0].op].type != increment->type ||
        std::ranges::count(terms, Origin{spin.atomic}) != std::ssize(terms) - 1 || terms[0].op == spin.atomic)
      continue;
    return Increment{{spin.atomic, *take}, increment->type, {*terms[0].op}, false, 2};
  }
  return std::nullopt;
}

// A write that came between the load and the store would race with one of them, since nothing there orders.
std::optional<Increment> behind_lock(const Model& model, ValueId store) {
  const ir::Kernel& kernel = model.kernel;
  const std::vector<ValueId>& ops = kernel.locations[model.flow.home[store].value()].ops;
  const Origin sum = origin_of(model, kernel[store].args[1]);
  for (auto at = std::ranges::find(ops, store);
       at != ops.begin() && !ir::has_effect(kernel[*(at - 1)].code);) {
    const ValueId load = *--at;
    if (kernel[load].code != Opcode::load ||
        !is_same_value(model, kernel[load].args[0], kernel[store].args[0]))
      continue;
    if (std::optional<Increment> increment = term_added(model, sum, {load})) {
      increment->writes = {store};
      return model.leeway[sum.op.value()].regroups ? std::nullopt : increment;
    }
  }
  return std::nullopt;
}

// The rounding mode of a native one is the device's own.
std::optional<Increment> without_loop(const Model& model, ValueId id) {
  const ir::Op& op = model.kernel[id];
  if (!ir::writes_memory(op.code) || !model.envelope(id).is_any()) return std::nullopt;
  if (op.code == Opcode::store) return behind_lock(model, id);
  if ((op.type != ir::Type::f32 && op.type != ir::Type::f64) || model.leeway[id].narrows ||
      (op.combine != Combine::add && op.combine != Combine::sub))
    return std::nullopt;
  return Increment{{id}, op.type, {op.args[1]}, op.combine == Combine::sub, 2};
}

std::map<ValueId, Increment> increments_by_write(const Model& model) {
  std::map<ValueId, Increment> all;
  for (const Spin& spin : spins_in(model)) {
    std::optional<Increment> increment = by_compare_and_swap(model, spin);
    if (!increment) increment = by_exchange(model, spin);
    if (!increment) continue;
    increment->retries = spin.loop;
    for (const ValueId write : increment->writes) all[write] = *increment;
  }
  for (const ValueId id : model.kernel.placed())
    if (const std::optional<Increment> increment = without_loop(model, id)) all[id] = *increment;
  return all;
}

class Totals {
 public:
  explicit Totals(const Model& model)
      : model_(model),
        kernel_(model.kernel),
        increments_(increments_by_write(model)),
        phases_(fp_models::local_phases(model)) {}

  std::vector<Total> all() const {
    std::vector<Total> totals;
    std::set<ValueId> taken;
    for (const auto& [write, increment] : increments_) {
      if (taken.contains(write) || !ir::may_be_shared(kernel_, model_.flow, write)) continue;
      const std::set<ValueId> writes = writes_meeting(write);
      taken.insert(writes.begin(), writes.end());
      if (std::optional<Total> total = total_of(writes, increment.type)) totals.push_back(std::move(*total));
    }
    return totals;
  }

 private:
  bool is_read(ValueId id) const {
    return kernel_[id].code == Opcode::load ||
           (kernel_[id].code == Opcode::atomic && kernel_[id].combine == Combine::keep);
  }

  std::set<ValueId> writes_meeting(ValueId first) const {
    std::set<ValueId> writes{first};
    for (std::vector work{first}; !work.empty();) {
      const ValueId id = work.back();
      work.pop_back();
      for (const ValueId other : ir::writes_seen_by(kernel_, model_.flow, id))
        if (!is_read(other) && writes.insert(other).second) work.push_back(other);
    }
    return writes;
  }

  bool covers_one_element(ValueId access, ir::Type type) const {
    const ir::Op& op = kernel_[access];
    return ir::accesses_by_pointer(op.code) && model_.flow.targets[op.args[0]].size() == 1 &&
           ir::size_of(kernel_.access_type(op)) == ir::size_of(type) && op.bits >= ir::size_of(type);
  }

  // The proof about races sees nothing wrong between an atomic and a read or another atomic, so this is
  // checked here. In global memory no barrier would part the groups.
  bool is_parted_from(ValueId access, const std::set<ValueId>& writes) const {
    return fp_models::is_in_local_memory(model_, access) && std::ranges::none_of(writes, [&](ValueId write) {
             const bool matters =
                 !is_read(access) || kernel_[write].code == Opcode::atomic || model_.envelope(write).is_any();
             return write != access && matters && fp_models::share_a_phase(phases_, access, write);
           });
  }

  // Behind a lock, or as an atomic, a store could come before or after any term without a race.
  bool is_start(ValueId write, const std::set<ValueId>& writes) const {
    const ir::Op& op = kernel_[write];
    if (op.code == Opcode::store && !model_.envelope(write).is_any()) return true;
    return (op.code == Opcode::store || op.combine == Combine::replace) && kernel_.constant(op.args[1]) &&
           is_parted_from(write, writes);
  }

  std::optional<Total> total_of(const std::set<ValueId>& writes, ir::Type type) const {
    Total total{.type = type};
    for (const ValueId write : writes) {
      const auto found = increments_.find(write);
      if (!covers_one_element(write, type) ||
          (found != increments_.end() ? found->second.type != type : !is_start(write, writes)))
        return std::nullopt;
      total.object = model_.flow.targets[kernel_[write].args[0]][0];
      if (found == increments_.end())
        total.starts.push_back(write);
      else if (found->second.writes[0] == write)
        total.increments.push_back(found->second);
    }
    for (const ValueId read : model_.flow.readers[total.object]) {
      const std::vector<ValueId> seen = ir::writes_seen_by(kernel_, model_.flow, read);
      const auto is_of_total = [&](ValueId write) { return is_read(write) || writes.contains(write); };
      if (is_read(read) && covers_one_element(read, type) && is_parted_from(read, writes) &&
          std::ranges::find_first_of(seen, writes) != seen.end() && std::ranges::all_of(seen, is_of_total))
        total.settled_reads.push_back(read);
    }
    return total;
  }

  const Model& model_;
  const ir::Kernel& kernel_;
  std::map<ValueId, Increment> increments_;
  std::vector<std::set<ValueId>> phases_;
};

}  // namespace

std::vector<Total> totals_in(const Model& model) {
  if (!model.kernel.contains(Opcode::atomic) || !model.flow.reducible) return {};
  return Totals(model).all();
}

bool rounds_plainly(const Model& model, ValueId sum) {
  const ir::Op& op = model.kernel[sum];
  const fp_models::Envelope envelope = model.envelope(sum);
  return (op.type == ir::Type::f32 || op.type == ir::Type::f64) && !model.leeway[sum].narrows &&
         !envelope.is_inexact() && (envelope.open & ~fp_models::nonfinite) == 0 &&
         envelope.narrowest >= op.type;
}

}  // namespace cldrift::symmetry
