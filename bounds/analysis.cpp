// Control: locations in order, with what each guard says about the values behind it.
#include "bounds/analysis.h"

#include <set>

namespace cldrift::bounds {

using fp_models::Taint;
using ir::LocationId;
using ir::Opcode;

// Two operations are equal if they have the same operands and no choice, and no loop can come between them.
ir::IndexVector<ValueId, ValueId> number_values(const fp_models::Model& model) {
  ir::IndexVector<ValueId, ValueId> numbers;
  for (const ValueId id : model.kernel.ops.ids()) numbers.add(id);
  std::map<std::tuple<Opcode, Type, std::vector<ValueId>, std::uint8_t, std::optional<LocationId>>, ValueId>
      known;
  for (const LocationId at : model.flow.order) {
    const bool in_loop =
        std::ranges::any_of(model.flow.loops, [&](const ir::Loop& loop) { return loop.contains[at]; });
    for (const ValueId id : model.kernel.locations[at].ops) {
      const ir::Op& op = model.kernel[id];
      const bool plain = ir::is_pure(op.code) && !ir::is_float_arithmetic(op.code) &&
                         op.code != Opcode::icmp && op.code != Opcode::bitcast;
      if (!plain && op.code != Opcode::query &&
          !(op.code == Opcode::load && ir::writes_seen_by(model.kernel, model.flow, id).empty()))
        continue;
      std::vector<ValueId> args = op.args;
      for (ValueId& arg : args) arg = numbers[arg];
      numbers[id] =
          known.try_emplace({op.code, op.type, args, op.mask, in_loop ? std::optional(at) : std::nullopt}, id)
              .first->second;
    }
  }
  return numbers;
}

Analysis::Analysis(const Problem& problem, const ir::IndexVector<ValueId, ValueId>& numbers, const Box& box)
    : bounds(problem.model.kernel.ops.size()),
      problem_(problem),
      kernel_(problem.model.kernel),
      flow_(problem.model.flow),
      numbers_(numbers),
      box_(box),
      transfer_(problem.model),
      facts_(kernel_.ops.size()),
      arrivals_(kernel_.locations.size()),
      divergent_(kernel_.locations.size()),
      last_arrival_(kernel_.locations.size()) {
  find_divergence();
  arrivals_[ir::Kernel::entry].emplace();
  walk(flow_.order, nullptr);
}

void Analysis::find_divergence() {
  for (bool changed = !problem_.after_flip.empty(); std::exchange(changed, false);) {
    for (const LocationId at : flow_.order) {
      const bool divergent = std::ranges::any_of(
          flow_.controllers[at], [&](LocationId controller) { return leaves_apart(controller); });
      changed |= divergent != divergent_[at];
      divergent_[at] = divergent;
    }
  }
}

bool Analysis::leaves_apart(LocationId at) const {
  return divergent_[at] || std::ranges::any_of(kernel_.locations[at].edges, [&](const ir::Edge& edge) {
           return edge.guard && is_after_flip(*edge.guard);
         });
}

void Analysis::walk(const std::vector<LocationId>& locations, const ir::Loop* inside) {
  for (const LocationId at : locations) {
    if (!arrivals_[at]) continue;
    if (const ir::Loop* loop = flow_.loop_headed_by(at); loop != nullptr && loop != inside)
      walk_loop(*loop);
    else
      enter(at);
  }
}

void Analysis::arrive(LocationId at, Arrival arrival) {
  last_arrival_[at] = ++arrivals_made_;
  if (!sealed_.empty() && !sealed_.back()->contains[at]) return;
  std::optional<Arrival>& held = arrivals_[at];
  if (!held) {
    held = std::move(arrival);
    return;
  }
  for (std::size_t i = 0; i < arrival.values.size(); ++i)
    held->values[i] = join(held->values[i], arrival.values[i]);
  std::erase_if(held->path, [&](const auto& entry) { return !arrival.path.contains(entry.first); });
  for (auto& [id, narrowed] : held->path) {
    const Narrowed other = arrival.path.at(id);
    narrowed = {hull(narrowed.range, other.range), narrowed.nan || other.nan};
  }
}

void Analysis::enter(LocationId at) {
  const ir::Location& location = kernel_.locations[at];
  Arrival arrival = *std::exchange(arrivals_[at], std::nullopt);
  path_ = std::move(arrival.path);
  const bool apart =
      std::ranges::any_of(flow_.predecessors[at], [&](LocationId from) { return leaves_apart(from); });
  for (std::size_t i = 0; i < location.phis.size(); ++i) {
    const ValueId phi = location.phis[i];
    AbstractValue& fact = facts_[phi] = std::move(arrival.values[i]);
    if (apart) jump(phi, fact);
    if (is_reordered(phi)) fact = unknown(phi);
    fact.tighten(kernel_[phi].type);
    path_.erase(phi);
    record(phi, fact);
  }
  for (const ValueId id : location.ops) execute(id);
  work += location.ops.size() + location.phis.size() + path_.size() / 8 + 1;
  if (work > std::max(4 * problem_.work, least_work_limit)) throw Exhausted{};
  for (const ir::Edge& edge : location.edges) {
    Arrival next{path_};
    if (!edge.guard || assume(*edge.guard, true, next.path)) {
      for (const ValueId value : edge.values) next.values.push_back(fact_of(value, next.path));
      arrive(edge.target, std::move(next));
    }
    if (edge.guard && !assume(*edge.guard, false, path_)) return;
  }
}

// The two runs may take a phi or a select from different arms. Where the arms are the two sides of the
// comparison that chooses between them, as in a clamp, they meet at the flip, so the jump is within their
// gaps. Otherwise it is any.
void Analysis::jump(ValueId id, AbstractValue& fact) {
  const ir::Op& op = kernel_[id];
  std::optional<ValueId> guard = op.code == Opcode::select ? std::optional(op.args[0]) : std::nullopt;
  std::vector<ValueId> arms(flow_.sources[id].begin() + (guard ? 1 : 0), flow_.sources[id].end());
  if (!guard && arms.size() == 2 && flow_.loop_headed_by(flow_.home[id].value()) == nullptr) {
    std::set<LocationId> forks;
    for (const LocationId from : flow_.predecessors[flow_.home[id].value()])
      forks.insert(kernel_.locations[from].edges.size() == 1 && flow_.predecessors[from].size() == 1
                       ? flow_.predecessors[from][0]
                       : from);
    const std::vector<ir::Edge>& edges = kernel_.locations[*forks.begin()].edges;
    if (forks.size() == 1 && edges.size() == 2 && !divergent_[*forks.begin()]) guard = edges[0].guard;
  }
  Real reach = infinity;
  if (guard && kernel_[*guard].code == Opcode::fcmp && !problem_.model.envelope(*guard).flushes &&
      !problem_.model.envelope(*guard).regrouped) {
    std::vector<ValueId> sides = kernel_[*guard].args;
    const AbstractValue left = fact_of(sides[0], {});
    const AbstractValue right = fact_of(sides[1], {});
    for (std::vector<ValueId>* values : {&arms, &sides})
      for (ValueId& value : *values) value = numbers_[value];
    if (std::ranges::is_permutation(arms, sides) && !left.may_be_nonfinite() && !right.may_be_nonfinite())
      reach = up(2 * (left.gap + right.gap));
  }
  fact.lose_gap(op.type);
  fact.gap = std::min(fact.gap, reach);
}

void Analysis::record(ValueId id, const AbstractValue& fact) {
  if (!sealed_.empty()) return;
  Bound& bound = bounds[id];
  bound.range = hull(bound.range, fact.range);
  bound.nan |= fact.nan;
  if (!ir::is_float(kernel_.access_type(kernel_[id]))) return;
  bound.gap = std::max(bound.gap, fact.gap);
  bound.relative = std::max(bound.relative, fact.relative);
}

void Analysis::execute(ValueId id) {
  const ir::Op& op = kernel_[id];
  if (numbers_[id] == id) path_.erase(id);
  if (ir::writes_memory(op.code)) store(id);
  if (op.code == Opcode::barrier) wait(id);
  if (op.type == Type::none) return;
  AbstractValue fact;
  if (op.code == Opcode::select)
    fact = select(id);
  else if (ir::is_pure(op.code))
    fact = transfer_.apply(id, operands_of(id));
  else if (op.code == Opcode::load)
    fact = load(id);
  else if (op.code == Opcode::image_read)
    fact = read_image(id);
  else if (op.code == Opcode::collective)
    fact = collective(id);
  else
    fact = op.code == Opcode::query ? query(id) : unknown(id);
  apply_closed_form(id, fact);
  if (problem_.exposure.is_decision[id] && op.code != Opcode::image_read && fact.gap > 0 && sealed_.empty())
    bounds[id].agreement = Agreement::open;
  if (problem_.exposure.taint[id] != Taint::value && !is_after_flip(id)) {
    fact.gap = fact.relative = 0;
    fact.zero_sign &= problem_.exposure.taint[id] == Taint::zero_sign;
    fact.form = {};
  }
  record(id, fact);
  facts_[id] = std::move(fact);
}

AbstractValue Analysis::fact_of(ValueId id, const Path& path) {
  const ir::Op& op = kernel_[id];
  if (op.code == Opcode::constant) return transfer_.constant(id);
  if (op.code == Opcode::undefined) return any_fact(op.type);
  AbstractValue fact = facts_[id];
  if (const auto found = path.find(numbers_[id]); found != path.end()) {
    const Narrowed narrowed = found->second;
    // Two ranges of an integer can be met only when both read it with one signedness.
    const ir::Scalar scalar{op.type, narrowed.range.low < 0};
    fact.range = ir::is_float(op.type) || covers(fact.range, narrowed.range)
                     ? meet(fact.range, narrowed.range)
                     : meet(values_as(scalar, fact.range), values_as(scalar, narrowed.range));
    fact.nan &= narrowed.nan;
    // Two runs that have parted are not both on this path.
    if (!is_after_flip(id)) fact.tighten(op.type);
  }
  return fact;
}

std::uint8_t Analysis::known_relations(ValueId a, ValueId b) const {
  const bool halves = kernel_[a].type == Type::f16;  // two uses of a half may see it rounded and not
  if (numbers_[a] == numbers_[b] && !halves) return ir::equal | ir::unordered;
  const auto reads = [&](ValueId id, ir::Place place, ir::Scalar scalar) {
    return kernel_[id].code == Opcode::load && kernel_[id].type == scalar.type &&
           problem_.exposure.earlier_writes[id].empty() &&
           kernel_.constant(kernel_[id].args[0]) == ir::address_of(place.object) + place.offset;
  };
  std::uint8_t relations = 15;
  const auto address = [&](ValueId id) {
    const bool plain = kernel_[id].code == Opcode::load && ir::is_float(kernel_[id].type) &&
                       problem_.exposure.earlier_writes[id].empty();
    return plain && flow_.targets[kernel_[id].args[0]].size() == 1 ? kernel_.constant(kernel_[id].args[0])
                                                                   : std::nullopt;
  };
  if (const auto first = address(a), second = address(b);
      first && second && ir::object_at(*first) == ir::object_at(*second)) {
    const ir::ObjectId object = ir::object_at(*first);
    if (problem_.question.shape(object) == ir::Shape::increasing &&
        kernel_.objects[object].layout.fields[0].scalar.type == kernel_[a].type)
      relations = ir::equal | ir::relation_of(*first, *second);
  }
  for (const auto& [places, scalars, stated] : problem_.question.constraints) {
    if (!ir::is_float(scalars[0].type)) continue;  // an integer may be compared with the other signedness
    if (reads(a, places[0], scalars[0]) && reads(b, places[1], scalars[1])) relations &= stated;
    if (reads(b, places[0], scalars[0]) && reads(a, places[1], scalars[1])) relations &= ir::mirrored(stated);
  }
  return relations;
}

Operands Analysis::operands_of(ValueId id) {
  const std::vector<ValueId>& args = kernel_[id].args;
  const auto identical = [&](ValueId a, ValueId b) {
    return numbers_[a] == numbers_[b] && kernel_[a].type != Type::f16;
  };
  Operands operands;
  for (const ValueId arg : args) operands.facts.push_back(fact_of(arg, path_));
  // Each use of a half may see it rounded or not, so two uses are not correlated.
  for (std::size_t i = 0; i < args.size(); ++i)
    if (kernel_[args[i]].type == Type::f16) operands.facts[i].form = {};
  if (args.size() > 1) {
    operands.relations = known_relations(args[args.size() - 2], args.back());
    operands.identical = identical(args[0], args[1]);
  }
  if (is_sum(kernel_[id].code) && problem_.model.envelope(id).listed && !problem_.model.envelope(id).flushes)
    operands.fused = transfer_.fused_range(id, [&](ValueId arg) { return fact_of(arg, path_); }, identical);
  return operands;
}

AbstractValue Analysis::select(ValueId id) {
  const std::vector<ValueId>& args = kernel_[id].args;
  AbstractValue fact;
  for (const bool holds : {true, false})
    if (Path path = path_; assume(args[0], holds, path))
      fact = join(fact, fact_of(args[holds ? 1 : 2], path));
  if (fact_of(args[0], path_).gap > 0) jump(id, fact);
  fact.tighten(kernel_[id].type);
  return fact;
}

}  // namespace cldrift::bounds
