// Control: locations in order, with branches merged and loops unrolled or closed by induction.
#include "encoder/product.h"

#include <algorithm>

#include "ir/texel.h"

namespace cldrift::encoder {
namespace {

using fp_models::Taint;
using ir::LocationId;
using ir::Opcode;

constexpr unsigned max_known_iterations = 256;
constexpr Term never{0};  // the value of an operation that has not run

}  // namespace

Product::Product(Problem problem)
    : problem_(std::move(problem)),
      kernel_(problem_.model.kernel),
      values_(kernel_.ops.size()),
      arrivals_(kernel_.locations.size()) {
  terms_.constant(Type::none, 0);  // `never`
  agreed_ = terms_.truth(true);
  declare_launch();
  if (problem_.purpose == Purpose::race) {
    walk_two_work_items();
    return;
  }
  const auto comes_from_others = [&](ValueId id) {
    return kernel_[id].code == Opcode::load && others_may_write(id) &&
           problem_.exposure.taint[id] == Taint::value;
  };
  if (problem_.purpose == Purpose::witness && std::ranges::any_of(kernel_.placed(), comes_from_others))
    walk_neighbour();
  walk_kernel();
}

void Product::walk_kernel() {
  arrivals_[ir::Kernel::entry].push_back({terms_.truth(true), {}, terms_.constant(Type::i16, 0)});
  walk(problem_.model.flow.order, nullptr);
}

std::vector<std::size_t> Product::exits_of(const ir::Loop& loop) const {
  std::vector<std::size_t> counts;
  for (const LocationId at : arrivals_.ids()) counts.push_back(loop.contains[at] ? 0 : arrivals_[at].size());
  return counts;
}

// An inner loop empties the arrivals of its own locations, so the outer walk then passes over them.
void Product::walk(const std::vector<LocationId>& locations, const ir::Loop* inside) {
  for (const LocationId at : locations) {
    if (arrivals_[at].empty()) continue;
    if (const ir::Loop* loop = problem_.model.flow.loop_headed_by(at); loop != nullptr && loop != inside)
      walk_loop(*loop);
    else
      enter(at);
  }
}

// A loop whose trip count is known is unrolled whole. Of any other, a proof checks `depth` iterations from
// the start, and then one that follows `depth` others from an arbitrary state. Those others are assumed to
// meet the goal: if an iteration fails it, there is a first that does.
void Product::walk_loop(const ir::Loop& loop) {
  if (problem_.purpose == Purpose::race) return walk_loop_for_races(loop);
  std::map<ValueId, Pair> final_values;
  unsigned uncertain = 0;
  for (unsigned count = 0;
       !arrivals_[loop.header].empty() &&
       (count < problem_.depth || (uncertain < problem_.depth && count < max_known_iterations));
       ++count) {
    const std::vector<std::size_t> before = exits_of(loop);
    iterate(loop, final_values);
    if (exits_of(loop) != before) ++uncertain;
  }
  if (!arrivals_[loop.header].empty() && problem_.purpose == Purpose::proof) {
    forget(loop);
    const std::vector<std::size_t> before = exits_of(loop);
    ++assuming_;
    std::map<ValueId, Pair> dropped;
    for (unsigned count = 0; count < problem_.depth && !arrivals_[loop.header].empty(); ++count)
      iterate(loop, dropped);
    --assuming_;
    for (const LocationId at : arrivals_.ids())
      if (!loop.contains[at]) arrivals_[at].resize(before[ir::index_of(at)]);
    if (!arrivals_[loop.header].empty()) iterate(loop, final_values);
  }
  arrivals_[loop.header].clear();
  for (const auto& [id, pair] : final_values) values_[id] = pair;
}

// After the loop, a value is what the last iteration that was entered made it.
void Product::iterate(const ir::Loop& loop, std::map<ValueId, Pair>& final_values) {
  arrivals_[loop.header] = {merge(arrivals_[loop.header])};
  const Term entered = arrivals_[loop.header][0].guard;
  walk(loop.body, &loop);
  for (const LocationId at : loop.body) {
    for (const std::vector<ValueId>* ids : {&kernel_.locations[at].phis, &kernel_.locations[at].ops}) {
      for (const ValueId id : *ids) {
        if (kernel_[id].type == Type::none || values_[id][0] == never) continue;
        Pair& held = final_values.try_emplace(id, values_[id]).first->second;
        for (std::size_t run = 0; run < 2; ++run)
          held[run] = terms_.choose(entered, values_[id][run], held[run]);
      }
    }
  }
}

// Replaces the state at the head of a loop by that of any later iteration. The fresh flag lets a query that
// is about something earlier leave the assumed iterations out.
void Product::forget(const ir::Loop& loop) {
  Arrival any{
      terms_.both(merge(arrivals_[loop.header]).guard, terms_.variable(Type::i1, "goes_on")), {}, phase_};
  for (const ValueId phi : kernel_.locations[loop.header].phis)
    apply_lemma(phi, any.values.emplace_back(unknown(phi)), any.guard);
  for (const LocationId at : loop.body)
    for (const ValueId id : kernel_.locations[at].ops)
      if (ir::writes_memory(kernel_[id].code)) writes_.push_back({id, any.guard});
  arrivals_[loop.header] = {any};
}

Product::Arrival Product::merge(const std::vector<Arrival>& arrivals) {
  Arrival merged = arrivals.back();
  for (auto other = arrivals.rbegin() + 1; other != arrivals.rend(); ++other) {
    merged.guard = terms_.either(other->guard, merged.guard);
    merged.phase = terms_.choose(other->guard, other->phase, merged.phase);
    for (std::size_t i = 0; i < merged.values.size(); ++i)
      for (std::size_t run = 0; run < 2; ++run)
        merged.values[i][run] = terms_.choose(other->guard, other->values[i][run], merged.values[i][run]);
  }
  return merged;
}

void Product::enter(LocationId at) {
  const ir::Location& location = kernel_.locations[at];
  const Arrival arrival = merge(std::exchange(arrivals_[at], {}));
  guard_ = arrival.guard;
  phase_ = arrival.phase;
  for (std::size_t i = 0; i < location.phis.size(); ++i) {
    const ValueId phi = location.phis[i];
    const bool narrows = problem_.purpose == Purpose::proof && problem_.model.envelope(phi).narrows;
    values_[phi] = narrows ? unknown(phi) : arrival.values[i];
  }
  for (const ValueId id : location.ops) execute(id);
  for (const ir::Edge& edge : location.edges) {
    const Term condition = edge.guard ? pair_of(*edge.guard)[0] : terms_.truth(true);
    Arrival next{terms_.both(guard_, condition), {}, phase_};
    guard_ = terms_.both(guard_, terms_.negate(condition));
    if (terms_.value(next.guard) == 0U) continue;
    for (const ValueId value : edge.values) next.values.push_back(pair_of(value));
    arrivals_[edge.target].push_back(std::move(next));
  }
}

Product::Pair Product::pair_of(ValueId id) {
  const ir::Op& op = kernel_[id];
  if (!ir::is_immediate(op.code)) return values_[id];
  const Term term =
      op.code == Opcode::constant ? terms_.constant(op.type, op.bits) : terms_.variable(op.type, "unset");
  return {term, term};
}

// Any two values that dependence allows.
Product::Pair Product::unknown(ValueId id) {
  const Type type = kernel_[id].type;
  const Term first = terms_.variable(type, "any");
  if (problem_.exposure.taint[id] == Taint::none || problem_.purpose == Purpose::race) return {first, first};
  const Term second = terms_.variable(type, "any");
  if (problem_.exposure.taint[id] == Taint::zero_sign && ir::is_float(type))
    terms_.add_fact(second, operations_.agree(first, second));
  return {first, second};
}

void Product::apply_lemma(ValueId id, const Pair& values, Term guard) {
  const Type type = kernel_[id].type;
  if (problem_.lemmas.empty() || !problem_.lemmas[id] || type == Type::ptr || type == Type::i1) return;
  ir::Range range = *problem_.lemmas[id];
  const ir::Scalar scalar{type, range.low < 0};
  if (ir::is_float(type))
    range = {ir::rounded_value(type, range.low, ir::Rounding::down),
             ir::rounded_value(type, range.high, ir::Rounding::up)};
  else if (range.low < scalar.lowest() || range.high > scalar.highest())
    return;
  for (const Term value : values)
    if (!terms_.value(value))
      terms_.add_fact(value,
                      terms_.implies(terms_.both(guard, agreed_), operations_.within(scalar, value, range)));
}

void Product::execute(ValueId id) {
  const ir::Op& op = kernel_[id];
  if (problem_.purpose == Purpose::race) note_access(id);
  const bool decides = problem_.exposure.is_decision[id];
  Instance instance{terms_.both(guard_, agreed_), {}, terms_.truth(false), assuming_ > 0};
  Pair& values = instance.values;
  if (ir::is_pure(op.code)) {
    const bool twice = decides || problem_.exposure.taint[id] != Taint::none;
    values[0] = compute(id, 0);
    values[1] = twice && !ignores_floats() ? compute(id, 1) : values[0];
  } else if (op.code == Opcode::load) {
    values = load(id);
  } else if (op.code == Opcode::image_read) {
    values = read_image(id, instance.also_differs);
  } else if (op.code == Opcode::query && (problem_.exposure.taint[id] == Taint::none || op.args.empty())) {
    values.fill(work_item_query(op));
  } else if (op.code == Opcode::image_query || op.code == Opcode::in_space) {
    values.fill(terms_.opaque(op.type, "asked" + std::to_string(op.mask), {pair_of(op.args[0])[0]}));
  } else if (op.type != Type::none) {
    values = unknown(id);
  }
  // Only what the terms leave open gains from a lemma.
  const bool loose = std::ranges::any_of(problem_.model.choices_at[id], [&](fp_models::ChoiceId at) {
    return !problem_.model.choices[at].dormant && !problem_.model.choices[at].envelope.listed;
  });
  if (ir::is_float(op.type) && (loose || !problem_.exposure.earlier_writes[id].empty()))
    apply_lemma(id, values, guard_);
  values_[id] = decides && op.code != Opcode::image_read ? Pair{values[0], values[0]} : values;
  if (op.code == Opcode::image_read) values[1] = values[0];  // what it decides is the texel
  if (ir::writes_memory(op.code)) {
    values = pair_of(op.args[1]);
    writes_.push_back({id, guard_,
                       op.code == Opcode::store ? std::optional(pair_of(op.args[0])[0]) : std::nullopt,
                       values});
    for (const ValueId arg : op.args) {
      const Pair others = pair_of(arg);
      if (arg != op.args[1])
        instance.also_differs =
            terms_.either(instance.also_differs, terms_.negate(terms_.same(others[0], others[1])));
    }
    // The terms say nothing of what an image makes of a value.
    if (op.code == Opcode::image_write &&
        (!problem_.model.envelope(id).moves_only_zeros() || ir::converts(ir::image_of(kernel_, op))))
      instance.also_differs = terms_.truth(true);
    // An atomic also leaves behind what it found.
    if (op.code == Opcode::atomic)
      instance.also_differs =
          terms_.either(instance.also_differs, terms_.negate(terms_.same(values_[id][0], values_[id][1])));
  }
  instances_[id].push_back(instance);
  if (decides && !problem_.lemmas.empty())
    agreed_ = terms_.both(agreed_, terms_.variable(Type::i1, "agreed"));
}

}  // namespace cldrift::encoder
