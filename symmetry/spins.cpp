#include "symmetry/spins.h"

#include <algorithm>
#include <span>

#include "ir/same_code.h"

namespace cldrift::symmetry {
namespace {

using fp_models::Model;
using ir::Bits;
using ir::LocationId;
using ir::Opcode;

constexpr unsigned max_compared = 256;

// What a private variable holds before this many operations of a location have run. Nothing if a write may
// have changed a part of it.
std::optional<Origin> held_in(const Model& model, Origin variable, LocationId at, std::size_t position) {
  const ir::Kernel& kernel = model.kernel;
  for (;;) {
    while (position > 0) {
      const ir::Op& op = kernel[kernel.locations[at].ops[--position]];
      if (!ir::writes_memory(op.code) ||
          std::ranges::count(model.flow.targets[op.args[0]], ir::object_at(variable.address)) == 0)
        continue;
      const std::optional<Bits> address = kernel.constant(op.args[0]);
      const unsigned size = ir::size_of(kernel.access_type(op));
      if (op.code == Opcode::store && address == variable.address && size == variable.size)
        return origin_of(model, op.args[1]);
      if (!address || (*address < variable.address + variable.size && variable.address < *address + size))
        return std::nullopt;
    }
    if (model.flow.predecessors[at].size() != 1 || at == ir::Kernel::entry) break;
    at = model.flow.predecessors[at][0];
    position = kernel.locations[at].ops.size();
  }
  variable.arrival = at;
  return variable;
}

std::optional<LocationId> only_exit(const ir::Kernel& kernel, const ir::Loop& loop) {
  std::vector<LocationId> exits = loop.body;
  std::erase_if(exits, [&](LocationId at) {
    return std::ranges::all_of(kernel.locations[at].edges,
                               [&](const ir::Edge& edge) { return loop.contains[edge.target]; });
  });
  if (exits.size() != 1 || kernel.locations[exits[0]].edges.size() != 2) return std::nullopt;
  return exits[0];
}

bool leads_straight(const Model& model, LocationId from, LocationId to) {
  while (from != to) {
    const std::vector<ir::Edge>& edges = model.kernel.locations[from].edges;
    if (edges.size() != 1 || model.flow.predecessors[edges[0].target].size() != 1) return false;
    from = edges[0].target;
  }
  return true;
}

// Whether a guard holds, given the outcome of the test from which it is made by steps with constants.
bool guard_given(const ir::Kernel& kernel, std::span<const ValueId> steps, bool outcome) {
  Bits bits = outcome ? 1 : 0;
  for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
    const ir::Op& op = kernel[*step];
    const std::array args{bits, kernel.constant(op.args.back()).value_or(0)};
    bits = fp_models::evaluate({kernel, *step, {}}, std::span(args).first(op.args.size()));
  }
  return bits != 0;
}

bool leaves_when_equal(const ir::Kernel& kernel, const Spin& spin, const ir::Op& test,
                       std::span<const ValueId> steps) {
  const bool leaves_first = !spin.loop->contains[kernel.locations[spin.exit].edges[0].target];
  return std::ranges::all_of(std::array{ir::equal, ir::less, ir::greater, ir::unordered}, [&](auto relation) {
    return (relation == ir::unordered && spin.compares_bits) ||
           (guard_given(kernel, steps, (test.mask & relation) != 0) == leaves_first) ==
               (relation == ir::equal);
  });
}

std::optional<Spin> spin_of(const Model& model, const ir::Loop& loop) {
  const ir::Kernel& kernel = model.kernel;
  const std::optional<LocationId> exit = only_exit(kernel, loop);
  if (!exit) return std::nullopt;
  std::vector<ValueId> steps;
  for (ValueId at = kernel.locations[*exit].edges[0].guard.value();; at = kernel[at].args[0]) {
    const ir::Op& op = kernel[at];
    for (std::size_t side = 0; side < 2 && std::ranges::count(model.retries, at) != 0; ++side) {
      const std::optional<ValueId> found = origin_of(model, op.args[side]).op;
      if (!found || kernel[*found].code != Opcode::atomic) continue;
      const Spin spin{&loop, *found, op.args[1 - side], op.code == Opcode::icmp, *exit};
      const LocationId home = model.flow.home[*found].value();
      // A weak exchange may fail though it finds what it expects, and only its own result tells that.
      const bool sees_failure =
          kernel[*found].name.find("weak") == std::string::npos || op.span == kernel[*found].span;
      if (sees_failure && loop.contains[home] && leads_straight(model, home, *exit) &&
          leaves_when_equal(kernel, spin, op, steps))
        return spin;
    }
    if (!ir::is_integer_arithmetic(op.code) || ir::is_integer_division(op.code) ||
        (op.args.size() == 2 && !kernel.constant(op.args[1])))
      return std::nullopt;
    steps.push_back(at);
  }
}

}  // namespace

std::vector<Spin> spins_in(const Model& model) {
  std::vector<Spin> spins;
  if (model.retries.empty() || !model.flow.reducible) return spins;
  for (const ir::Loop& loop : model.flow.loops)
    if (const std::optional<Spin> spin = spin_of(model, loop)) spins.push_back(*spin);
  return spins;
}

// An operand is the latest result of its operation, and a variable is followed only along straight code. So
// no origin can have been renewed between two uses that both dominate one operation.
Origin origin_of(const Model& model, ValueId value) {
  const ir::Kernel& kernel = model.kernel;
  const ir::Op& op = kernel[value];
  if (op.code == Opcode::bitcast) return origin_of(model, op.args[0]);
  if (kernel.is_volatile_read(value) && op.args[1] == op.args[2]) return origin_of(model, op.args[1]);
  if (op.code != Opcode::load || !kernel.constant(op.args[0]) || model.flow.targets[op.args[0]].empty() ||
      ir::may_be_shared(kernel, model.flow, value))
    return {value};
  const LocationId home = model.flow.home[value].value();
  const std::vector<ValueId>& ops = kernel.locations[home].ops;
  return held_in(model, {.address = kernel[op.args[0]].bits, .size = ir::size_of(op.type)}, home,
                 std::ranges::find(ops, value) - ops.begin())
      .value_or(Origin{value});
}

std::vector<Origin> origins_on_entry(const Model& model, const Origin& carried, const ir::Loop& loop) {
  const std::vector<ValueId>& phis = model.kernel.locations[loop.header].phis;
  const auto phi = std::ranges::find(phis, carried.op);
  if (carried.op ? phi == phis.end() : carried.arrival != loop.header) return {};
  std::vector<Origin> origins;
  for (const LocationId from : model.flow.predecessors[loop.header]) {
    const ir::Location& location = model.kernel.locations[from];
    for (const ir::Edge& edge : location.edges) {
      if (edge.target != loop.header) continue;
      const std::optional<Origin> origin = carried.op ? origin_of(model, edge.values[phi - phis.begin()])
                                                      : held_in(model, carried, from, location.ops.size());
      if (!origin) return {};
      origins.push_back(*origin);
    }
  }
  return origins;
}

bool is_same_value(const Model& model, ValueId a, ValueId b) {
  const ir::Kernel& kernel = model.kernel;
  std::vector<std::pair<ValueId, ValueId>> work{{a, b}};
  for (unsigned compared = 0; !work.empty() && compared < max_compared; ++compared) {
    const auto [left, right] = work.back();
    work.pop_back();
    if (left == right) continue;
    const ir::Op& op = kernel[left];
    const bool is_function =
        ir::is_integer_arithmetic(op.code) || op.code == Opcode::offset || op.code == Opcode::constant ||
        op.code == Opcode::query ||
        (op.code == Opcode::load && ir::writes_seen_by(kernel, model.flow, left).empty());
    if (!is_function || !ir::same_operation(op, kernel[right]) || op.args.size() != kernel[right].args.size())
      return false;
    for (std::size_t i = 0; i < op.args.size(); ++i) work.emplace_back(op.args[i], kernel[right].args[i]);
  }
  return work.empty();
}

std::vector<const ir::Loop*> loops_around(const Model& model, ValueId id) {
  std::vector<const ir::Loop*> loops;
  for (const ir::Loop& loop : model.flow.loops)
    if (loop.contains[model.flow.home[id].value()]) loops.push_back(&loop);
  return loops;
}

}  // namespace cldrift::symmetry
