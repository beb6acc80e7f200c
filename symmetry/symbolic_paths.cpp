// Branches and loops as sums and formulas.
#include <fmt/core.h>

#include "symmetry/symbolic_item.h"

namespace cldrift::symmetry {
namespace {

using ir::LocationId;
using ir::Opcode;

constexpr std::size_t max_ways = 16;

unsigned number_of(const ir::Loop& loop) { return ir::index_of(loop.header); }

}  // namespace

Trip SymbolicItem::trip_of(const ir::Loop& loop) const {
  if (const auto found = supposed_.find(&loop); found != supposed_.end()) return found->second;
  const bool in_step = since_.in_step.contains(&loop);
  const auto last = std::find_if(turned_.rbegin(), turned_.rend(), [&](const ir::Loop* turn) {
    return stage_.paths.dominates(turn->header, loop.header);
  });
  if (last == turned_.rend() && since_.barrier && loop.contains[*since_.barrier]) return Trip::aligned;
  if (last != turned_.rend() && *last == &loop) return in_step ? Trip::next : Trip::any;
  const bool is_entered_since = last != turned_.rend() || !since_.barrier ||
                                stage_.paths.rank[loop.header] > stage_.paths.rank[*since_.barrier];
  if (in_step && is_entered_since) return Trip::first;
  return loop.contains[at_] ? Trip::any : Trip::finished;
}

// It names one time that the location runs. Both work-items mean the same time unless a loop that bears on it
// may be at any trip.
Symbol SymbolicItem::symbol_at(const std::string& name, LocationId home, Variation variation) {
  Symbol symbol{.name = name, .is_shared = variation == Variation::uniform, .is_data = true};
  for (const ir::Loop& loop : flow_.loops) {
    const bool has_turned =
        std::ranges::count(turned_, &loop) != 0 && stage_.paths.dominates(loop.header, home);
    if (!loop.contains[home] && !has_turned) continue;
    const Trip trip = trip_of(loop);
    symbol.name += fmt::format(", {} {} {}", number_of(loop), static_cast<int>(trip), has_turned);
    symbol.is_shared &= trip != Trip::any;
    if (trip >= Trip::unknown_start) symbol.probes.insert(number_of(loop));
  }
  symbol.name +=
      fmt::format(" of {} {} since {}", symbol.is_shared ? 2 : whose_.side, whose_.same_group, since_.label);
  return symbol;
}

Symbol SymbolicItem::symbol_for(ValueId id) {
  Symbol symbol =
      symbol_at(fmt::format("value {}", ir::index_of(id)), flow_.home[id].value_or(ir::Kernel::entry),
                stage_.variation.at(whose_.same_group ? 1 : 0)[id]);
  symbol.is_wide = kernel_[id].type == ir::Type::i64;
  return symbol;
}

// The same work-item at the end of the trip before.
SymbolicItem& SymbolicItem::before_turn(const ir::Loop& loop) {
  std::unique_ptr<SymbolicItem>& other = others_[{&loop, Trip::next}];
  if (!other)
    other = std::make_unique<SymbolicItem>(
        stage_, whose_, since_, std::vector(turned_.begin(), std::ranges::find(turned_, &loop)), loop.header);
  other->depth_ = depth_;
  return *other;
}

SymbolicItem& SymbolicItem::supposing(const ir::Loop& loop, Trip trip) {
  std::unique_ptr<SymbolicItem>& other = others_[{&loop, trip}];
  if (!other) {
    other = std::make_unique<SymbolicItem>(stage_, whose_, since_, turned_, at_);
    // The loops within it have ended by the time that it goes round.
    for (const ir::Loop& each : flow_.loops)
      other->supposed_[&each] =
          &each == &loop ? trip : (loop.contains[each.header] ? Trip::finished : trip_of(each));
  }
  other->depth_ = depth_;
  return *other;
}

Formula SymbolicItem::takes(LocationId from, std::size_t edge) {
  const std::vector<ir::Edge>& edges = kernel_.locations[from].edges;
  std::vector<Formula> tests;
  for (std::size_t i = 0; i <= edge; ++i)
    if (const std::optional<ValueId> guard = edges[i].guard) tests.push_back(holds(*guard, i == edge));
  return all_of(tests);
}

// What it has tested since the location's immediate dominator. Where all ways meet again, that is nothing.
Formula SymbolicItem::entry_to(LocationId at) {
  if (const auto known = entries_.find(at); known != entries_.end()) return known->second;
  const LocationId above = stage_.paths.dominator[at];
  const std::vector<LocationId>& entries = stage_.paths.entries[at];
  const auto controls_above = [&](LocationId each) {
    return std::ranges::count(flow_.controllers[above], each) != 0;
  };
  std::vector<Formula> ways;
  if (entries.size() > max_ways ||
      (entries.size() > 1 && std::ranges::all_of(flow_.controllers[at], controls_above)))
    return entries_[at] = always(true);
  for (const LocationId from : entries)
    for (std::size_t i = 0; i < kernel_.locations[from].edges.size(); ++i)
      if (kernel_.locations[from].edges[i].target == at)
        ways.push_back(all_of({path_between(above, from), takes(from, i)}));
  return entries_[at] = any_of(ways);
}

Formula SymbolicItem::path_between(LocationId above, LocationId below) {
  std::vector<LocationId> chain;
  for (; below != above; below = stage_.paths.dominator[below]) chain.push_back(below);
  std::vector<Formula> tests;
  for (auto at = chain.rbegin(); at != chain.rend(); ++at) tests.push_back(entry_to(*at));
  std::ranges::reverse(tests);
  return all_of(tests);
}

// A work-item in the body of a loop has passed its test on the first trip too. The latest test alone would
// let an unsigned counter that starts above its limit wrap round to below it.
Formula SymbolicItem::first_test(const ir::Loop& loop) {
  const std::vector<ir::Edge>& edges = kernel_.locations[loop.header].edges;
  if (!loop.contains[at_] || at_ == loop.header || trip_of(loop) != Trip::any || edges.size() != 2 ||
      loop.contains[edges[1].target])
    return always(true);
  const ValueId guard = edges[0].guard.value();
  if (kernel_[guard].code != Opcode::icmp || kernel_[guard].is_signed ||
      std::ranges::all_of(kernel_[guard].args, [&](ValueId arg) { return is_size(value(arg)); }))
    return always(true);
  return supposing(loop, Trip::first).holds(guard, true);
}

Formula SymbolicItem::path() {
  Formula own = path_between(ir::Kernel::entry, at_);
  for (const ir::Loop& loop : flow_.loops) own = all_of({own, first_test(loop)});
  if (!since_.barrier || turned_.empty()) return own;
  return all_of({own, before_turn(*turned_[0]).path_between(ir::Kernel::entry, *since_.barrier)});
}

std::vector<std::pair<Formula, ValueId>> SymbolicItem::arms_of(ValueId phi) {
  const LocationId home = flow_.home[phi].value();
  const std::vector<ValueId>& phis = kernel_.locations[home].phis;
  std::vector<std::pair<Formula, ValueId>> arms;
  for (const LocationId from : stage_.paths.entries[home])
    for (std::size_t i = 0; i < kernel_.locations[from].edges.size(); ++i)
      if (const ir::Edge& edge = kernel_.locations[from].edges[i]; edge.target == home)
        arms.emplace_back(all_of({path_between(stage_.paths.dominator[home], from), takes(from, i)}),
                          edge.values[std::ranges::find(phis, phi) - phis.begin()]);
  return arms;
}

std::vector<ValueId> SymbolicItem::incoming(ValueId phi, const ir::Loop& loop, bool from_inside) const {
  const std::vector<ValueId>& phis = kernel_.locations[loop.header].phis;
  std::vector<ValueId> values;
  for (const LocationId from : flow_.predecessors[loop.header])
    for (const ir::Edge& edge : kernel_.locations[from].edges)
      if (edge.target == loop.header && loop.contains[from] == from_inside)
        if (const ValueId own = edge.values[std::ranges::find(phis, phi) - phis.begin()];
            std::ranges::count(values, own) == 0)
          values.push_back(own);
  return values;
}

// A variable to which every trip adds the same is a sum in the number of trips.
Sum SymbolicItem::carried(ValueId phi, const ir::Loop& loop) {
  const Trip trip = trip_of(loop);
  const std::vector<ValueId> starts = incoming(phi, loop, false);
  const std::vector<ValueId> updates = incoming(phi, loop, true);
  const ir::Type type = kernel_[phi].type;
  if (trip == Trip::unknown_start || starts.size() != 1 || ir::is_float(type) || type == ir::Type::i1)
    return symbols_.add(symbol_for(phi));
  Sum start = value(starts[0]);
  if (trip == Trip::first) return start;
  if (trip == Trip::next && updates.size() == 1) return before_turn(loop).value(updates[0]);
  SymbolicItem& probe = supposing(loop, Trip::unknown_start);
  std::set<Sum> steps;
  for (const ValueId update : updates) steps.insert(probe.value(update) - probe.value(phi));
  const bool is_steady = steps.size() == 1 && !symbols_.any_in(*steps.begin(), [&](const Symbol& symbol) {
    return symbol.probes.contains(number_of(loop));
  });
  return is_steady ? start + once_entered(*steps.begin(), loop) * trips_of(loop)
                   : unknown_in_loop(phi, start, updates);
}

// A step counts only if the loop has a trip. Its limit is then positive, and an inner loop with the same
// limit has just that many.
Sum SymbolicItem::once_entered(const Sum& step, const ir::Loop& loop) {
  const std::optional<Limit> limit =
      !step.constant() && trip_of(loop) < Trip::unknown_start ? limit_of(loop) : std::nullopt;
  if (!limit || !limit->is_ordered || symbols_.is_natural(limit->trips)) return step;
  const Sum least = symbols_.least(-limit->trips, 0);
  return step.with<Sum>([&](Atom atom) { return Sum::of(atom) == least ? -limit->trips : Sum::of(atom); });
}

// One that only counts up stays above its start, one that doubles stays positive, and one that is only halved
// stays between its start and zero.
Sum SymbolicItem::unknown_in_loop(ValueId phi, const Sum& start, const std::vector<ValueId>& updates) {
  std::set<Opcode> ways;
  std::set<ValueId> seen{phi};
  for (std::vector<ValueId> work = updates; !work.empty();) {
    const ValueId id = work.back();
    work.pop_back();
    if (!seen.insert(id).second) continue;
    const ir::Op& op = kernel_[id];
    const bool is_by_constant = ir::is_integer_arithmetic(op.code) && op.args.size() == 2 &&
                                ir::signed_value(op.type, kernel_.constant(op.args[1]).value_or(0)) > 0 &&
                                kernel_[op.args[1]].bits <= 16;
    if (op.code == Opcode::phi)
      std::ranges::copy(flow_.sources[id], std::back_inserter(work));
    else if (is_by_constant)
      work.push_back(op.args[0]);
    if (op.code != Opcode::phi) ways.insert(is_by_constant ? op.code : Opcode::unsupported);
  }
  const auto only = [&](const std::set<Opcode>& codes) { return std::ranges::includes(codes, ways); };
  const bool grows = only({Opcode::add}) || only({Opcode::mul}) || only({Opcode::shl});
  const bool shrinks = only({Opcode::udiv, Opcode::sdiv, Opcode::lshr, Opcode::ashr});
  Symbol symbol = symbol_for(phi);

  if ((!grows && !shrinks) || ir::width_of(kernel_[phi].type) < 32) return symbols_.add(std::move(symbol));
  symbol.is_natural = symbols_.is_natural(start);
  symbol.is_data = symbols_.any_in(start, &Symbol::is_data);
  symbol.doubles = ways.contains(Opcode::shl) || ways.contains(Opcode::mul);
  symbol.is_wide = symbols_.any_in(start, &Symbol::is_wide);
  symbol.of_any_bits = symbols_.any_in(start, &Symbol::of_any_bits);
  symbol.hides_wrap = has_large_factor(start);
  symbol.of_widened = symbols_.any_in(start, &Symbol::of_widened);
  symbol.counts = true;
  const bool doubles = symbol.doubles;
  symbol.definition = [=](const Sum& self) {
    if (doubles) return any_of({below(start, 1), below(0, self)});
    return any_of(
        {below(start, 0), grows ? at_most(start, self) : all_of({at_most(0, self), at_most(self, start)})});
  };
  return symbols_.add(std::move(symbol));
}

Sum SymbolicItem::trips_of(const ir::Loop& loop) {
  const Trip trip = trip_of(loop);
  const std::optional<Limit> limit = trip < Trip::unknown_start ? limit_of(loop) : std::nullopt;
  if (limit && trip == Trip::finished && limit->is_only_exit &&
      (limit->is_ordered || symbols_.is_natural(limit->trips)))
    return symbols_.is_natural(limit->trips) ? limit->trips : symbols_.greatest(limit->trips, 0);
  Symbol symbol =
      symbol_at("trips", loop.header, trip == Trip::aligned ? Variation::uniform : Variation::by_data);
  symbol.name += fmt::format(" in {}", number_of(loop));
  symbol.is_natural = symbol.counts = true;
  symbol.is_data = false;
  if (limit && !limit->is_ordered)
    symbol.definition = [most = limit->trips](const Sum& self) {
      return any_of({at_most(self, most), below(most, 0)});
    };
  return symbols_.add(std::move(symbol));
}

// Of a loop whose first test counts up to it in ones.
std::optional<SymbolicItem::Limit> SymbolicItem::limit_of(const ir::Loop& loop) {
  const std::vector<ir::Edge>& edges = kernel_.locations[loop.header].edges;
  const auto stays = [&](const ir::Edge& edge) { return loop.contains[edge.target]; };
  if (edges.size() != 2 || !stays(edges[0]) || stays(edges[1])) return std::nullopt;
  Limit limit{.is_only_exit = std::ranges::all_of(std::span(loop.body).subspan(1), [&](LocationId at) {
                return std::ranges::all_of(kernel_.locations[at].edges, stays);
              })};
  SymbolicItem& probe = supposing(loop, Trip::unknown_count);
  const Formula goes_on = probe.holds(edges[0].guard.value(), true);
  const Formula ends = probe.holds(edges[0].guard.value(), false);
  const Sum count = probe.trips_of(loop);
  // Both outcomes have to be plain, since a formula may say less than its test does.
  limit.is_ordered = goes_on->kind == Connective::Kind::not_negative && ends->kind == goes_on->kind &&
                     goes_on->sum + ends->sum == -1;
  if (limit.is_ordered)
    limit.trips = goes_on->sum + count + 1;
  else if (ends->kind == Connective::Kind::zero && kernel_[*edges[0].guard].code == Opcode::icmp)
    limit.trips = count - ends->sum * ends->sum.coefficient({count.unknowns().at(0)});
  else
    return std::nullopt;
  const bool is_steady = !symbols_.any_in(
      limit.trips, [&](const Symbol& symbol) { return symbol.probes.contains(number_of(loop)); });
  return is_steady ? std::optional(limit) : std::nullopt;
}

}  // namespace cldrift::symmetry
