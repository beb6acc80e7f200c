// Control: locations in order, with what each guard says about the values behind it.
#include "bounds/analysis.h"

#include "bounds/expansion.h"

namespace cldrift::bounds {
namespace {

using fp_models::Taint;
using ir::Opcode;

constexpr std::size_t max_arrivals = 16;

}  // namespace

Analysis::Analysis(const Problem& problem, const Outline& outline, const Box& box, Method method)
    : bounds(problem.model.kernel.ops.size()),
      problem_(problem),
      kernel_(problem.model.kernel),
      flow_(problem.model.flow),
      outline_(outline),
      box_(box),
      relates_(method == Method::related),
      transfer_(problem.model),
      relations_(problem.model, transfer_, work),
      guards_(problem.model, outline, [this](ValueId id, const Path& path) { return fact_of(id, path); }),
      values_(kernel_.ops.size()),
      operand_ranges_(kernel_.ops.size()),
      forwarded_(kernel_.ops.size()),
      is_stepped_(kernel_.ops.size()),
      finite_parts_(asks_for_gaps_ ? kernel_.ops.size() : 0),
      arrivals_(kernel_.locations.size()),
      flips_(kernel_.locations.size()),
      divergent_(kernel_.locations.size()),
      last_arrival_(kernel_.locations.size()) {
  for (const ValueId id : kernel_.ops.ids()) {
    if (kernel_[id].code != Opcode::constant) continue;
    values_[id].fact = transfer_.constant(id);
    complete(kernel_[id].type, values_[id]);
  }
  arrivals_[ir::Kernel::entry].emplace_back();
  walk(flow_.order, nullptr);
}

void Analysis::walk(const std::vector<LocationId>& locations, const ir::Loop* inside) {
  for (const LocationId at : locations) {
    if (arrivals_[at].empty()) continue;
    if (const ir::Loop* loop = outline_.loop_of[at]; loop != nullptr && loop->header == at && loop != inside)
      walk_loop(*loop);
    else
      enter(at);
  }
}

void Analysis::arrive(LocationId at, Arrival arrival) {
  last_arrival_[at] = ++arrivals_made_;
  if (!sealed_.empty() && !sealed_.back()->contains[at]) return;
  std::vector<Arrival>& held = arrivals_[at];
  held.push_back(std::move(arrival));
  if (held.size() < max_arrivals + flow_.predecessors[at].size()) return;
  // Only the trips of a loop give so many.
  Arrival all = merged(at, std::exchange(held, {}));
  for (Cell& cell : all.cells) forget_origin(cell, at);
  all.from = at;
  held.push_back(std::move(all));
}

// As if both runs came the same way.
Analysis::Arrival Analysis::merged(LocationId at, std::vector<Arrival> arrivals) {
  if (arrivals.size() == 1) return std::move(arrivals[0]);
  Arrival all{arrivals[0].from, std::move(arrivals[0].path)};
  for (const Arrival& other : std::span(arrivals).subspan(1)) keep_common(all.path, other.path);
  const std::uint64_t label = relations_.terms.next_serial();
  std::vector<const Value*> arms(arrivals.size());
  for (std::size_t i = 0; i < arrivals[0].values.size(); ++i) {
    std::ranges::transform(arrivals, arms.begin(), [&](const Arrival& each) { return &each.values[i]; });
    all.values.push_back(either(kernel_[kernel_.locations[at].phis[i]].type, arms, label));
  }
  for (const Cell& first : arrivals[0].cells) {
    Cell cell = first;
    Origin origin{at};
    arms.clear();
    bool is_untouched = true;
    for (const Arrival& each : arrivals) {
      const Cell* own = find_cell(each.cells, kernel_, first.access, *first.address);
      if (own == nullptr) break;
      arms.push_back(&own->value);
      is_untouched &= own->origin == first.origin;
      origin.arms[each.from] = own->origin;
      for (const auto& [store, left] : own->stores)
        widen(cell.stores.try_emplace(store, left).first->second, left);
    }
    if (arms.size() < arrivals.size()) continue;
    if (!is_untouched) {
      origin.held = cell.value = either(kernel_.access_type(kernel_[first.access]), arms, label);
      if (origin.arms.size() < arrivals.size() || origin.arms.contains(at)) origin.arms.clear();
      cell.origin = std::make_shared<const Origin>(std::move(origin));
    }
    all.cells.push_back(std::move(cell));
  }
  for (const Arrival& each : arrivals)
    for (const Cell& cell : each.cells)
      if (find_cell(all.cells, kernel_, cell.access, *cell.address) == nullptr)
        release(cell, divergent_[each.from] || flips_[each.from] || each.from == at);
  return all;
}

void Analysis::enter(LocationId at) {
  const ir::Location& location = kernel_.locations[at];
  const bool is_single = arrivals_[at].size() == 1 && arrivals_[at][0].from != at;
  const Threads threads = threads_through(at);
  Arrival arrival = merged(at, std::exchange(arrivals_[at], {}));
  path_ = std::move(arrival.path);
  Parting parting = parting_at(at);
  if (parting == Parting::by_other_arms && is_single) parting = Parting::together;
  for (std::size_t i = 0; i < location.phis.size(); ++i) {
    const ValueId phi = location.phis[i];
    const Type type = kernel_[phi].type;
    Value& value = arrival.values[i];
    if (parting == Parting::by_other_arms) cross_phi(phi, value);
    if (parting == Parting::after_other_trips) lose_gap(type, value);
    if (is_reordered(phi)) value = {unknown(phi)};
    apply_closed_form(phi, value.fact);
    value.fact.tighten(type);
    transfer_.share(value.fact);
    complete(type, value);
    record(phi, value.fact);
  }
  cells_ = std::move(arrival.cells);
  for (Cell& cell : cells_) {
    if (parting == Parting::by_other_arms && cell.origin->at == at) cross_cell(cell);
    if (parting != Parting::after_other_trips) continue;
    // The two runs may have it at other addresses.
    if (!outline_.is_single(kernel_[cell.access].args[0])) {
      release(cell, true);
      cell.stores.clear();
    }
    lose_gap(kernel_.access_type(kernel_[cell.access]), cell.value);
    forget_origin(cell, at);
  }
  for (std::size_t i = 0; i < location.phis.size(); ++i) {
    values_[location.phis[i]] = std::move(arrival.values[i]);
    path_.erase(location.phis[i]);
  }
  for (const ValueId id : location.ops) execute(id);
  work += location.ops.size() + location.phis.size() + (path_.size() + cells_.size()) / 8 + 1;
  if (work > std::max(4 * problem_.work, least_work_limit)) throw Exhausted{};
  leave(at, threads);
}

void Analysis::leave(LocationId at, const Threads& threads) {
  const std::vector<ir::Edge>& edges = kernel_.locations[at].edges;
  if (edges.empty())
    for (const Cell& cell : cells_) release(cell, divergent_[at]);
  for (const ir::Edge& edge : edges)
    if (edge.guard && is_after_flip(*edge.guard))
      if (const AbstractValue guard = fact_of(*edge.guard, path_); guard.gap > 0 && !is_point(guard.range))
        note_flip(at);
  for (const ir::Edge& edge : edges) {
    const std::optional<Path>& thread = threads.at(edge.guard ? 0 : 1);
    Arrival next{at, thread ? *thread : path_};
    if (!edge.guard || guards_.assume(*edge.guard, true, next.path)) {
      for (const ValueId value : edge.values) next.values.push_back(value_of(value, next.path));
      next.cells = cells_;
      arrive(edge.target, std::move(next));
    }
    if (edge.guard && !guards_.assume(*edge.guard, false, path_)) return;
  }
}

void Analysis::record(ValueId id, const AbstractValue& fact) {
  if (!sealed_.empty()) return;
  Bound& bound = bounds[id];
  bound.range = hull(bound.range, fact.range);
  bound.nan |= fact.nan;
  if (!ir::is_float(kernel_.access_type(kernel_[id]))) return;
  if (ir::writes_memory(kernel_[id].code)) {
    bound.operand_gap = std::max(bound.operand_gap, fact.gap);
    const auto is_result = [&](ir::ObjectId object) { return kernel_.objects[object].is_result(); };
    if (kernel_[id].type == Type::none && std::ranges::all_of(flow_.targets[kernel_[id].args[0]], is_result))
      return;
  }
  bound.gap = std::max(bound.gap, fact.gap);
  bound.relative = std::max(bound.relative, fact.relative);
}

void Analysis::complete(Type type, Value& value) {
  if (relates_) relations_.complete(type, value);
}

Value Analysis::either(Type type, std::span<const Value* const> values, std::uint64_t label) {
  if (relates_) return relations_.either(type, values, label);
  Value all;
  for (const Value* value : values) all.fact = join(all.fact, value->fact);
  return all;
}

// A pure operation, on this path.
AbstractValue Analysis::compute(ValueId id, std::span<const Value> args) {
  const ir::Op& op = kernel_[id];
  Operands operands = operands_of(id, args);
  if (args.size() > 1) operands.relations = known_relations(op.args[args.size() - 2], op.args.back());
  if (relates_ && op.code == Opcode::icmp) operands.relations &= tested_relations(id, args);
  if (const Envelope envelope = problem_.model.envelope(id);
      is_sum(op.code) && envelope.listed && !envelope.flushes)
    operands.fused = transfer_.fused_range(
        id, [&](ValueId arg) { return fact_of(arg, path_); },
        [&](ValueId a, ValueId b) {
          return outline_.numbers[a] == outline_.numbers[b] && kernel_[a].type != Type::f16;
        });
  AbstractValue fact = transfer_.apply(id, std::move(operands));
  operand_ranges_[id] = {args.front().fact.range, args.back().fact.range};
  if (!asks_for_gaps_) return fact;
  finite_parts_[id].reset();
  follow_singularities(id, args, fact);
  if (op.code == Opcode::fsub) narrow_fraction(id, fact);
  return fact;
}

void Analysis::execute(ValueId id) {
  const ir::Op& op = kernel_[id];
  if (outline_.numbers[id] == id) path_.erase(id);
  if (sealed_.empty()) bounds[id].runs += trips_around_;
  if (ir::writes_memory(op.code)) store(id);
  if (op.code == Opcode::barrier || op.code == Opcode::fence) wait(id);
  if (op.type == Type::none) return;
  std::vector<Value> args;
  args.reserve(op.args.size());
  for (const ValueId arg : op.args) args.push_back(value_of(arg, path_));
  Value value;
  bool moves = false;
  const bool is_function = (ir::is_pure(op.code) && op.code != Opcode::select) || op.code == Opcode::query ||
                           (op.code == Opcode::image_read && problem_.exposure.earlier_writes[id].empty());
  if (op.code == Opcode::select) {
    value = select(id);
  } else if (ir::is_pure(op.code)) {
    value.fact = compute(id, args);
  } else if (op.code == Opcode::load) {
    value = load(id);
  } else if (op.code == Opcode::image_read) {
    value.fact = read_image(id, args, moves);
  } else if (op.code == Opcode::collective) {
    value.fact = collective(id);
  } else {
    value.fact = op.code == Opcode::query ? query(id) : unknown(id);
  }
  AbstractValue& fact = value.fact;
  narrow_id(id, fact);
  apply_closed_form(id, fact);
  if (problem_.exposure.is_decision[id] && (op.code == Opcode::image_read ? moves : fact.gap > 0) &&
      sealed_.empty())
    bounds[id].agreement = Agreement::open;
  if (problem_.exposure.taint[id] != Taint::value && !is_after_flip(id)) {
    fact.gap = fact.relative = 0;
    fact.zero_sign &= problem_.exposure.taint[id] == Taint::zero_sign;
    fact.form = {};
  }
  if (relates_ && is_function) relations_.relate(id, args, value);
  complete(op.type, value);
  if (relates_) smooth_steps(id, value);
  if (ir::is_float(op.type)) transfer_.share(fact);
  record(id, fact);
  values_[id] = std::move(value);
}

AbstractValue Analysis::fact_of(ValueId id, const Path& path) const {
  const ir::Op& op = kernel_[id];
  if (op.code == Opcode::undefined) return any_fact(op.type);
  AbstractValue fact = values_[id].fact;
  if (const auto found = path.find(outline_.numbers[id]); found != path.end()) {
    narrow_to(found->second, op.type, fact);
    // Two runs that have parted are not both on this path.
    if (!is_after_flip(id)) fact.tighten(op.type);
  }
  return fact;
}

Value Analysis::value_of(ValueId id, const Path& path) {
  Value value{fact_of(id, path), values_[id].term, values_[id].index};
  if (!value.term && !value.index) complete(kernel_[id].type, value);
  return value;
}

std::uint8_t Analysis::known_relations(ValueId a, ValueId b) const {
  const bool halves = kernel_[a].type == Type::f16;  // two uses of a half may see it rounded and not
  if (outline_.numbers[a] == outline_.numbers[b] && !halves) return ir::equal | ir::unordered;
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

Operands Analysis::operands_of(ValueId id, std::span<const Value> args) const {
  const std::vector<ValueId>& ids = kernel_[id].args;
  Operands operands;
  for (std::size_t i = 0; i < args.size(); ++i) {
    operands.facts.push_back(args[i].fact);
    // Each use of a half may see it rounded or not, so two uses are not correlated.
    if (kernel_[ids[i]].type == Type::f16) operands.facts[i].form = {};
  }
  operands.identical = ids.size() > 1 && kernel_[ids[0]].type != Type::f16 &&
                       (outline_.numbers[ids[0]] == outline_.numbers[ids[1]] ||
                        (args[0].term && args[0].term == args[1].term));
  return operands;
}

Value Analysis::evaluate(ValueId id, std::span<const Value> args) {
  const ir::Op& op = kernel_[id];
  ++work;
  Value value;
  bool moves = false;
  if (op.code == Opcode::select) {
    const Range test = args[0].fact.range;
    if (is_point(test)) return args[test.low != 0 ? 1 : 2];
    value = either(op.type, std::array{&args[1], &args[2]}, 0);
    if (args[0].fact.gap > 0) lose_gap(op.type, value);
    if (ir::is_float(op.type)) return value;
  } else if (op.code == Opcode::load) {
    value.fact = read_input(id, args[0].fact);
  } else if (op.code == Opcode::image_read) {
    value.fact = read_image(id, args, moves);
  } else {
    Operands operands = operands_of(id, args);
    if (op.code == Opcode::fcmp && args[0].term && args[1].term &&
        compares_plainly(problem_.model, id, false) &&
        Expansion::has_common_term(args[0].use(), args[1].use()))
      operands.relations = possible_relations(difference_between(args[0].use(), args[1].use(), 0, work), {});
    value.fact = transfer_.apply(id, std::move(operands));
  }
  relations_.relate(id, args, value);
  return value;
}

Value Analysis::select(ValueId id) {
  const std::vector<ValueId>& args = kernel_[id].args;
  const Type type = kernel_[id].type;
  std::vector<Value> arms;
  for (const bool holds : {true, false})
    if (Path path = path_; guards_.assume(args[0], holds, path))
      arms.push_back(value_of(args[holds ? 1 : 2], path));
  if (arms.empty()) return {};
  // Those on one test choose alike.
  const Value test = value_of(args[0], path_);
  const std::uint64_t label =
      test.index ? labels_.try_emplace(*test.index, relations_.terms.next_serial()).first->second : 0;
  Value value =
      either(type, std::array<const Value*, 2>{&arms.front(), &arms.back()}, arms.size() == 2 ? label : 0);
  if (arms.size() == 2 && test.fact.gap > 0) cross_select(id, value);
  value.fact.tighten(type);
  return value;
}

}  // namespace cldrift::bounds
