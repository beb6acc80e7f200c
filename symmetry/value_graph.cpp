#include "symmetry/value_graph.h"

#include <algorithm>
#include <span>

namespace cldrift::symmetry {
namespace {

using bounds::AbstractValue;
using ir::Bits;
using ir::Opcode;
using ir::Real;
using ir::Type;

AbstractValue anything(Type type) {
  AbstractValue fact = bounds::any_fact(type);
  fact.lose_gap(type);
  return fact;
}

// Two work-items may round one formula differently, so nothing is kept that ties two uses of a node together.
// Adding a zero is left out of the formulas, and may change the sign of another.
AbstractValue unrelated(const AbstractValue& fact) {
  return {
      .range = fact.range, .nan = fact.nan, .gap = fact.gap, .relative = fact.relative, .zero_sign = true};
}

}  // namespace

ValueGraph::ValueGraph(const fp_models::Model& model, const bounds::Bounds& bounds,
                       const ir::IndexVector<ValueId, bool>& is_unsteady)
    : model_(model),
      kernel_(model.kernel),
      bounds_(bounds),
      is_unsteady_(is_unsteady),
      transfer_(model),
      nodes_(1) {}

Symbolic ValueGraph::add(Key key, bool is_steady) {
  work += key.args.size() / 8 + 4;
  const auto [entry, fresh] = known_.try_emplace(std::move(key));
  if (fresh) entry->second = nodes_.add({&entry->first, is_steady});
  return {entry->second};
}

bool ValueGraph::are_steady(const std::vector<Symbolic>& values) const {
  return std::ranges::all_of(values, [&](Symbolic value) { return is_steady(value); });
}

Symbolic ValueGraph::unknown() { return add({.numbers = {nodes_.size()}}, false); }

Symbolic ValueGraph::constant(ValueId id) {
  const ir::Op& op = kernel_[id];
  if (!ir::is_float(op.type)) return {.bits = op.bits};
  if (ir::is_zero(op.type, op.bits)) return {};
  const Symbolic value = add({Kind::constant, op.type, {}, {op.bits}}, false);
  nodes_[value.node].sources.insert(id);
  return value;
}

Symbolic ValueGraph::of_launch(ir::Query what, Bits dimension) {
  return add({.kind = Kind::launch, .numbers = {static_cast<Bits>(what), dimension}}, true);
}

Symbolic ValueGraph::given(ValueId id, std::uint32_t item, std::uint32_t instance) {
  return add({Kind::given, kernel_[id].type, id, {item, instance}}, !is_unsteady_[id]);
}

Symbolic ValueGraph::input(ValueId load, Symbolic address) {
  if (!is_steady(address)) return unknown();
  const Symbolic value = add({.kind = Kind::input, .type = kernel_[load].type, .args = {address}}, true);
  nodes_[value.node].sources.insert(load);
  return value;
}

// Constants move out of sums and truncations, which is exact modulo the width. So an index is the same node
// however the ids of a work-item make it up.
Symbolic ValueGraph::integer(ValueId id, std::vector<Symbolic> args) {
  const ir::Op& op = kernel_[id];
  const std::array bits{args[0].bits, args.back().bits};
  const bool is_known = std::ranges::all_of(args, &Symbolic::is_known);
  if (is_known && ir::is_integer_division(op.code) && !fp_models::is_defined_division(op, bits))
    return unknown();
  const bool is_linear = op.code == Opcode::add || op.code == Opcode::sub || op.code == Opcode::trunc;
  const Bits rest =
      is_known || is_linear ? fp_models::evaluate({kernel_, id, {}}, std::span(bits).first(args.size())) : 0;
  if (is_known) return {.bits = rest};
  if (is_linear && args.size() == 2 && args[1].is_known()) return {args[0].node, rest};
  if (op.code == Opcode::add && args[0].is_known()) return {args[1].node, rest};
  for (Symbolic& arg : args) arg.bits = is_linear ? 0 : arg.bits;
  const Bits meaning = static_cast<Bits>(op.code) << 24 | static_cast<Bits>(kernel_[op.args[0]].type) << 16 |
                       Bits{op.mask} << 8 | (op.is_signed ? 1 : 0);
  const bool steady = are_steady(args);
  return {add({Kind::applied, op.type, {}, {meaning}, std::move(args)}, steady).node, rest};
}

Symbolic ValueGraph::applied(ValueId id, std::vector<Symbolic> args) {
  return add({Kind::applied, kernel_[id].type, id, {}, std::move(args)}, false);
}

Symbolic ValueGraph::chosen(Type type, Symbolic test, Symbolic then, Symbolic otherwise) {
  if (test.is_known()) return test.bits != 0 ? then : otherwise;
  if (!is_steady(test)) return unknown();
  if (then == otherwise) return then;
  return add({.kind = Kind::chosen, .type = type, .args = {test, then, otherwise}},
             are_steady({then, otherwise}));
}

std::vector<Symbolic> ValueGraph::parts_of(Symbolic value, Kind kind) const {
  const Key* key = nodes_[value.node].key;
  return key != nullptr && key->kind == kind ? key->args : std::vector{value};
}

// Adding zero is exact. Of all trees over the other parts, the serial one that starts with the longest has
// the largest weight.
Symbolic ValueGraph::sum(Type type, const std::vector<Symbolic>& parts, Adding adding) {
  std::vector<Symbolic> terms;
  std::vector<Real> lengths;
  bounds::Roundings roundings;
  Symbolic last;
  for (const Symbolic part : parts) {
    if (part.is_known()) continue;
    const std::vector<Symbolic> own = parts_of(last = part, Kind::sum);
    terms.insert(terms.end(), own.begin(), own.end());
    lengths.push_back(static_cast<Real>(own.size()));
    roundings.depth = std::max(roundings.depth, nodes_[part.node].roundings.depth);
    roundings.weight += nodes_[part.node].roundings.weight + adding.operand_roundings * lengths.back();
  }
  if (lengths.size() < 2) return last;
  std::ranges::sort(lengths, std::greater());
  roundings.depth += adding.operand_roundings;
  for (std::size_t i = 1; i < lengths.size(); ++i) {
    roundings.depth += adding.roundings;
    roundings.weight += adding.roundings * (lengths[i] += lengths[i - 1]);
  }
  std::ranges::sort(terms);
  const Symbolic value = add({.kind = Kind::sum, .type = type, .args = std::move(terms)}, false);
  bounds::Roundings& most = nodes_[value.node].roundings;
  most = {std::max(most.depth, roundings.depth), std::max(most.weight, roundings.weight)};
  return value;
}

// Neither order nor repeats change an extreme, and nor does the infinity on the other side. The facts rule
// out a NaN.
Symbolic ValueGraph::extreme(Type type, ir::Combine which, const std::vector<Symbolic>& parts) {
  const Kind kind = which == ir::Combine::max ? Kind::greatest : Kind::least;
  const Bits neutral = ir::infinity_bits(type) | (kind == Kind::greatest ? ir::sign_bit(type) : 0);
  std::set<Symbolic> all;
  for (const Symbolic part : parts)
    if (const Key* key = nodes_[part.node].key;
        key == nullptr || key->kind != Kind::constant || key->numbers[0] != neutral)
      for (const Symbolic own : parts_of(part, kind)) all.insert(own);
  if (all.empty()) return parts.empty() ? unknown() : parts[0];
  return add({.kind = kind, .type = type, .args = {all.begin(), all.end()}}, false);
}

AbstractValue ValueGraph::known_fact(Symbolic value, Type type) const {
  if (value.is_known()) return unrelated(bounds::constant_fact(type, value.bits));
  return nodes_[value.node].key->kind == Kind::unknown ? anything(type) : facts_[value.node];
}

// A node's operands are older than it is.
AbstractValue ValueGraph::fact_of(Symbolic value, Type type) {
  while (facts_.size() <= ir::index_of(value.node)) {
    const Node& node = nodes_[NodeId{static_cast<std::uint32_t>(facts_.size())}];
    facts_.add(node.key != nullptr && ir::is_float(node.key->type) ? unrelated(compute_fact(node))
                                                                   : AbstractValue{});
  }
  return known_fact(value, type);
}

AbstractValue ValueGraph::applied_fact(const Key& key) {
  const ir::Op& op = kernel_[key.op];
  const bool narrows = model_.leeway[key.op].narrows;
  bounds::Operands operands;
  for (std::size_t i = 0; i < key.args.size(); ++i) {
    const Type type = kernel_[op.args[i]].type;
    AbstractValue fact = ir::is_float(type) || key.args[i].is_known()
                             ? known_fact(key.args[i], type)
                             : bounds::fact_from(bounds_, model_, op.args[i]);
    if (fact.is_unreached()) return {};
    if (!ir::is_float(type)) fact = {.range = fact.range, .gap = is_steady(key.args[i]) ? 0 : ir::infinity};
    if (ir::is_float(type) && model_.leeway[op.args[i]].unrounded) {
      const Type rounded = std::min({type, model_.envelope(key.op).narrowest, narrows ? Type::f32 : type});
      fact.slack = fact.may_be_nonfinite() ? ir::infinity
                                           : ir::ulp_at(rounded, bounds::up(bounds::largest(fact.range)));
    }
    operands.facts.push_back(std::move(fact));
  }
  return transfer_.apply(key.op, std::move(operands));
}

AbstractValue ValueGraph::extreme_fact(const Key& key) {
  AbstractValue all;
  for (const Symbolic part : key.args) all = bounds::join(all, known_fact(part, key.type));
  if (all.nan) return anything(key.type);
  if (all.range.low < 0 && all.range.high > 0 && all.gap > 0) all.relative = ir::infinity;
  return all;
}

AbstractValue ValueGraph::compute_fact(const Node& node) {
  const Key& key = *node.key;
  AbstractValue fact;
  bounds::Terms terms;
  switch (key.kind) {
    case Kind::constant:
    case Kind::input:
      for (const ValueId id : node.sources) fact = bounds::join(fact, bounds::fact_from(bounds_, model_, id));
      if (key.kind == Kind::input) fact.gap = fact.relative = 0;
      return fact;
    case Kind::given: return bounds::fact_from(bounds_, model_, key.op);
    case Kind::applied: return applied_fact(key);
    case Kind::chosen:
      return bounds::join(known_fact(key.args[1], key.type), known_fact(key.args[2], key.type));
    case Kind::sum:
      for (const Symbolic part : key.args) terms += bounds::Terms::one(known_fact(part, key.type));
      return bounds::sum_in_any_order(key.type, terms, node.roundings);
    default: return extreme_fact(key);
  }
}

}  // namespace cldrift::symmetry
