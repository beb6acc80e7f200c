// What two runs can differ by where they take different arms.
//
// A comparison flips only where its sides are within their gaps of each other. There, with T and F for the
// arms, |T(x1) - F(x2)| <= |T(x1) - T(x2)| + |T(x2) - F(x2)|: the gap of one arm, and the jump between the
// two in one run. So both arms are computed again, on the boundary and without their guard. The second run
// never computed T, so for what in it cannot be computed again, such as a load, it is given the first run's
// value.
#include <list>
#include <set>

#include "bounds/analysis.h"
#include "bounds/expansion.h"
#include "fp_models/reciprocals.h"

namespace cldrift::bounds {
namespace {

using ir::Opcode;

constexpr unsigned max_depth = 12;  // of the operations before the fork that are computed again
constexpr unsigned max_steps = 3000;
constexpr std::size_t max_boundaries = 8;
constexpr unsigned max_inner_tests = 2;

struct TooLong {};

}  // namespace

class Analysis::Retrace {
 public:
  // What is supposed of both runs, beyond what the parent supposes.
  struct Context {
    Context* parent = nullptr;
    bool is_one_run = false;  // it is supposed of one run alone, so its gaps mean nothing
    Path path;
    std::map<ValueId, Value> replaced;
    std::set<ValueId> anchors;  // what those are written in terms of
    std::map<ValueId, Value> values;
    std::map<ValueId, bool> is_touched;
  };
  // The values that may arrive, and what is to be listed of them.
  struct Outcomes {
    bool only_crossings = false;
    std::vector<Value> together;
    std::vector<Value> crossings;
  };
  // Gives false if it cannot list them all.
  using Arm = std::function<bool(Context&, Outcomes&)>;
  using Incoming = std::function<std::optional<Value>(LocationId, const ir::Edge&, Context&)>;

  // Both runs have executed `fork`.
  Retrace(Analysis& analysis, LocationId fork)
      : analysis_(analysis), kernel_(analysis.kernel_), outline_(analysis.outline_), fork_(fork) {}

  void cross(Type type, const Arm& all, Value& value) {
    Outcomes outcomes{true};
    try {
      if (analysis_.relates_ && value.term && all(root_, outcomes))
        return add_crossings(type, outcomes.crossings, value);
    } catch (const TooLong&) {
      analysis_.work += steps_ / 4;
    }
    analysis_.lose_gap(type, value);
  }

  Arm of_select(ValueId id) {
    return [this, id](Context& context, Outcomes& outcomes) {
      const auto arm = [&](std::size_t i) -> Arm {
        return [this, id, i](Context& inner, Outcomes& found) {
          if (!found.only_crossings) found.together.push_back(value_of(kernel_[id].args[i], inner));
          return true;
        };
      };
      return branch(kernel_[id].args[0], kernel_[id].type, {arm(1), arm(2)}, context, outcomes);
    };
  }

  Arm of_phi(ValueId phi) {
    const LocationId at = analysis_.flow_.home[phi].value();
    const std::vector<ValueId>& phis = kernel_.locations[at].phis;
    const std::size_t position = std::ranges::find(phis, phi) - phis.begin();
    return of_merge(at, kernel_[phi].type,
                    [this, position](LocationId, const ir::Edge& edge, Context& context) {
                      return std::optional(value_of(edge.values[position], context));
                    });
  }

  Arm of_cell(const OriginPtr& origin, Type type) {
    return of_merge(origin->at, type,
                    [this, origin, type](LocationId from, const ir::Edge&, Context& context) {
                      const auto arm = origin->arms.find(from);
                      return arm != origin->arms.end() ? std::optional(value_of(arm->second, type, context))
                                                       : std::nullopt;
                    });
  }

 private:
  struct Merge {
    LocationId at;
    Type type;
    std::vector<LocationId> region;
    Incoming incoming;
  };

  bool is_in_arm(LocationId at) const { return !outline_.dominates(at, fork_); }
  bool is_in_arm(ValueId id) const {
    return analysis_.flow_.home[id] && is_in_arm(*analysis_.flow_.home[id]);
  }
  // A value from a loop in an arm stands for any of its trips.
  bool can_recompute(ValueId id) const {
    const std::optional<LocationId> home = analysis_.flow_.home[id];
    const ir::Loop* loop = home ? outline_.loop_of[*home] : nullptr;
    return home && (loop == nullptr || loop->contains[fork_]) && !analysis_.is_reordered(id);
  }
  Context& child_of(Context& parent) { return contexts_.emplace_back(Context{&parent, parent.is_one_run}); }

  void add_crossings(Type type, const std::vector<Value>& crossings, Value& value) {
    if (crossings.empty()) return;
    std::vector<Use> parts{value.use()};
    AbstractValue& fact = value.fact;
    for (const Value& crossing : crossings) {
      parts.push_back(crossing.use());
      fact.gap = std::max(fact.gap, crossing.fact.gap);
      fact.relative = std::max(fact.relative, crossing.fact.relative);
    }
    fact.zero_sign = true;
    fact.form = {};
    fact.tighten(type);
    value.term = analysis_.relations_.terms.either(std::move(parts)).term;
  }

  std::optional<Value> whole(Type type, const Arm& arm, Context& context) {
    Outcomes outcomes;
    if (!arm(context, outcomes)) return std::nullopt;
    if (outcomes.together.empty()) return Value{};
    std::vector<const Value*> arms;
    arms.reserve(outcomes.together.size());
    for (const Value& each : outcomes.together) arms.push_back(&each);
    Value value = arms.size() == 1 ? *arms[0] : analysis_.either(type, arms, 0);
    if (value.term)
      add_crossings(type, outcomes.crossings, value);
    else if (!outcomes.crossings.empty())
      analysis_.lose_gap(type, value);
    return value;
  }

  Arm of_merge(LocationId at, Type type, Incoming incoming) {
    const auto merge =
        std::make_shared<const Merge>(Merge{at, type, outline_.region_before(at), std::move(incoming)});
    return [this, merge](Context& context, Outcomes& outcomes) {
      return from(merge->region[0], *merge, context, outcomes);
    };
  }

  bool from(LocationId at, const Merge& merge, Context& context, Outcomes& outcomes) {
    const ir::Loop* loop = analysis_.flow_.loop_headed_by(at);
    if (const std::optional<LocationId> join = loop == nullptr ? inner_join(at, merge) : std::nullopt)
      return from(*join, merge, context, outcomes);
    if (loop == nullptr || loop->contains[merge.at]) return by_edges(at, 0, merge, context, outcomes);
    std::set<LocationId> exits;
    for (const LocationId inner : loop->body)
      for (const ir::Edge& edge : kernel_.locations[inner].edges)
        if (!loop->contains[edge.target]) exits.insert(edge.target);
    if (exits.size() != 1 || !leads_on(at, *exits.begin(), merge)) return false;
    return *exits.begin() == merge.at ? outcomes.only_crossings
                                      : from(*exits.begin(), merge, context, outcomes);
  }

  // Where all ways from a location meet again before the merge. The values there cover what flips on the way.
  std::optional<LocationId> inner_join(LocationId at, const Merge& merge) const {
    if (kernel_.locations[at].edges.size() < 2 || at == merge.region[0]) return std::nullopt;
    for (const LocationId join : merge.region) {
      if (join == at || outline_.dominator[join] != at || analysis_.flow_.predecessors[join].size() < 2)
        continue;
      const std::vector<LocationId> ways = outline_.region_before(join);
      const auto stays = [&](const ir::Edge& edge) {
        return edge.target == join || (edge.target != at && std::ranges::count(ways, edge.target) != 0);
      };
      const auto is_plain = [&](LocationId each) {
        return outline_.loop_of[each] == outline_.loop_of[at] &&
               std::ranges::all_of(kernel_.locations[each].edges, stays);
      };
      if (outline_.loop_of[join] == outline_.loop_of[at] && std::ranges::all_of(ways, is_plain)) return join;
    }
    return std::nullopt;
  }

  bool leads_on(LocationId at, LocationId target, const Merge& merge) const {
    return outline_.rank[target] > outline_.rank[at] &&
           (target == merge.at || std::ranges::count(merge.region, target) != 0);
  }

  // A run that is at the merge has taken no edge that leads elsewhere. One that is only supposed might.
  bool by_edges(LocationId at, std::size_t first, const Merge& merge, Context& context, Outcomes& outcomes) {
    if (++steps_ > max_steps) throw TooLong{};
    const std::vector<ir::Edge>& edges = kernel_.locations[at].edges;
    const ir::Edge& edge = edges.at(first);
    const Arm take = [&](Context& inner, Outcomes& found) {
      if (!leads_on(at, edge.target, merge)) return found.only_crossings;
      if (edge.target != merge.at) return from(edge.target, merge, inner, found);
      if (found.only_crossings) return true;
      const std::optional<Value> value = merge.incoming(at, edge, inner);
      if (value) found.together.push_back(*value);
      return value && !value->fact.is_unreached();
    };
    if (!edge.guard) return take(context, outcomes);
    const Arm skip = [&](Context& inner, Outcomes& found) {
      return by_edges(at, first + 1, merge, inner, found);
    };
    const auto leads_there = [&](const ir::Edge& each) { return leads_on(at, each.target, merge); };
    if (outcomes.only_crossings &&
        (!leads_there(edge) || std::ranges::none_of(std::span(edges).subspan(first + 1), leads_there)))
      return take(context, outcomes) && skip(context, outcomes);
    return branch(*edge.guard, merge.type, {take, skip}, context, outcomes);
  }

  Context* assuming(ValueId guard, bool holds, Context& context) {
    const Guards guards(analysis_.problem_.model, outline_, [&](ValueId id, const Path& path) {
      AbstractValue fact = value_of(id, context).fact;
      if (const auto found = path.find(outline_.numbers[id]); found != path.end())
        narrow_to(found->second, kernel_[id].type, fact);
      return fact;
    });
    Context& child = child_of(context);
    return guards.assume(guard, holds, child.path) ? &child : nullptr;
  }

  bool branch(ValueId guard, Type type, const std::array<Arm, 2>& arms, Context& context,
              Outcomes& outcomes) {
    unsigned possible = 0;
    for (const bool holds : {true, false}) {
      Context* inner = assuming(guard, holds, context);
      if (inner != nullptr && !arms.at(holds ? 0 : 1)(*inner, outcomes)) return false;
      possible += inner != nullptr ? 1 : 0;
    }
    if (possible == 2 && !undecided_) undecided_ = guard;
    if (possible < 2 || context.is_one_run || value_of(guard, context).fact.gap == 0) return true;
    if (!ir::is_float(type)) return false;
    std::vector<Context*> boundaries;
    if (!find_boundaries(guard, context, boundaries) || boundaries.size() > max_boundaries)
      boundaries = {&context};
    return std::ranges::all_of(
        boundaries, [&](Context* boundary) { return crossing(guard, type, arms, *boundary, outcomes); });
  }

  // Each run is on its own side of the boundary, so the two arms' ranges there give a bound too.
  bool crossing(ValueId guard, Type type, const std::array<Arm, 2>& arms, Context& boundary,
                Outcomes& outcomes) {
    Value crossed;
    for (const bool holds : {true, false}) {
      Context* side = assuming(guard, holds, boundary);
      if (side == nullptr) return true;
      const std::optional<Value> value = whole(type, arms.at(holds ? 0 : 1), *side);
      if (!value || value->fact.may_be_nonfinite()) return false;
      if (value->fact.is_unreached()) return true;
      crossed.fact.range = hull(crossed.fact.range, value->fact.range);
    }
    analysis_.lose_gap(type, crossed);
    const std::optional<ValueId> outer = std::exchange(undecided_, std::nullopt);
    const std::array both{whole(type, arms[0], boundary), whole(type, arms[1], boundary)};
    if (both[0] && both[0]->term && both[1] && both[1]->term) {
      const Real small = 16 * std::max({both[0]->fact.gap, both[1]->fact.gap,
                                        ir::ulp_at(type, largest(crossed.fact.range))});
      const Real jump =
          size_of({type, arms, small}, {both[0]->use(), both[1]->use()}, boundary, max_inner_tests);
      const Use use = analysis_.relations_.terms.perturbed(
          both.at(both[0]->fact.gap <= both[1]->fact.gap ? 0 : 1)->use(), {{-jump, jump}, jump});
      if (use.known.gap < crossed.fact.gap) crossed.term = use.term;
      // Equal values from different arms may still be fused differently.
      crossed.draw_on({everything, std::max(use.known.gap, ir::ulp_at(type, 0)), infinity}, type);
    }
    undecided_ = outer;
    outcomes.crossings.push_back(std::move(crossed));
    return true;
  }

  // The most that the arms differ by in one run. It need not be below `small`.
  struct Jump {
    Type type;
    const std::array<Arm, 2>& arms;
    Real small;
  };
  Real size_of(const Jump& jump, const std::array<Use, 2>& both, Context& context, unsigned tests_left) {
    // What both arms start from cancels as it is; but it may be written in two ways.
    Real size = infinity;
    for (const std::uint64_t first : {first_serial_, std::uint64_t{0}})
      if (size > jump.small)
        size = std::min(size, largest(difference_between(both[0], both[1], first, analysis_.work)));
    if (size <= 4 * jump.small || tests_left == 0 || !undecided_) return size;
    const std::optional<std::vector<Context*>> cases = cases_of(*undecided_, context);
    if (!cases) return size;
    Real most = 0;
    for (Context* inner : *cases) {
      undecided_.reset();
      const std::array own{whole(jump.type, jump.arms[0], *inner), whole(jump.type, jump.arms[1], *inner)};
      if (!own[0] || !own[0]->term || !own[1] || !own[1]->term) return size;
      most = std::max(most, size_of(jump, {own[0]->use(), own[1]->use()}, *inner, tests_left - 1));
      if (most > size / 2) return size;
    }
    return most;
  }

  // Arms that test again, as those that sort three numbers do, meet only where their inner tests agree. So
  // one side of such a test is supposed to be well below the other, near it, or well above it.
  std::optional<std::vector<Context*>> cases_of(ValueId test, Context& context) {
    const ir::Op& op = kernel_[test];
    if (op.code != Opcode::fcmp || !can_recompute(test) ||
        !compares_plainly(analysis_.problem_.model, test, false) ||
        std::ranges::any_of(op.args, [&](ValueId arg) { return ir::is_immediate(kernel_[arg].code); }))
      return std::nullopt;
    const std::array sides{value_of(op.args[0], context), value_of(op.args[1], context)};
    if (!sides[0].term || !sides[1].term) return std::nullopt;
    const std::size_t free = is_tied(op.args[0], &context) ? 1 : 0;
    if (is_tied(op.args[free], &context)) return std::nullopt;
    const Range apart = plus(sides.at(free).fact.range, negated(sides.at(1 - free).fact.range));
    const Real near = 2 * (analysis_.values_[op.args[0]].fact.gap + analysis_.values_[op.args[1]].fact.gap);
    std::vector<Context*> cases;
    for (const Range zone : {Range{-infinity, -near}, Range{-near, near}, Range{near, infinity}}) {
      if (is_empty(meet(zone, apart))) continue;
      Context& inner = child_of(context);
      inner.is_one_run = true;
      inner.anchors.insert(outline_.numbers[op.args[1 - free]]);
      Value& supposed = inner.replaced[outline_.numbers[op.args[free]]] = sides.at(free);
      supposed.term =
          analysis_.relations_.terms.perturbed(sides.at(1 - free).use(), {meet(zone, apart), infinity}).term;
      if (!contradicts_a_test(inner)) cases.push_back(&inner);
    }
    return cases;
  }

  // One that both runs have passed on their way to the fork, or that they are supposed to.
  bool contradicts_a_test(Context& context) {
    const auto denies = [&](ValueId test, Range truth) {
      return is_empty(meet(value_of(test, context).fact.range, truth));
    };
    for (const Tested& tested : analysis_.tests_before(fork_, Opcode::fcmp))
      if (denies(tested.id, analysis_.path_.at(tested.id).range)) return true;
    for (const Context* outer = context.parent; outer != nullptr; outer = outer->parent)
      for (const auto& [id, narrowed] : outer->path)
        if (kernel_[id].code == Opcode::fcmp && denies(id, narrowed.range)) return true;
    return false;
  }

  // To replace such a value would undo a relation that is supposed already.
  bool is_tied(ValueId id, const Context* context) const {
    return context != nullptr &&
           (context->replaced.contains(outline_.numbers[id]) ||
            context->anchors.contains(outline_.numbers[id]) || is_tied(id, context->parent));
  }

  // If a truth value differs, so does one of the comparisons that it is made from.
  bool find_boundaries(ValueId id, Context& context, std::vector<Context*>& found) {
    const ir::Op& op = kernel_[id];
    if (value_of(id, context).fact.gap == 0) return true;
    if (found.size() > max_boundaries || !can_recompute(id)) return false;
    if (ir::is_integer_arithmetic(op.code) || (op.code == Opcode::select && !ir::is_float(op.type)))
      return analysis_.problem_.model.choices_at[id].empty() &&
             std::ranges::all_of(op.args, [&](ValueId arg) { return find_boundaries(arg, context, found); });
    if (op.code != Opcode::fcmp) return false;
    const std::array sides{value_of(op.args[0], context), value_of(op.args[1], context)};
    if (!sides[0].term || !sides[1].term || !compares_plainly(analysis_.problem_.model, id, false))
      return false;
    const Real gap = up(sides[0].fact.gap + sides[1].fact.gap);
    const auto rank = [&](std::size_t i) -> std::uint64_t {
      if (kernel_.constant(op.args[i]) || is_point(sides.at(i).fact.range)) return 0;
      return is_tied(op.args[i], &context) ? 1 : sides.at(i).term->serial;
    };
    const std::size_t later = rank(0) >= rank(1) ? 0 : 1;
    Context& boundary = child_of(context);
    boundary.anchors.insert(outline_.numbers[op.args[1 - later]]);
    if (!ir::is_immediate(kernel_[op.args[1 - later]].code))
      boundary.path[outline_.numbers[op.args[1 - later]]] = {widened(sides.at(later).fact.range, gap), false};
    pin(op.args[later], analysis_.relations_.terms.perturbed(sides.at(1 - later).use(), {{-gap, gap}, gap}),
        boundary, found);
    return true;
  }

  // Supposes that a value is this term, and follows that back through what can be undone.
  void pin(ValueId id, const Use& use, Context& context, std::vector<Context*>& found,
           bool undoes_sums = true) {
    const ir::Op& op = kernel_[id];
    Terms& terms = analysis_.relations_.terms;
    const fp_models::Model& model = analysis_.problem_.model;
    Value value = value_of(id, *context.parent);
    if (is_empty(meet(value.fact.range, use.known.range))) return;
    if (!value.term || ir::is_immediate(op.code)) return found.push_back(&context);
    value.term = use.term;
    value.draw_on({use.known.range, infinity, infinity}, op.type);
    context.replaced[outline_.numbers[id]] = value;
    const Envelope envelope = model.envelope(id);
    const Use known = value.use();
    if (!can_recompute(id)) return found.push_back(&context);
    if (op.code == Opcode::fconvert && op.type == Type::f64 && envelope.moves_only_zeros())
      return pin(op.args[0], known, context, found, undoes_sums);
    // The operand has one sign in both runs if it cannot get across zero.
    if (op.code == Opcode::fabs && envelope.moves_only_zeros() &&
        value_of(op.args[0], *context.parent).fact.gap < 2 * smallest(known.known.range)) {
      Context& negative = contexts_.emplace_back(context);
      pin(op.args[0], known, context, found, undoes_sums);
      return pin(op.args[0], terms.negated(known), negative, found, undoes_sums);
    }
    if (!is_sum(op.code) || !undoes_sums || envelope.flushes || model.leeway[id].regroups ||
        envelope.open != fp_models::never)
      return found.push_back(&context);
    const std::array sides{value_of(op.args[0], *context.parent), value_of(op.args[1], *context.parent)};
    if (!sides[0].term || !sides[1].term) return found.push_back(&context);
    // Its own rounding, and those of operands that are fused into it.
    const Type type = std::min(analysis_.transfer_.precision_of(id).type, envelope.narrowest);
    Real error = 2 * ir::ulp_at(type, up(largest(known.known.range) + largest(sides[0].fact.range) +
                                         largest(sides[1].fact.range)));
    for (std::size_t i = 0; i < 2; ++i)
      if (fp_models::may_be_fused_by_reciprocal(model, op.args[i]))
        error += analysis_.transfer_.spread_of(op.args[i], sides.at(i).fact, type);
    const Use exact = terms.perturbed(known, Error::rounding(error, infinity, false));
    const bool solves_first = kernel_.constant(op.args[1]) || (!kernel_.constant(op.args[0]) &&
                                                               sides[0].term->serial > sides[1].term->serial);
    const Use other = sides.at(solves_first ? 1 : 0).use();
    const Use rest = terms.sum(exact, solves_first && op.code == Opcode::fsub ? other : terms.negated(other));
    pin(op.args[solves_first ? 0 : 1], !solves_first && op.code == Opcode::fsub ? terms.negated(rest) : rest,
        context, found, false);
  }

  // Whether a context says anything new of a value.
  bool is_touched(ValueId id, Context& context, unsigned depth) {
    const ValueId number = outline_.numbers[id];
    if (context.path.contains(number) || context.replaced.contains(number)) return true;
    if (!can_recompute(id) || (depth == 0 && !is_in_arm(id))) return false;
    if (const auto known = context.is_touched.find(id); known != context.is_touched.end())
      return known->second;
    const ir::Op& op = kernel_[id];
    const auto touches = [&](ValueId arg) {
      return is_touched(arg, context, is_in_arm(id) ? max_depth : depth - 1);
    };
    const OriginPtr& origin = analysis_.forwarded_[id];
    bool touched = is_in_arm(id) && (op.code == Opcode::phi || origin);
    if (ir::is_pure(op.code)) touched = std::ranges::any_of(op.args, touches);
    if (origin && origin->operation) touched = touches(*origin->operation);
    return context.is_touched[id] = touched;
  }

  Value value_of(ValueId id, Context& context) {
    if (ir::is_immediate(kernel_[id].code)) return analysis_.value_of(id, {});
    if (const auto known = context.values.find(id); known != context.values.end()) return known->second;
    if (context.parent != nullptr && !is_touched(id, context, max_depth))
      return value_of(id, *context.parent);
    if (++steps_ > max_steps) throw TooLong{};
    const ValueId number = outline_.numbers[id];
    const auto replaced = context.replaced.find(number);
    Value value = replaced != context.replaced.end() ? replaced->second : computed(id, context);
    if (const auto found = context.path.find(number); found != context.path.end()) {
      narrow_to(found->second, kernel_[id].type, value.fact);
      value.fact.tighten(kernel_[id].type);
      analysis_.complete(kernel_[id].type, value);
    }
    return context.values[id] = value;
  }

  Value value_of(const OriginPtr& origin, Type type, Context& context) {
    if (origin->operation && can_recompute_at(origin->at)) return value_of(*origin->operation, context);
    if (!is_in_arm(origin->at)) return origin->held;
    if (!origin->arms.empty() && can_recompute_at(origin->at))
      if (const std::optional<Value> value = whole(type, of_cell(origin, type), context)) return *value;
    const auto [entry, fresh] = borrowed_.try_emplace(origin);
    return fresh ? entry->second = borrowed(type, origin->held) : entry->second;
  }

  bool can_recompute_at(LocationId at) const {
    const ir::Loop* loop = outline_.loop_of[at];
    return loop == nullptr || (loop->contains[fork_] && (loop->header != at || !is_in_arm(at)));
  }

  // The first run's value, for the second run too. It has no relation to what the second run has computed.
  Value borrowed(Type type, const Value& value) {
    Value copy{value.fact};
    copy.fact.form = {};
    analysis_.complete(type, copy);
    return copy;
  }

  Value computed(ValueId id, Context& context) {
    const ir::Op& op = kernel_[id];
    const bool is_root = context.parent == nullptr;
    const auto as_it_stands = [&] {
      if (!is_root) return value_of(id, *context.parent);
      if (!is_in_arm(id)) return analysis_.value_of(id, analysis_.path_);
      // An input is the same at the same address, whoever reads it.
      const Value& own = analysis_.values_[id];
      const bool is_input =
          (ir::reads_memory(op.code) && analysis_.problem_.exposure.earlier_writes[id].empty()) ||
          op.code == Opcode::query;
      const bool is_same_place =
          std::ranges::all_of(op.args, [&](ValueId arg) { return analysis_.fact_of(arg, {}).gap == 0; });
      return is_input && is_same_place && own.fact.gap == 0 && can_recompute(id) ? own
                                                                                 : borrowed(op.type, own);
    };
    if (!can_recompute(id) || (is_root && !is_in_arm(id))) return as_it_stands();
    const bool is_news = is_root || op.code == Opcode::phi || std::ranges::any_of(op.args, [&](ValueId arg) {
                           return is_touched(arg, context, max_depth);
                         });
    std::optional<Value> value;
    if (const OriginPtr& origin = analysis_.forwarded_[id]; origin && op.code == Opcode::load) {
      value = value_of(origin, op.type, context);
    } else if (is_news && (op.code == Opcode::select || (op.code == Opcode::phi && is_in_arm(id)))) {
      value = whole(op.type, op.code == Opcode::select ? of_select(id) : of_phi(id), context);
    } else if (is_news && ir::is_pure(op.code)) {
      std::vector<Value> args;
      args.reserve(op.args.size());
      for (const ValueId arg : op.args) args.push_back(value_of(arg, context));
      if (std::ranges::none_of(args, [](const Value& arg) { return arg.fact.is_unreached(); }))
        value = analysis_.evaluate(id, args);
    }
    if (!value) return as_it_stands();
    // What both runs have computed is within its own fact too.
    if (const Value& own = analysis_.values_[id]; !is_in_arm(id) && own.term && value->term)
      value->draw_on(Known::of(value_of(id, *context.parent).fact), op.type);
    else if (!is_in_arm(id) && own.fact.gap == 0 && !ir::is_float(op.type))
      value->fact.gap = 0;
    return *value;
  }

  Analysis& analysis_;
  const ir::Kernel& kernel_;
  const Outline& outline_;
  LocationId fork_;
  std::uint64_t first_serial_ = analysis_.relations_.terms.next_serial();
  Context root_;
  std::list<Context> contexts_;
  std::map<OriginPtr, Value> borrowed_;
  std::optional<ValueId> undecided_;  // the first test in the arms of a jump that could go either way
  unsigned steps_ = 0;
};

void Analysis::cross_select(ValueId id, Value& value) {
  Retrace retrace(*this, flow_.home[id].value());
  retrace.cross(kernel_[id].type, retrace.of_select(id), value);
}

void Analysis::cross_phi(ValueId phi, Value& value) {
  Retrace retrace(*this, outline_.dominator[flow_.home[phi].value()]);
  retrace.cross(kernel_[phi].type, retrace.of_phi(phi), value);
}

void Analysis::cross_cell(Cell& cell) {
  const Type type = kernel_.access_type(kernel_[cell.access]);
  Retrace retrace(*this, outline_.dominator[cell.origin->at]);
  retrace.cross(type, retrace.of_cell(cell.origin, type), cell.value);
  Origin origin = *cell.origin;
  origin.held = cell.value;
  cell.origin = std::make_shared<const Origin>(std::move(origin));
}

}  // namespace cldrift::bounds
