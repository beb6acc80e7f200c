// The state at the head of any trip of a loop.
//
// Bounds that keep growing are pushed ever further ahead, until one trip stays inside them. A bound also
// stays inside if its closed form does, for the most trips that the loop can make: by induction, each trip
// starts inside, so the recurrence holds for it. From then on, each successor holds too, and is tighter.
#include "bounds/analysis.h"
#include "bounds/recurrence.h"

namespace cldrift::bounds {
namespace {

constexpr unsigned growing_rounds = 7;
constexpr unsigned patient_rounds = 5;  // in which a closed form is passed by only a little
constexpr unsigned shrinking_rounds = 4;

}  // namespace

class Analysis::Invariant {
 public:
  Invariant(Analysis& analysis, const ir::Loop& loop, const State& start)
      : analysis_(analysis), kernel_(analysis.kernel_), loop_(loop), start_(start), state_(start) {}

  std::pair<State, Real> find() {
    for (unsigned round = 0;; ++round) {
      const bool is_same_shape = take_trip();
      if (grow(round) && is_same_shape) break;
    }
    for (unsigned round = 0; shrink() && round + 1 < shrinking_rounds && (has_closed_form() || has_work());
         ++round)
      take_trip();
    name_values();
    return {std::move(state_), count_.trips};
  }

 private:
  // A phi, a cell, or all that one write has stored.
  struct Variable {
    Type type;
    Value* held;
    const Value* start;
    Value next;
    bool is_one_number = true;
    bool is_counter = false;
    TermPtr self;
    AbstractValue seen;  // at the start, or after a trip from `held`
    std::optional<ClosedForm> closed;
  };

  bool has_work() const { return analysis_.work < analysis_.problem_.work; }
  bool has_closed_form() const {
    return std::ranges::any_of(variables_, [](const Variable& each) { return each.closed.has_value(); });
  }

  void renew(Type type, Value& value) {
    value = {std::move(value.fact)};
    value.fact.form = {};
    analysis_.complete(type, value);
  }

  // Gives false if the state has gained or lost a part, or a new flip has turned up.
  bool take_trip() {
    const std::vector<ValueId>& phis = kernel_.locations[loop_.header].phis;
    const std::uint64_t first_serial = analysis_.relations_.terms.next_serial();
    for (std::size_t i = 0; i < phis.size(); ++i) renew(kernel_[phis[i]].type, state_.arrival.values[i]);
    for (auto& [write, value] : state_.stored) renew(kernel_.access_type(kernel_[write]), value);
    for (Cell& cell : state_.arrival.cells) {
      renew(kernel_.access_type(kernel_[cell.access]), cell.value);
      forget_origin(cell, loop_.header);
    }
    const unsigned flips = analysis_.flip_count_;
    analysis_.arrivals_[loop_.header] = {state_.arrival};
    analysis_.stored_ = state_.stored;
    analysis_.iterate(loop_, nullptr);
    std::vector<Arrival> again = std::exchange(analysis_.arrivals_[loop_.header], {});
    const bool comes_round = !again.empty();
    Arrival next = comes_round ? analysis_.merged(loop_.header, std::move(again)) : start_.arrival;
    count_ = comes_round ? analysis_.count_trips(loop_, start_.arrival, next)
                         : Count{0, std::vector<bool>(phis.size())};
    const bool is_same_shape = list_variables(next);
    if (analysis_.relates_ && comes_round) find_closed_forms(first_serial);
    return is_same_shape && flips == analysis_.flip_count_;
  }

  bool list_variables(const Arrival& next) {
    Cells& cells = state_.arrival.cells;
    bool is_same_shape = std::erase_if(cells, [&](const Cell& cell) {
                           return find_cell(next.cells, kernel_, cell.access, *cell.address) == nullptr;
                         }) == 0;
    variables_.clear();
    const std::vector<ValueId>& phis = kernel_.locations[loop_.header].phis;
    for (std::size_t i = 0; i < phis.size(); ++i)
      variables_.push_back({kernel_[phis[i]].type, &state_.arrival.values[i], &start_.arrival.values[i],
                            next.values[i], true, analysis_.relates_ && count_.is_counter[i]});
    for (Cell& cell : cells) {
      const Cell& later = *find_cell(next.cells, kernel_, cell.access, *cell.address);
      variables_.push_back({kernel_.access_type(kernel_[cell.access]), &cell.value,
                            &find_cell(start_.arrival.cells, kernel_, cell.access, *cell.address)->value,
                            later.value});
      for (const auto& [store, left] : later.stores)
        is_same_shape &= !cell.stores.try_emplace(store, left).second;
    }
    for (const auto& [write, value] : analysis_.stored_)
      variables_.push_back(
          {kernel_.access_type(kernel_[write]), &state_.stored[write], &start_.stored[write], value, false});
    for (Variable& each : variables_) {
      each.self = each.held->term;
      each.seen = join(each.start->fact, each.next.fact);
      each.seen.form = {};
    }
    return is_same_shape;
  }

  void find_closed_forms(std::uint64_t first_serial) {
    Terms& terms = analysis_.relations_.terms;
    std::vector<Carried> carried;
    std::vector<Variable*> owners;
    for (Variable& each : variables_) {
      if (!each.self || !each.next.term || each.seen.may_be_nonfinite() || each.seen.polynomial) continue;
      const Use start = each.start->term ? each.start->use() : terms.leaf(Known::of(each.start->fact));
      carried.push_back({start, each.self, Known::of(each.held->fact), each.next.use()});
      owners.push_back(&each);
    }
    const auto forms = closed_forms(carried, count_.trips, first_serial, terms, analysis_.work);
    for (std::size_t i = 0; i < owners.size(); ++i) {
      if (!forms[i]) continue;
      owners[i]->closed = forms[i];
      AbstractValue& seen = owners[i]->seen;
      const Known known = both_of(Known::of(seen), forms[i]->known);
      seen.range = known.range;
      if (known.gap > 0) std::tie(seen.gap, seen.relative) = std::tie(known.gap, known.relative);
    }
  }

  // Each bound that has grown goes straight to its closed form, if that is of any use.
  static bool grow_to_closed_form(Variable& each, unsigned round) {
    if (!each.closed || round >= patient_rounds + growing_rounds) return false;
    const Known& closed = each.closed->known;
    AbstractValue& held = each.held->fact;
    AbstractValue target = each.seen;
    if (target.range.low < held.range.low) target.range.low = closed.range.low;
    if (target.range.high > held.range.high) target.range.high = closed.range.high;
    if (!(largest(target.range) < ir::largest_finite(each.type) / 4)) return false;
    if (target.gap > held.gap && closed.gap < infinity) target.gap = closed.gap;
    const Real factor = round < patient_rounds ? 0.25L : std::pow(8.0L, round - patient_rounds);
    const Real relative = target.relative > held.relative ? closed.relative * (1 + factor) : held.relative;
    held = extrapolate(each.type, held, target, factor);
    held.relative = relative;
    return true;
  }

  // Gives true if nothing had to grow.
  bool grow(unsigned round) {
    const Real factor =
        round < growing_rounds && (has_work() || has_closed_form()) ? std::pow(8.0L, round) : infinity;
    bool is_stable = true;
    for (Variable& each : variables_) {
      AbstractValue& held = each.held->fact;
      if (covers(held, each.seen)) continue;
      is_stable = false;
      // A counter's own test will limit it.
      if (!grow_to_closed_form(each, round))
        held = extrapolate(each.type, held, each.seen, each.is_counter ? infinity : factor);
    }
    return is_stable;
  }

  // Gives true if that was worth it.
  bool shrink() {
    const auto is_much_less = [](Real now, Real before) { return now < 0.95L * before; };
    bool has_shrunk = false;
    for (Variable& each : variables_) {
      AbstractValue& held = each.held->fact;
      has_shrunk |= is_much_less(width(each.seen.range), width(held.range)) ||
                    is_much_less(each.seen.gap, held.gap) ||
                    is_much_less(each.seen.relative, held.relative) || each.seen.nan < held.nan;
      held = each.seen;
    }
    return has_shrunk;
  }

  void name_values() {
    Terms& terms = analysis_.relations_.terms;
    const std::uint64_t label = terms.next_serial();
    for (Variable& each : variables_) {
      renew(each.type, *each.held);
      if (!each.closed || !each.held->term) continue;
      each.held->term = each.closed->value.term;
      if (each.is_one_number && each.start->term)
        each.held->term =
            terms.make({.kind = Term::Kind::series,
                        .parts = {each.closed->value, each.start->use(), each.next.use(), {each.self}},
                        .label = label,
                        .steps = count_.trips});
    }
    // What a store leaves by itself was judged for one trip only.
    for (Cell& cell : state_.arrival.cells) {
      forget_origin(cell, loop_.header);
      for (auto& [store, left] : cell.stores)
        if (loop_.contains[analysis_.flow_.home[store].value()])
          left = analysis_.judge(store, cell.value.fact, true);
    }
  }

  Analysis& analysis_;
  const ir::Kernel& kernel_;
  const ir::Loop& loop_;
  State start_;
  State state_;
  Count count_;
  std::vector<Variable> variables_;
};

std::pair<Analysis::State, Real> Analysis::invariant(const ir::Loop& loop, const State& start) {
  sealed_.push_back(&loop);
  std::pair<State, Real> found = Invariant(*this, loop, start).find();
  sealed_.pop_back();
  return found;
}

}  // namespace cldrift::bounds
