#include "fp_models/sameness.h"

#include <algorithm>
#include <bit>
#include <set>
#include <span>

namespace cldrift::fp_models {
namespace {

using ir::LocationId;
using ir::Opcode;

// Beyond these, two values count as the same, and a number as an unknown of its own.
constexpr std::size_t max_pairs = 2048;
constexpr unsigned max_depth = 24;
constexpr std::size_t max_terms = 64;
constexpr unsigned max_counters = 4;

// One of the two values that are compared, or a part of it.
struct Term {
  ValueId id{};
  unsigned side = 0;

  Term with(ValueId other) const { return {other, side}; }
};

// In which trips the two sides are taken. In a loop that is not named here, nor lies in one with a lag, that
// is the same trip.
struct Trips {
  std::map<LocationId, std::optional<unsigned>> lags;  // by header: the side that is later, if that is known
  std::array<std::map<ValueId, ValueId>, 2> starts;    // of the phis of the loops in their first trip

  auto operator<=>(const Trips&) const = default;
};

struct Unknown {
  std::optional<ValueId> value;  // otherwise a number of trips, from 0 up
  std::size_t instance = 0;

  auto operator<=>(const Unknown&) const = default;
};
using Sum = ir::Polynomial<Unknown>;

class Sameness {
 public:
  Sameness(const Model& model, const Origins& origins)
      : kernel_(model.kernel), flow_(model.flow), origins_(origins) {}

  // A pair is taken to be apart while it is looked into. So what was found apart may be wrong for as long as
  // a round finds more that is the same.
  bool decide(ValueId a, ValueId b) {
    for (std::size_t same = 0;; same = known_.size()) {
      if (may_be_same({a, 0}, {b, 1})) return true;
      std::erase_if(known_, [](const auto& entry) { return !entry.second; });
      if (known_.size() == same) return false;
    }
  }

 private:
  bool may_be_same(Term a, Term b) {
    if (a.side > b.side) std::swap(a, b);
    if (!in_operands_ && (is_zero(a.id) || is_zero(b.id))) return false;
    const auto bears_on_it = [&](const auto& lag) { return varies(a.id, *flow_.loop_headed_by(lag.first)); };
    if ((a.id == b.id && std::ranges::none_of(trips_.lags, bears_on_it)) || known_.size() > max_pairs)
      return true;
    const auto [entry, fresh] = known_.try_emplace({a.id, b.id, in_operands_, trips_}, false);
    if (!fresh) return entry->second;
    return entry->second = are_alike(a, b) || may_become(a, b) || may_become(b, a);
  }

  bool may_be_same_in(Trips trips, Term a, Term b) {
    std::swap(trips, trips_);
    const bool same = may_be_same(a, b);
    trips_ = std::move(trips);
    return same;
  }

  bool is_zero(ValueId id) const {
    return kernel_[id].code == Opcode::constant && ir::is_zero(kernel_[id].type, kernel_[id].bits);
  }

  bool are_alike(Term a, Term b) {
    const ir::Op& left = kernel_[a.id];
    const ir::Op& right = kernel_[b.id];
    if (left.code != right.code || left.type != right.type || left.name != right.name ||
        left.lane != right.lane || left.mask != right.mask || left.args.size() != right.args.size())
      return false;
    if (left.code == Opcode::constant) return left.bits == right.bits;
    if (left.code == Opcode::phi) return may_come_round_alike(a, b);
    if (left.code == Opcode::select) return false;  // its arms tell
    if (left.code == Opcode::load) return may_coincide(a.with(left.args[0]), b.with(right.args[0]));
    const auto same = [&](ValueId x, ValueId y) {
      return ir::is_float(kernel_[x].type) ? may_be_same(a.with(x), b.with(y))
                                           : may_coincide(a.with(x), b.with(y));
    };
    const bool commutes = left.args.size() == 2 && left.code != Opcode::fsub && left.code != Opcode::fdiv &&
                          kernel_[left.args[0]].type == kernel_[left.args[1]].type;
    const bool was_in_operands = std::exchange(in_operands_, true);
    const bool alike = std::ranges::equal(left.args, right.args, same) ||
                       (commutes && same(left.args[0], right.args[1]) && same(left.args[1], right.args[0]));
    in_operands_ = was_in_operands;
    return alike;
  }

  // Two variables of one loop go back a trip together. The starts of phis tell the rest.
  bool may_come_round_alike(Term a, Term b) {
    const ir::Loop* loop = loop_of(a.id);
    if (loop == nullptr || loop != loop_of(b.id) || is_at_start(a) || is_at_start(b)) return false;
    Trips before = trips_;
    for (unsigned side = 0; side < 2; ++side) leave_trip(before, *loop, side);
    return std::ranges::any_of(edges_to(a.id, Way::round), [&](const ir::Edge* edge) {
      return may_be_same_in(before, a.with(given(a.id, *edge)), b.with(given(b.id, *edge)));
    });
  }

  // Whether something that may take the place of `term` may be `other`.
  bool may_become(Term term, Term other) {
    const ir::Op& op = kernel_[term.id];
    if (op.code == Opcode::phi) return may_merge(term, other);
    if (op.code == Opcode::load)
      return std::ranges::any_of(ir::writes_seen_by(kernel_, flow_, term.id),
                                 [&](ValueId write) { return may_forward(write, term, other); });
    const OperandSet relayed = origins_.relayed_by(term.id);
    for (std::size_t i = 0; i < op.args.size(); ++i) {
      if (!has_operand(relayed, i)) continue;
      const bool is_sum = op.code == Opcode::fadd || op.code == Opcode::fsub;
      const std::optional<Trips> trips = is_sum ? while_zero(term.with(op.args[1 - i])) : trips_;
      if (trips && may_be_same_in(*trips, term.with(op.args[i]), other)) return true;
    }
    return false;
  }

  // A loop's first values meet its counters at their start. Later ones come from an earlier trip.
  bool may_merge(Term phi, Term other) {
    const ir::Loop* loop = loop_of(phi.id);
    if (is_at_start(phi)) return may_be_same(phi.with(trips_.starts.at(phi.side).at(phi.id)), other);
    for (const ir::Edge* edge : edges_to(phi.id, Way::in))
      if (const std::optional<Trips> first =
              loop != nullptr ? entering(trips_, *loop, *edge, phi.side) : trips_;
          first && may_be_same_in(*first, phi.with(given(phi.id, *edge)), other))
        return true;
    if (loop == nullptr || loop == loop_of(other.id)) return false;
    return std::ranges::any_of(edges_to(phi.id, Way::round), [&](const ir::Edge* edge) {
      return may_be_same_in(going_back(*loop, other), phi.with(given(phi.id, *edge)), other);
    });
  }

  // The write is of the same trip as the load, or of an earlier one of a loop around it.
  bool may_forward(ValueId write, Term load, Term other) {
    if (!ir::has_path(kernel_, flow_, {write, load.id, ir::may_be_shared(kernel_, flow_, load.id)}))
      return false;
    const ValueId from = kernel_[load.id].args[0];
    const ValueId to = kernel_[write].args[0];
    const Term stored = load.with(kernel_[write].args[1]);
    if (may_coincide(load.with(from), load.with(to)) && may_be_same(stored, other)) return true;
    return std::ranges::any_of(flow_.loops, [&](const ir::Loop& loop) {
      if (!loop.contains[flow_.home[write].value()]) return false;
      Trips outer = std::exchange(trips_, {.lags = {{loop.header, 0}}});
      const bool meets = may_coincide({from, 0}, {to, 1});
      trips_ = std::move(outer);
      return meets && may_be_same_in(going_back(loop, other), stored, other);
    });
  }

  // Loops and their trips.

  enum class Way : std::uint8_t { in, round };

  const ir::Loop* loop_of(ValueId id) const {
    return kernel_[id].code == Opcode::phi ? flow_.loop_headed_by(flow_.home[id].value()) : nullptr;
  }

  std::vector<const ir::Edge*> edges_to(ValueId phi, Way way) const {
    const LocationId at = flow_.home[phi].value();
    const ir::Loop* loop = loop_of(phi);
    std::vector<const ir::Edge*> edges;
    for (const LocationId from : flow_.predecessors[at])
      for (const ir::Edge& edge : kernel_.locations[from].edges)
        if (edge.target == at && (loop != nullptr && loop->contains[from]) == (way == Way::round))
          edges.push_back(&edge);
    return edges;
  }

  ValueId given(ValueId phi, const ir::Edge& edge) const {
    const std::vector<ValueId>& phis = kernel_.locations[edge.target].phis;
    return edge.values[std::ranges::find(phis, phi) - phis.begin()];
  }

  bool is_at_start(Term phi) const { return trips_.starts.at(phi.side).contains(phi.id); }

  // In how many of the loops around it the two sides are in different trips.
  std::ptrdiff_t lags_around(LocationId at) const {
    return std::ranges::count_if(
        trips_.lags, [&](const auto& lag) { return flow_.loop_headed_by(lag.first)->contains[at]; });
  }

  // Nothing if that side is the later one.
  std::optional<Trips> entering(Trips trips, const ir::Loop& loop, const ir::Edge& edge,
                                unsigned side) const {
    if (trips.lags.contains(loop.header) && trips.lags.at(loop.header) == side) return std::nullopt;
    for (unsigned each = 0; each < 2; ++each)
      if (each == side || lags_around(loop.header) == 0)
        for (const ValueId phi : kernel_.locations[loop.header].phis)
          trips.starts.at(each)[phi] = given(phi, edge);
    return trips;
  }

  void leave_trip(Trips& trips, const ir::Loop& loop, unsigned side) const {
    std::erase_if(trips.starts.at(side),
                  [&](const auto& start) { return loop.contains[flow_.home[start.first].value()]; });
    std::erase_if(trips.lags,
                  [&](const auto& lag) { return lag.first != loop.header && loop.contains[lag.first]; });
  }

  // One side goes back by some trips, and `stays` does not.
  Trips going_back(const ir::Loop& loop, Term stays) {
    Trips trips = trips_;
    if (varies(stays.id, loop)) {
      const bool is_later = trips.lags.contains(loop.header) ? trips.lags.at(loop.header) == stays.side
                                                             : lags_around(loop.header) == 0;
      trips.lags[loop.header] = is_later ? std::optional(stays.side) : std::nullopt;
    }
    leave_trip(trips, loop, 1 - stays.side);
    return trips;
  }

  // A sum that no trip leaves at zero is zero only in the first. That holds for the loops around it too, if
  // they run it for as many trips each time.
  std::optional<Trips> while_zero(Term sum) {
    std::optional<Trips> trips = trips_;
    for (std::optional<ValueId> inner; trips && loop_of(sum.id) != nullptr;) {
      const ir::Loop& loop = *loop_of(sum.id);
      const std::vector<const ir::Edge*> entries = edges_to(sum.id, Way::in);
      const auto may_stay_zero = [&](const ir::Edge* edge) {
        const ValueId next = given(sum.id, *edge);
        if (next != inner) return origins_.may_be(next, any_zero);
        return std::ranges::any_of(kernel_.locations[loop_of(next)->header].edges, [&](const ir::Edge& way) {
          return way.guard && varies_but_for(*way.guard, loop, loop_of(next));
        });
      };
      if (entries.size() != 1 || std::ranges::any_of(edges_to(sum.id, Way::round), may_stay_zero)) break;
      trips = entering(std::move(*trips), loop, *entries[0], sum.side);
      inner = std::exchange(sum.id, given(sum.id, *entries[0]));
    }
    return trips;
  }

  bool varies(ValueId id, const ir::Loop& loop) {
    const auto [entry, fresh] = varies_.try_emplace({id, loop.header});
    if (fresh) entry->second = varies_but_for(id, loop, nullptr);
    return entry->second;
  }

  // Whether it may hang on the trip of `loop`, with the loop `entered` in its first.
  bool varies_but_for(ValueId id, const ir::Loop& loop, const ir::Loop* entered) const {
    std::set<ValueId> seen;
    for (std::vector work{id}; !work.empty();) {
      const ValueId each = work.back();
      work.pop_back();
      if (!flow_.home[each] || !seen.insert(each).second) continue;
      const ir::Op& op = kernel_[each];
      if (entered != nullptr && loop_of(each) == entered) {
        for (const ir::Edge* edge : edges_to(each, Way::in)) work.push_back(given(each, *edge));
        continue;
      }
      const bool is_inside = loop.contains[*flow_.home[each]];
      if (is_inside && op.code == Opcode::phi) return true;
      if (ir::reads_memory(op.code) ? !ir::writes_seen_by(kernel_, flow_, each).empty()
                                    : is_inside && !ir::is_pure(op.code) && op.code != Opcode::query)
        return true;
      std::ranges::copy(flow_.sources[each], std::back_inserter(work));
    }
    return false;
  }

  // Integers and addresses.

  bool may_coincide(Term a, Term b) {
    const std::vector<ir::ObjectId>& objects = flow_.targets[a.id];
    if (kernel_[a.id].type == Type::ptr &&
        std::ranges::find_first_of(objects, flow_.targets[b.id]) == objects.end())
      return false;
    const Trips trips = trips_;
    try {
      sums_.clear();
      numbers_ = {a, b};
      return may_vanish(sum_of(a, max_depth) - sum_of(b, max_depth), max_counters);
    } catch (const ir::CoefficientOverflow&) {
      trips_ = trips;
      stepping_ = nullptr;
      return true;
    }
  }

  // Two numbers are apart if they differ by a constant, by a size, or by what hangs on inputs.
  bool may_vanish(const Sum& distance, unsigned counters) {
    const auto wraps = [](const auto& term) { return static_cast<std::uint32_t>(term.second) == 0; };
    if (std::ranges::all_of(distance.terms(), wraps)) return true;
    // As with `2 * i` and `2 * j + 1`, no multiple of the unknowns may reach the lowest bit of the constant.
    const int lowest = std::countr_zero(static_cast<std::uint32_t>(distance.coefficient({})));
    const auto is_above = [&](const auto& term) {
      return term.first.empty() || std::countr_zero(static_cast<std::uint32_t>(term.second)) > lowest;
    };
    if (lowest < 32 && std::ranges::all_of(distance.terms(), is_above)) return false;
    for (const Unknown& each : distance.unknowns()) {
      const bool is_own_counter =
          counters > 0 && each.instance != 0 && each.value && loop_of(*each.value) != nullptr;
      const std::optional<Ends> ends =
          is_own_counter ? ends_of({*each.value, each.instance == 1 ? 0U : 1U}, max_depth) : std::nullopt;
      if (!ends) continue;
      // An optimiser knows a counter only as some trips from one of its ends.
      const Sum trips = Sum::of({std::nullopt, flow_.loops.size() + counters});
      const auto vanishes_at = [&](const Sum& value) {
        const auto put = [&](const Unknown& other) { return other == each ? value : Sum::of(other); };
        return may_vanish(distance.with<Sum>(put), counters - 1);
      };
      const bool from_first = vanishes_at(ends->first + ends->step * trips);
      const bool from_last = vanishes_at(ends->last + trips * ends->inward);
      return (ends->last - ends->first).constant() ? from_first && from_last : from_first || from_last;
    }
    return !stays_for_all_trips(distance);
  }

  // Whether it is a polynomial in inputs, with a term that no numbers of trips cancel.
  bool stays_for_all_trips(const Sum& distance) const {
    std::map<Sum::Monomial, Sum> factors;
    for (const auto& [monomial, factor] : distance.terms()) {
      const auto inputs =
          std::ranges::find_if(monomial, [](const Unknown& each) { return each.value.has_value(); });
      Sum& sum = factors[{inputs, monomial.end()}];
      sum = sum + Sum::term({monomial.begin(), inputs}, factor);
    }
    const auto is_unforeseen = [&](const Unknown& each) {
      if (!each.value) return true;
      const ir::Op& op = kernel_[*each.value];
      if (op.code == Opcode::query && ir::is_size(static_cast<ir::Query>(op.mask)))
        return factors.size() == 1;
      return is_input(*each.value) && !origins_.may_be(*each.value, any_literal);
    };
    const auto keeps_sign = [](const auto& entry) {
      const std::int64_t least = entry.second.coefficient({});
      return least != 0 && std::ranges::all_of(entry.second.terms(), [&](const auto& term) {
               return (term.second < 0) == (least < 0);
             });
    };
    return std::ranges::all_of(distance.unknowns(), is_unforeseen) &&
           std::ranges::any_of(factors, keeps_sign);
  }

  struct Ends {
    Sum first;
    Sum step;
    Sum last;  // no trip lies beyond it
    std::int64_t inward = 0;
  };

  // Of a counter that its loop's first test limits, if that side's number is made behind the test.
  std::optional<Ends> ends_of(Term phi, unsigned depth) {
    const ir::Loop& loop = *loop_of(phi.id);
    const auto is_outside = [&](Term number) {
      const LocationId made = flow_.home[number.id].value_or(loop.header);
      return number.side == phi.side && (made == loop.header || !loop.contains[made]);
    };
    const std::vector<ir::Edge>& ways = kernel_.locations[loop.header].edges;
    const std::optional<Sum> first = start_of(phi, depth);
    if (std::ranges::any_of(numbers_, is_outside) || !first || ways.size() != 2 ||
        !loop.contains[ways[0].target] || loop.contains[ways[1].target])
      return std::nullopt;
    const ir::Op& test = kernel_[ways[0].guard.value()];
    const bool is_below = (test.mask & ir::less) != 0;
    const std::optional<Sum> step = step_of(phi, depth);
    if (!step || test.code != Opcode::icmp || is_below == ((test.mask & ir::greater) != 0))
      return std::nullopt;
    const Sum ahead =
        in_any_trip(loop, phi.with(test.args[1]), depth) - in_any_trip(loop, phi.with(test.args[0]), depth);
    const Sum slack = ahead * (is_below ? 1 : -1) - ((test.mask & ir::equal) != 0 ? 0 : 1);
    const std::int64_t inward = slack.coefficient(unknown(phi).unknowns());
    const Sum last = unknown(phi) - slack * inward;
    if (std::abs(inward) != 1 || changes_in(last, loop)) return std::nullopt;
    return Ends{*first, *step, last, inward};
  }

  bool is_input(ValueId id) const {
    return kernel_[id].code == Opcode::query ||
           (kernel_[id].code == Opcode::load && ir::writes_seen_by(kernel_, flow_, id).empty());
  }

  // Each side has its own, where their trips differ.
  Sum unknown(Term term) const {
    const bool is_own = flow_.home[term.id] && lags_around(*flow_.home[term.id]) != 0;
    return Sum::of({term.id, is_own ? 1 + term.side : 0});
  }

  Sum sum_of(Term term, unsigned depth) {
    if (const auto found = sums_.find({term.id, term.side}); found != sums_.end()) return found->second;
    const Sum sum = depth > 0 ? expanded(term, depth - 1) : unknown(term);
    return sums_[{term.id, term.side}] = sum.terms().size() <= max_terms ? sum : unknown(term);
  }

  bool changes_in(const Sum& sum, const ir::Loop& loop) {
    return std::ranges::any_of(sum.unknowns(), [&](const Unknown& each) {
      return !each.value || (varies(*each.value, loop) && loop.contains[flow_.home[*each.value].value()]);
    });
  }

  // In terms of the variables of the loop. The loops within it have ended.
  Sum in_any_trip(const ir::Loop& loop, Term term, unsigned depth) {
    Trips trips = trips_;
    leave_trip(trips_, loop, term.side);
    auto sums = std::exchange(sums_, {});
    const ir::Loop* outer = std::exchange(stepping_, &loop);
    Sum sum = sum_of(term, depth);
    std::tie(trips_, sums_, stepping_) = std::tuple(std::move(trips), std::move(sums), outer);
    return sum;
  }

  std::optional<Sum> start_of(Term phi, unsigned depth) {
    const std::vector<const ir::Edge*> edges = edges_to(phi.id, Way::in);
    return edges.size() == 1 ? std::optional(sum_of(phi.with(given(phi.id, *edges[0])), depth))
                             : std::nullopt;
  }

  // What every trip adds to a variable.
  std::optional<Sum> step_of(Term phi, unsigned depth) {
    const ir::Loop& loop = *loop_of(phi.id);
    const std::vector<const ir::Edge*> edges = edges_to(phi.id, Way::round);
    if (edges.size() != 1) return std::nullopt;
    Sum step = in_any_trip(loop, phi.with(given(phi.id, *edges[0])), depth) - unknown(phi);
    return changes_in(step, loop) ? std::nullopt : std::optional(std::move(step));
  }

  // After a loop that counts in ones and has no other exit.
  std::optional<Sum> end_of(Term phi, const ir::Loop& loop, unsigned depth) {
    for (const LocationId at : std::span(loop.body).subspan(1))
      for (const ir::Edge& edge : kernel_.locations[at].edges)
        if (!loop.contains[edge.target]) return std::nullopt;
    const std::optional<Sum> start = start_of(phi, depth);
    const std::optional<Sum> step = step_of(phi, depth);
    if (!start || !step) return std::nullopt;
    for (const ValueId each : kernel_.locations[loop.header].phis)
      if (const std::optional<Ends> ends =
              ir::is_float(kernel_[each].type) ? std::nullopt : ends_of(phi.with(each), depth);
          ends && ends->step == -ends->inward)
        return *start + *step * ((ends->last - ends->first) * ends->step + 1);
    return std::nullopt;
  }

  // A counter of the later side is that of the earlier one, and its step for each trip between them.
  Sum counter(Term phi, const ir::Loop& loop, unsigned depth) {
    if (is_at_start(phi)) return sum_of(phi.with(trips_.starts.at(phi.side).at(phi.id)), depth);
    if (stepping_ != nullptr) {
      const bool has_ended = stepping_ != &loop && stepping_->contains[loop.header];
      return (has_ended ? end_of(phi, loop, depth) : std::nullopt).value_or(unknown(phi));
    }
    const auto lag = trips_.lags.find(loop.header);
    const bool is_later =
        lag != trips_.lags.end() && lag->second == phi.side && lags_around(loop.header) == 1;
    const std::optional<Sum> step = is_later ? step_of(phi, depth) : std::nullopt;
    if (!step) return unknown(phi);
    const Sum between = Sum::of({std::nullopt, static_cast<std::size_t>(&loop - flow_.loops.data())});
    return sum_of({phi.id, 1 - phi.side}, depth) + *step * (between + 1);
  }

  Sum expanded(Term term, unsigned depth) {
    const ir::Op& op = kernel_[term.id];
    const auto arg = [&](std::size_t position) { return sum_of(term.with(op.args[position]), depth); };
    if (const ir::Loop* loop = loop_of(term.id)) return counter(term, *loop, depth);
    if (op.code == Opcode::constant) return ir::signed_value(op.type, op.bits);
    if (ir::size_of(op.type) >= 4) {
      if (op.code == Opcode::add || op.code == Opcode::offset) return arg(0) + arg(1);
      if (op.code == Opcode::sub) return arg(0) - arg(1);
      if (op.code == Opcode::mul) return arg(0) * arg(1);
      if (op.code == Opcode::shl && kernel_.constant(op.args[1]).value_or(32) < 32)
        return arg(0) * (std::int64_t{1} << kernel_[op.args[1]].bits);
      if (ir::resizes(op.code)) return arg(0);
    }
    if (!ir::is_integer_arithmetic(op.code) && !is_input(term.id)) return unknown(term);
    // Equal operations on equal operands are one unknown.
    std::vector<Sum> args;
    args.reserve(op.args.size());
    for (std::size_t i = 0; i < op.args.size(); ++i) args.push_back(arg(i));
    const Unknown fresh{term.id, unknowns_.size() + 3};
    return Sum::of(unknowns_.try_emplace({op.code, op.type, op.mask, std::move(args)}, fresh).first->second);
  }

  const ir::Kernel& kernel_;
  const ir::Flow& flow_;
  const Origins& origins_;
  bool in_operands_ = false;
  Trips trips_;
  std::array<Term, 2> numbers_;  // whose distance is being found
  const ir::Loop* stepping_ = nullptr;
  std::map<std::tuple<ValueId, ValueId, bool, Trips>, bool> known_;
  std::map<std::pair<ValueId, LocationId>, bool> varies_;
  std::map<std::pair<ValueId, unsigned>, Sum> sums_;
  std::map<std::tuple<Opcode, Type, std::uint8_t, std::vector<Sum>>, Unknown> unknowns_;
};

}  // namespace

bool may_be_same(const Model& model, const Origins& origins, ValueId a, ValueId b) {
  return Sameness(model, origins).decide(a, b);
}

}  // namespace cldrift::fp_models
