// Loops: followed iteration by iteration while they count toward a near limit, and closed by an invariant
// otherwise.
#include "bounds/analysis.h"

namespace cldrift::bounds {
namespace {

using ir::LocationId;

constexpr Real max_unrolled = 4096;
constexpr unsigned growing_rounds = 7;
constexpr unsigned shrinking_rounds = 4;

}  // namespace

void Analysis::walk_loop(const ir::Loop& loop) {
  std::map<ValueId, AbstractValue> final_facts;
  std::map<ValueId, Real> counters;
  unsigned count = 0;
  do {
    iterate(loop, &final_facts);
  } while (arrivals_[loop.header] && ++count < max_unrolled && work < problem_.work / 2 &&
           is_counting(loop, counters));
  if (arrivals_[loop.header]) {
    State start{*std::exchange(arrivals_[loop.header], std::nullopt), stored_};
    std::erase_if(start.arrival.path,
                  [&](const auto& entry) { return loop.contains[flow_.home[entry.first].value()]; });
    State state = invariant(loop, start);
    arrivals_[loop.header] = std::move(state.arrival);
    stored_ = std::move(state.stored);
    iterate(loop, &final_facts);
    arrivals_[loop.header].reset();
  }
  // Runs that leave a loop at different iterations may hold the values of any two.
  const bool apart = std::ranges::any_of(loop.body, [&](LocationId at) {
    return leaves_apart(at) && std::ranges::any_of(kernel_.locations[at].edges, [&](const ir::Edge& edge) {
             return !loop.contains[edge.target];
           });
  });
  for (auto& [id, fact] : final_facts) {
    if (apart) fact.lose_gap(kernel_[id].type);
    facts_[id] = std::move(fact);
  }
}

// After the loop, a value is what it was in some iteration that could leave.
void Analysis::iterate(const ir::Loop& loop, std::map<ValueId, AbstractValue>* final_facts) {
  const std::uint64_t before = arrivals_made_;
  walk(loop.body, &loop);
  const bool left = std::ranges::any_of(loop.body, [&](LocationId at) {
    return std::ranges::any_of(kernel_.locations[at].edges, [&](const ir::Edge& edge) {
      return !loop.contains[edge.target] && last_arrival_[edge.target] > before;
    });
  });
  if (!left || final_facts == nullptr) return;
  for (const LocationId at : loop.body)
    for (const std::vector<ValueId>* ids : {&kernel_.locations[at].phis, &kernel_.locations[at].ops})
      for (const ValueId id : *ids)
        if (kernel_[id].type != Type::none) (*final_facts)[id] = join((*final_facts)[id], facts_[id]);
}

// Whether the loop compares a counter with a limit that is not far off. A counter is known exactly, or its
// least value, which `counters` remembers, rises.
bool Analysis::is_counting(const ir::Loop& loop, std::map<ValueId, Real>& counters) {
  return std::ranges::any_of(loop.body, [&](LocationId at) {
    return std::ranges::any_of(kernel_.locations[at].ops, [&](ValueId id) {
      const ir::Op& op = kernel_[id];
      if (op.code != ir::Opcode::icmp) return false;
      const bool decides =
          at == loop.header || std::ranges::any_of(kernel_.locations[at].edges, [&](const ir::Edge& edge) {
            return !loop.contains[edge.target];
          });
      const Range a = fact_of(op.args[0], {}).range;
      const Range b = fact_of(op.args[1], {}).range;
      const auto counts = [&](ValueId value, Range range) {
        if (!flow_.home[value] || !loop.contains[*flow_.home[value]]) return false;
        const auto [last, fresh] = counters.try_emplace(value, range.low);
        const Real step = fresh ? max_unrolled : range.low - std::exchange(last->second, range.low);
        return width(hull(a, b)) <= max_unrolled * (is_point(range) ? std::max(step, 1.0L) : step);
      };
      return decides && (counts(op.args[0], a) || counts(op.args[1], b));
    });
  });
}

// All that the head of the loop can see at the start, or one iteration after `state`.
Analysis::State Analysis::successor(const ir::Loop& loop, const State& start, const State& state) {
  arrivals_[loop.header] = state.arrival;
  stored_ = state.stored;
  iterate(loop, nullptr);
  State next{start.arrival, stored_};
  if (const std::optional<Arrival> again = std::exchange(arrivals_[loop.header], std::nullopt))
    for (std::size_t i = 0; i < again->values.size(); ++i)
      next.arrival.values[i] = join(next.arrival.values[i], again->values[i]);
  return next;
}

// Bounds that keep growing are pushed ever further ahead, until one iteration stays inside them. A loop that
// forgets old errors gets there at a finite bound. From then on, each successor is an invariant too, and a
// tighter one.
Analysis::State Analysis::invariant(const ir::Loop& loop, const State& start) {
  const std::vector<ValueId>& phis = kernel_.locations[loop.header].phis;
  sealed_.push_back(&loop);
  State state = start;
  for (AbstractValue& fact : state.arrival.values) fact.form = {};
  for (unsigned round = 0;; ++round) {
    State next = successor(loop, start, state);
    const Real factor = round < growing_rounds && work < problem_.work ? std::pow(8.0L, round) : infinity;
    bool stable = true;
    const auto grow = [&](Type type, AbstractValue& held, const AbstractValue& seen) {
      if (covers(held, seen)) return;
      held = extrapolate(type, held, seen, factor);
      stable = false;
    };
    for (std::size_t i = 0; i < phis.size(); ++i)
      grow(kernel_[phis[i]].type, state.arrival.values[i], next.arrival.values[i]);
    for (const auto& [write, fact] : next.stored)
      grow(kernel_.access_type(kernel_[write]), state.stored[write], fact);
    if (!stable) continue;
    state.arrival = std::move(next.arrival);
    break;
  }
  for (unsigned round = 1; round < shrinking_rounds && work < problem_.work; ++round)
    state.arrival = successor(loop, start, state).arrival;
  for (AbstractValue& fact : state.arrival.values) fact.form = {};
  sealed_.pop_back();
  return state;
}

}  // namespace cldrift::bounds
