#include "fp_models/distances.h"

#include <algorithm>
#include <bit>
#include <span>

namespace cldrift::fp_models {
namespace {

using ir::LocationId;
using ir::Opcode;

// Beyond these, a number is an unknown of its own.
constexpr unsigned max_depth = 24;
constexpr std::size_t max_terms = 64;
constexpr unsigned max_counters = 4;

struct Unknown {
  std::optional<ValueId> value;  // otherwise a number of trips, from 0 up
  std::size_t instance = 0;

  auto operator<=>(const Unknown&) const = default;
};
using Sum = ir::Polynomial<Unknown>;

class Distance {
 public:
  Distance(const Model& model, const Origins& origins, Loops& loops, Trips trips, std::array<Term, 2> numbers)
      : kernel_(model.kernel),
        flow_(model.flow),
        origins_(origins),
        loops_(loops),
        trips_(std::move(trips)),
        numbers_(numbers) {}

  bool may_be_zero() {
    return may_vanish(sum_of(numbers_[0], max_depth) - sum_of(numbers_[1], max_depth), max_counters);
  }

 private:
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
          counters > 0 && each.instance != 0 && each.value && loops_.loop_of(*each.value) != nullptr;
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
    const ir::Loop& loop = *loops_.loop_of(phi.id);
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
    const bool is_own = flow_.home[term.id] && loops_.lags_around(trips_, *flow_.home[term.id]) != 0;
    return Sum::of({term.id, is_own ? 1 + term.side : 0});
  }

  Sum sum_of(Term term, unsigned depth) {
    if (const auto found = sums_.find({term.id, term.side}); found != sums_.end()) return found->second;
    const Sum sum = depth > 0 ? expanded(term, depth - 1) : unknown(term);
    return sums_[{term.id, term.side}] = sum.terms().size() <= max_terms ? sum : unknown(term);
  }

  bool changes_in(const Sum& sum, const ir::Loop& loop) {
    return std::ranges::any_of(sum.unknowns(), [&](const Unknown& each) {
      return !each.value ||
             (loops_.varies(*each.value, loop) && loop.contains[flow_.home[*each.value].value()]);
    });
  }

  // In terms of the variables of the loop. The loops within it have ended.
  Sum in_any_trip(const ir::Loop& loop, Term term, unsigned depth) {
    Trips trips = trips_;
    loops_.leave_trip(trips_, loop, term.side);
    auto sums = std::exchange(sums_, {});
    const ir::Loop* outer = std::exchange(stepping_, &loop);
    Sum sum = sum_of(term, depth);
    std::tie(trips_, sums_, stepping_) = std::tuple(std::move(trips), std::move(sums), outer);
    return sum;
  }

  std::optional<Sum> start_of(Term phi, unsigned depth) {
    const std::vector<const ir::Edge*> edges = loops_.edges_to(phi.id, Way::in);
    return edges.size() == 1 ? std::optional(sum_of(phi.with(loops_.given(phi.id, *edges[0])), depth))
                             : std::nullopt;
  }

  // What every trip adds to a variable.
  std::optional<Sum> step_of(Term phi, unsigned depth) {
    const ir::Loop& loop = *loops_.loop_of(phi.id);
    const std::vector<const ir::Edge*> edges = loops_.edges_to(phi.id, Way::round);
    if (edges.size() != 1) return std::nullopt;
    Sum step = in_any_trip(loop, phi.with(loops_.given(phi.id, *edges[0])), depth) - unknown(phi);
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

  // From a positive start, in a type that must not overflow.
  bool is_multiplied_up(Term phi, unsigned depth) {
    const auto multiplies = [&](const ir::Edge* edge) {
      const ir::Op& op = kernel_[loops_.given(phi.id, *edge)];
      return op.code == Opcode::mul && op.must_not_wrap && op.args[0] == phi.id &&
             ir::signed_value(op.type, kernel_.constant(op.args[1]).value_or(0)) > 1;
    };
    return std::ranges::all_of(loops_.edges_to(phi.id, Way::round), multiplies) &&
           start_of(phi, depth).value_or(0).constant() > 0;
  }

  // A counter of the later side is that of the earlier one, and its step for each trip between them.
  Sum counter(Term phi, const ir::Loop& loop, unsigned depth) {
    if (trips_.is_at_start(phi)) return sum_of(phi.with(trips_.starts.at(phi.side).at(phi.id)), depth);
    if (stepping_ != nullptr) {
      const bool has_ended = stepping_ != &loop && stepping_->contains[loop.header];
      return (has_ended ? end_of(phi, loop, depth) : std::nullopt).value_or(unknown(phi));
    }
    const auto lag = trips_.lags.find(loop.header);
    const bool is_later =
        lag != trips_.lags.end() && lag->second == phi.side && loops_.lags_around(trips_, loop.header) == 1;
    if (is_later && is_multiplied_up(phi, depth)) {
      const Sum growth =
          Sum::of({std::nullopt, flow_.loops.size() + max_counters + 1 + ir::index_of(phi.id)});
      return sum_of({phi.id, 1 - phi.side}, depth) + growth + 1;
    }
    const std::optional<Sum> step = is_later ? step_of(phi, depth) : std::nullopt;
    if (!step) return unknown(phi);
    const Sum between = Sum::of({std::nullopt, static_cast<std::size_t>(&loop - flow_.loops.data())});
    return sum_of({phi.id, 1 - phi.side}, depth) + *step * (between + 1);
  }

  Sum expanded(Term term, unsigned depth) {
    const ir::Op& op = kernel_[term.id];
    const auto arg = [&](std::size_t position) { return sum_of(term.with(op.args[position]), depth); };
    if (const ir::Loop* loop = loops_.loop_of(term.id)) return counter(term, *loop, depth);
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
  Loops& loops_;
  Trips trips_;
  std::array<Term, 2> numbers_;
  const ir::Loop* stepping_ = nullptr;  // of which one trip is being summed up
  std::map<std::pair<ValueId, unsigned>, Sum> sums_;
  std::map<std::tuple<Opcode, Type, std::uint8_t, std::vector<Sum>>, Unknown> unknowns_;
};

}  // namespace

bool may_coincide(const Model& model, const Origins& origins, Loops& loops, Trips trips,
                  std::array<Term, 2> numbers) {
  const std::vector<ir::ObjectId>& objects = model.flow.targets[numbers[0].id];
  if (model.kernel[numbers[0].id].type == Type::ptr &&
      std::ranges::find_first_of(objects, model.flow.targets[numbers[1].id]) == objects.end())
    return false;
  try {
    return Distance(model, origins, loops, std::move(trips), numbers).may_be_zero();
  } catch (const ir::CoefficientOverflow&) {
    return true;
  }
}

}  // namespace cldrift::fp_models
