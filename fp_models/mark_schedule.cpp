// What depends on the order of work-items, or on the width of a sub-group. Each is one choice for the kernel.
#include <algorithm>
#include <set>

#include "fp_models/marker.h"

namespace cldrift::fp_models {
namespace {

using ir::Combine;

Combine family_of(Combine combine) { return combine == Combine::sub ? Combine::add : combine; }

// Integer atomics of one kind commute, so their final value is fixed. What each one saw on the way is not.
bool commutes(const Model& model, ValueId id) {
  const ir::Op& op = model.kernel[id];
  const bool unread = model.flow.users[id].empty();
  return std::ranges::all_of(ir::writes_seen_by(model.kernel, model.flow, id), [&](ValueId write) {
    const ir::Op& other = model.kernel[write];
    if (other.code != Opcode::atomic || other.combine == Combine::keep) return true;
    return unread && !ir::is_float(op.type) && op.combine >= Combine::add && other.type == op.type &&
           family_of(other.combine) == family_of(op.combine) && other.is_signed == op.is_signed;
  });
}

// The comparisons that decide a guard, if each of them tests what an atomic of this loop has found.
std::vector<ValueId> tests_of_atomics(const Model& model, const ir::Loop& loop, ValueId guard) {
  const auto is_found = [&](ValueId id) {
    while (model.kernel[id].code >= Opcode::zext && model.kernel[id].code <= Opcode::bitcast)
      id = model.kernel[id].args[0];
    return model.kernel[id].code == Opcode::atomic && model.kernel[id].combine <= Combine::compare_exchange &&
           loop.contains[model.flow.home[id].value()];
  };
  // Truth values pass through negations, widenings and comparisons with constants.
  std::vector<ValueId> tests;
  for (ValueId at = guard; ir::is_pure(model.kernel[at].code);) {
    const ir::Op& op = model.kernel[at];
    if (op.code == Opcode::icmp || op.code == Opcode::fcmp) tests.push_back(at);
    if (!tests.empty() && tests.back() == at && std::ranges::any_of(op.args, is_found)) return tests;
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
  if (tests.empty()) return;
  model.retries.insert(model.retries.end(), tests.begin(), tests.end());
  ordered.insert(carried.begin(), carried.end());
}

std::vector<ValueId> ordered_by_arrival(const Marker& marker) {
  Model& model = marker.model;
  std::set<ValueId> ordered;
  for (const ir::Loop& loop : model.flow.loops) find_retries(model, loop, ordered);
  for (const ValueId id : marker.ops) {
    const Opcode code = marker.code(id);
    if (code == Opcode::atomic && !commutes(model, id)) ordered.insert(id);
    if (code == Opcode::atomic || (!ir::reads_memory(code) && !ir::writes_memory(code)) ||
        !ir::may_be_shared(model.kernel, model.flow, id))
      continue;
    const std::vector<ValueId> writes = ir::writes_seen_by(model.kernel, model.flow, id);
    // Such a loop may be a lock, behind which plain accesses come in any order without a race.
    const bool behind_lock = std::ranges::any_of(
        model.retries, [&](ValueId retry) { return ir::has_path(model.kernel, model.flow, {retry, id}); });
    if (behind_lock && !writes.empty()) ordered.insert(id);
  }
  return {ordered.begin(), ordered.end()};
}

void add(Marker& marker, std::vector<ValueId> ops, std::vector<Alternative> alternatives) {
  if (ops.empty()) return;
  alternatives.insert(alternatives.begin(), Alternative{});
  marker.model.choices.add({Freedom::schedule, Envelope::any, std::move(ops), std::move(alternatives)});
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
                   : op.code == Opcode::query && static_cast<ir::Query>(op.mask) >= ir::Query::sub_group_size)
      of_sub_groups.push_back(id);
  }
  add(marker, ordered_by_arrival(marker),
      {{.effect = "reached by the work-items in reverse order", .schedule = {.arrival = Arrival::backward}},
       {.effect = "reached by the odd work-items first", .schedule = {.arrival = Arrival::odd_first}}});
  add(marker, std::move(joined),
      {{.effect = "computed as a tree", .schedule = {.joining = Joining::tree}},
       {.effect = "computed from the last value to the first", .schedule = {.joining = Joining::backward}}});
  add(marker, std::move(of_sub_groups),
      {{.effect = "run in sub-groups of 16", .schedule = {.sub_group_size = 16}},
       {.effect = "run in sub-groups of 64", .schedule = {.sub_group_size = widest_sub_group}},
       {.effect = "run in sub-groups of 8", .schedule = {.sub_group_size = narrowest_sub_group}}});
}

}  // namespace cldrift::fp_models
