// What depends on the order of work-items, or on the width of a sub-group. Each is one choice for the kernel.
#include <algorithm>
#include <set>

#include "fp_models/marker.h"
#include "fp_models/phases.h"
#include "ir/paths.h"

namespace cldrift::fp_models {
namespace {

using ir::Combine;

Combine family_of(Combine combine) { return combine == Combine::sub ? Combine::add : combine; }

// An atomic of the library's sum. What it finds decides only who adds a carry, so the sum ends the same in
// any order. In a buffer of another type, two sums might overlap.
bool adds_to_exact_sum(const Model& model, ValueId id) {
  const ir::Op& op = model.kernel[id];
  return op.name == math::sum_atomic &&
         std::ranges::all_of(model.flow.targets[op.args[0]], [&](ir::ObjectId object) {
           const std::vector<ir::Field>& fields = model.kernel.objects[object].layout.fields;
           return !model.kernel.objects[object].is_argument() ||
                  (!fields.empty() && fields.back().suffix.ends_with(".infinities"));
         });
}

// Integer atomics of one kind commute, so their final value is fixed. What each one saw on the way is not.
bool commutes(const Model& model, ValueId id) {
  const ir::Op& op = model.kernel[id];
  const bool unread = model.flow.users[id].empty();
  return std::ranges::all_of(ir::writes_seen_by(model.kernel, model.flow, id), [&](ValueId write) {
    const ir::Op& other = model.kernel[write];
    if (other.code != Opcode::atomic || other.combine == Combine::keep) return true;
    if (adds_to_exact_sum(model, id) && adds_to_exact_sum(model, write)) return true;
    return unread && !ir::is_float(op.type) && ir::computes(op.combine) && other.type == op.type &&
           family_of(other.combine) == family_of(op.combine) && other.is_signed == op.is_signed;
  });
}

// Whether float arithmetic can move a value, other than by way of what the atomic itself works on.
bool follows_arithmetic(const Model& model, ValueId value, ValueId atomic) {
  const std::vector<ValueId> own_writes = ir::writes_seen_by(model.kernel, model.flow, atomic);
  std::set<ValueId> seen;
  for (std::vector<ValueId> work{value}; !work.empty();) {
    const ValueId at = work.back();
    work.pop_back();
    const Opcode code = model.kernel[at].code;
    if (!seen.insert(at).second || code == Opcode::atomic) continue;
    if (ir::is_float_arithmetic(code) || code == Opcode::collective || code == Opcode::image_read)
      return true;
    if (code != Opcode::load) {
      std::ranges::copy(model.flow.sources[at], std::back_inserter(work));
      continue;
    }
    std::ranges::copy_if(ir::writes_seen_by(model.kernel, model.flow, at), std::back_inserter(work),
                         [&](ValueId write) { return std::ranges::count(own_writes, write) == 0; });
  }
  return false;
}

// The comparisons that decide a guard, if they test what an atomic of this loop has found. Against a value
// that arithmetic can move, that is a decision like any other.
std::vector<ValueId> tests_of_atomics(const Model& model, const ir::Loop& loop, ValueId guard) {
  const auto is_found = [&](const ir::Op& test, ValueId id) {
    while (ir::resizes(model.kernel[id].code) || model.kernel[id].code == Opcode::bitcast)
      id = model.kernel[id].args[0];
    return model.kernel[id].code == Opcode::atomic && !ir::computes(model.kernel[id].combine) &&
           loop.contains[model.flow.home[id].value()] &&
           std::ranges::none_of(test.args, [&](ValueId arg) { return follows_arithmetic(model, arg, id); });
  };
  // Truth values pass through negations, widenings and comparisons with constants.
  std::vector<ValueId> tests;
  for (ValueId at = guard; ir::is_pure(model.kernel[at].code);) {
    const ir::Op& op = model.kernel[at];
    if (op.code == Opcode::icmp || op.code == Opcode::fcmp) tests.push_back(at);
    if (!tests.empty() && tests.back() == at &&
        std::ranges::any_of(op.args, [&](ValueId arg) { return is_found(op, arg); }))
      return tests;
    if (op.args.size() > 2 || (op.args.size() == 2 && !model.kernel.constant(op.args[1]))) break;
    at = op.args[0];
  }
  return {};
}

// A spin or compare-and-swap loop has one exit, which tests an atomic, and shares nothing but by atomics. How
// often it goes round is no decision of the kernel's, so all that it carries or stores may be anything.
void find_retries(Model& model, const ir::Loop& loop, std::set<ValueId>& ordered) {
  const ir::Kernel& kernel = model.kernel;
  std::vector<ValueId> carried = kernel.locations[loop.header].phis;
  std::vector<ValueId> guards;
  for (const ir::LocationId at : loop.body) {
    const std::vector<ir::Edge>& edges = kernel.locations[at].edges;
    if (std::ranges::any_of(edges, [&](const ir::Edge& edge) { return !loop.contains[edge.target]; })) {
      if (edges.size() != 2 || loop.contains[edges[0].target] == loop.contains[edges[1].target]) return;
      guards.push_back(edges[0].guard.value());
    }
    for (const ValueId id : kernel.locations[at].ops) {
      const Opcode code = kernel[id].code;
      if (ir::synchronises(code)) return;
      if (!ir::writes_memory(code)) continue;
      if (code != Opcode::atomic && ir::may_be_shared(kernel, model.flow, id)) return;
      carried.push_back(id);
    }
  }
  if (guards.size() != 1) return;
  const std::vector<ValueId> tests = tests_of_atomics(model, loop, guards[0]);
  // Whether a float equals itself is a decision where NaN may be taken not to exist.
  const auto compares_floats = [&](ValueId test) { return kernel[test].code == Opcode::fcmp; };
  if (tests.empty() ||
      (model.latitude.has(Freedom::finite_math) && std::ranges::any_of(tests, compares_floats)))
    return;
  model.retries.insert(model.retries.end(), tests.begin(), tests.end());
  ordered.insert(carried.begin(), carried.end());
}

// A plain read of what atomics write is no race, so it may come before or after any of them. Only in local
// memory does a barrier settle which.
bool meets_atomic(const Model& model, const std::vector<std::set<ValueId>>& phases, ValueId load) {
  return std::ranges::any_of(ir::writes_seen_by(model.kernel, model.flow, load), [&](ValueId write) {
    return model.kernel[write].code == Opcode::atomic && model.kernel[write].combine != Combine::keep &&
           (!is_in_local_memory(model, load) || share_a_phase(phases, load, write));
  });
}

// A swap of one computed value for another, or the atomic read of the value that it expects.
bool is_part_of_update(const Model& model, ValueId id) {
  const auto updates = [&](const ir::Op& op) {
    return op.code == Opcode::atomic && op.combine == Combine::compare_exchange &&
           !model.kernel.constant(op.args[1]) && !model.kernel.constant(op.args[2]);
  };
  const ir::Op& op = model.kernel[id];
  const bool only_reads =
      op.code == Opcode::atomic &&
      (op.combine == Combine::keep || (op.combine == Combine::add && model.kernel.constant(op.args[1]) == 0));
  return updates(op) || (only_reads && std::ranges::any_of(model.flow.users[id], [&](ValueId user) {
                           const ir::Op& swap = model.kernel[user];
                           return updates(swap) && swap.args[0] == op.args[0] && swap.args[2] == id;
                         }));
}

// Any loop that looks at what an atomic has found may be waiting for a lock. Not so one that updates a
// value, if nothing in the kernel acquires: it orders no plain access.
bool may_wait(const Model& model, ValueId id) {
  const auto acquires = [](const ir::Op& op) {
    return op.code == Opcode::barrier ? op.fence_scope == ir::Scope::device
                                      : op.order != ir::MemoryOrder::relaxed;
  };
  if (adds_to_exact_sum(model, id)) return false;
  if (is_part_of_update(model, id) && std::ranges::none_of(model.kernel.ops, acquires)) return false;
  return model.kernel[id].code == Opcode::atomic && !model.flow.users[id].empty() &&
         std::ranges::any_of(model.flow.loops, [&](const ir::Loop& loop) {
           return loop.contains[model.flow.home[id].value()];
         });
}

std::vector<ValueId> ordered_by_arrival(const Marker& marker) {
  Model& model = marker.model;
  if (!model.kernel.contains(Opcode::atomic)) return {};
  std::set<ValueId> ordered;
  for (const ir::Loop& loop : model.flow.loops) find_retries(model, loop, ordered);
  const std::vector<std::set<ValueId>> phases = local_phases(model);
  std::vector<ValueId> waits;
  std::ranges::copy_if(marker.ops, std::back_inserter(waits),
                       [&](ValueId id) { return may_wait(model, id); });
  const ir::Paths paths(model.kernel, model.flow);
  for (const ValueId id : marker.ops) {
    const Opcode code = marker.code(id);
    if (code == Opcode::atomic && !commutes(model, id)) ordered.insert(id);
    if (code == Opcode::atomic || (!ir::reads_memory(code) && !ir::writes_memory(code)) ||
        !ir::may_be_shared(model.kernel, model.flow, id) ||
        ir::writes_seen_by(model.kernel, model.flow, id).empty())
      continue;
    // Behind a lock, plain accesses come in any order without a race.
    const bool behind_lock =
        std::ranges::any_of(waits, [&](ValueId wait) { return paths.lead(wait, id); }) &&
        (code != Opcode::load ||
         std::ranges::any_of(ir::writes_seen_by(model.kernel, model.flow, id),
                             [&](ValueId write) { return may_be_handed_over(model, write); }));
    if (behind_lock || (code == Opcode::load && meets_atomic(model, phases, id))) ordered.insert(id);
  }
  return {ordered.begin(), ordered.end()};
}

// Beside the executor's own width, which is 32 unless the stated ones leave that out.
std::vector<Alternative> other_widths(const ir::Kernel& kernel) {
  constexpr std::array<std::pair<std::uint8_t, std::string_view>, 7> widths{
      {{16, "run in sub-groups of 16"},
       {64, "run in sub-groups of 64"},
       {8, "run in sub-groups of 8"},
       {128, "run in sub-groups of 128"},
       {4, "run in sub-groups of 4"},
       {2, "run in sub-groups of 2"},
       {1, "run in sub-groups of 1"}}};
  std::vector<Alternative> all;
  const std::vector<unsigned>& stated = kernel.sub_group_sizes;
  for (const auto& [width, effect] : widths)
    if (stated.empty() ? width >= narrowest_sub_group && width <= widest_sub_group
                       : std::ranges::count(stated, width) != 0)
      all.push_back({.effect = effect, .schedule = {.sub_group_size = width}});
  return all;
}

void add(Marker& marker, std::vector<ValueId> ops, std::vector<Alternative> alternatives) {
  if (ops.empty()) return;
  alternatives.insert(alternatives.begin(), Alternative{});
  marker.model.choices.add({Freedom::schedule, {.open = always}, std::move(ops), std::move(alternatives)});
}

}  // namespace

void mark_schedule(Marker& marker) {
  if (!marker.latitude.has(Freedom::schedule)) return;
  std::vector<ValueId> joined;
  std::vector<ValueId> of_sub_groups;
  for (const ValueId id : marker.ops) {
    const ir::Op& op = marker.model.kernel[id];
    const bool collective = op.code == Opcode::collective;
    if (collective && ir::is_float(op.type) && op.combine != Combine::keep) joined.push_back(id);
    if (collective ? op.scope == ir::Scope::sub_group
                   : op.code == Opcode::query && ir::is_of_sub_groups(static_cast<ir::Query>(op.mask)))
      of_sub_groups.push_back(id);
  }
  add(marker, ordered_by_arrival(marker),
      {{.effect = "reached by the work-items in reverse order", .schedule = {.arrival = Arrival::backward}},
       {.effect = "reached by the odd work-items first", .schedule = {.arrival = Arrival::odd_first}}});
  add(marker, std::move(joined),
      {{.effect = "computed as a tree", .schedule = {.joining = Joining::tree}},
       {.effect = "computed from the last value to the first", .schedule = {.joining = Joining::backward}}});
  if (marker.model.kernel.required_sub_group_size) return;
  add(marker, std::move(of_sub_groups), other_widths(marker.model.kernel));
}

}  // namespace cldrift::fp_models
