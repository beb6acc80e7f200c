// Loops: followed trip by trip while they count toward a near limit, and closed by an invariant otherwise.
#include "bounds/analysis.h"

namespace cldrift::bounds {
namespace {

using ir::Opcode;

constexpr Real max_unrolled = 4096;
// A recurrence gives nearly the bound that unrolling does, at the cost of a dozen trips.
constexpr Real max_unrolled_beside_recurrences = 16;

// One that halves or doubles a counter ends soon, and has no useful recurrence.
bool scales_a_counter(const fp_models::Model& model, const ir::Loop& loop) {
  return std::ranges::any_of(model.kernel.locations[loop.header].phis, [&](ValueId phi) {
    return std::ranges::any_of(model.flow.sources[phi], [&](ValueId next) {
      const ir::Op& op = model.kernel[next];
      constexpr std::array codes{Opcode::shl,  Opcode::lshr, Opcode::ashr,
                                 Opcode::udiv, Opcode::sdiv, Opcode::mul};
      return std::ranges::count(codes, op.code) != 0 && std::ranges::count(op.args, phi) != 0;
    });
  });
}

}  // namespace

void Analysis::walk_loop(const ir::Loop& loop) {
  if (relates_) stored_at_entry_[&loop] = stored_;
  const Real limit =
      relates_ && !scales_a_counter(problem_.model, loop) ? max_unrolled_beside_recurrences : max_unrolled;
  std::map<ValueId, Value> final_values;
  std::map<ValueId, Range> counters;
  for (Real count = 1;; ++count) {
    // What a cell came from may be computed anew.
    for (Arrival& arrival : arrivals_[loop.header])
      for (Cell& cell : arrival.cells) forget_origin(cell, loop.header);
    iterate(loop, &final_values);
    if (arrivals_[loop.header].empty()) break;
    const Real to_go = trips_to_go(loop, counters);
    if (to_go <= limit && count < 2 * limit && work < problem_.work / 2) continue;
    could_unroll_more |= to_go <= max_unrolled;
    close_loop(loop, final_values);
    break;
  }
  // Runs that leave a loop after different trips may hold the values of any two.
  const bool apart = is_left_apart(loop);
  for (auto& [id, value] : final_values) {
    if (apart) lose_gap(kernel_[id].type, value);
    values_[id] = std::move(value);
    forwarded_[id] = nullptr;
    is_stepped_[id] = false;
    if (asks_for_gaps_) finite_parts_[id].reset();
  }
}

void Analysis::close_loop(const ir::Loop& loop, std::map<ValueId, Value>& final_values) {
  State start{merged(loop.header, std::exchange(arrivals_[loop.header], {})), stored_};
  std::erase_if(start.arrival.path,
                [&](const auto& entry) { return loop.contains[flow_.home[entry.first].value()]; });
  auto [state, trips] = invariant(loop, start);
  const Cells kept = state.arrival.cells;
  const auto release_others = [&](const Arrival& arrival) {
    for (const Cell& cell : arrival.cells)
      if (find_cell(kept, kernel_, cell.access, *cell.address) == nullptr)
        release(cell, std::ranges::any_of(flow_.predecessors[loop.header],
                                          [&](LocationId from) { return divergent_[from] || flips_[from]; }));
  };
  release_others(start.arrival);
  arrivals_[loop.header] = {std::move(state.arrival)};
  stored_ = std::move(state.stored);
  const Real around = std::exchange(trips_around_, trips_around_ * (trips + 1));
  iterate(loop, &final_values);
  trips_around_ = around;
  for (const Arrival& arrival : std::exchange(arrivals_[loop.header], {})) release_others(arrival);
}

// After the loop, a value is what it was in some trip that could leave.
void Analysis::iterate(const ir::Loop& loop, std::map<ValueId, Value>* final_values) {
  const std::uint64_t before = arrivals_made_;
  walk(loop.body, &loop);
  const bool left = std::ranges::any_of(loop.body, [&](LocationId at) {
    return std::ranges::any_of(kernel_.locations[at].edges, [&](const ir::Edge& edge) {
      return !loop.contains[edge.target] && last_arrival_[edge.target] > before;
    });
  });
  if (!left || final_values == nullptr) return;
  const std::uint64_t label = relations_.terms.next_serial();
  for (const LocationId at : loop.body) {
    for (const std::vector<ValueId>* ids : {&kernel_.locations[at].phis, &kernel_.locations[at].ops}) {
      for (const ValueId id : *ids) {
        const auto is_outside = [&](ValueId user) { return !loop.contains[flow_.home[user].value()]; };
        if (kernel_[id].type == Type::none || values_[id].fact.is_unreached()) continue;
        const auto [held, fresh] = final_values->try_emplace(id, values_[id]);
        if (fresh) continue;
        if (std::ranges::any_of(flow_.users[id], is_outside))
          held->second =
              either(kernel_[id].type, std::array<const Value*, 2>{&held->second, &values_[id]}, label);
        else
          held->second = {join(held->second.fact, values_[id].fact)};
      }
    }
  }
}

// By how far off the limit is that the loop compares a counter with. A counter is known exactly, or its least
// value rises, or its largest is halved. `counters` remembers its last range.
Real Analysis::trips_to_go(const ir::Loop& loop, std::map<ValueId, Range>& counters) const {
  Real fewest = infinity;
  for (const LocationId at : loop.body) {
    if (at != loop.header && std::ranges::all_of(kernel_.locations[at].edges, [&](const ir::Edge& edge) {
          return loop.contains[edge.target];
        }))
      continue;
    for (const ValueId id : kernel_.locations[at].ops) {
      const ir::Op& op = kernel_[id];
      if (op.code != Opcode::icmp) continue;
      const std::array sides{fact_of(op.args[0], {}).range, fact_of(op.args[1], {}).range};
      for (std::size_t side = 0; side < 2; ++side) {
        const ValueId value = op.args[side];
        if (!flow_.home[value] || !loop.contains[*flow_.home[value]] || outline_.is_invariant(value, loop))
          continue;
        const Range range = values_[value].fact.range;
        const auto [held, fresh] = counters.try_emplace(value, range);
        const Range last = std::exchange(held->second, range);
        // Where ids are in play, a counter may be far past its limit from the first trip on.
        const Real ahead = sides.at(1 - side).high - range.low;
        const Real distance = asks_for_gaps_ && ahead >= 0 ? ahead : width(hull(sides[0], sides[1]));
        Real step = fresh ? max_unrolled : range.low - last.low;
        if (is_point(range)) step = std::max(step, 1.0L);
        if (step > 0) fewest = std::min(fewest, std::floor(distance / step));
        if (asks_for_gaps_ && range.high > 0 && range.high <= std::min(last.high / 2, max_unrolled))
          fewest = std::min(fewest, std::log2(range.high) + 1);
      }
    }
  }
  return fewest;
}

}  // namespace cldrift::bounds
