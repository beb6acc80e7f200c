// Things that differ in a natural number below N are at most N. So each count is a limit that the solver has
// proved for ids or counters that tell the visits apart.
#include "symmetry/counting.h"

#include "fp_models/phases.h"
#include "symmetry/spins.h"

namespace cldrift::symmetry {
namespace {

using ir::Query;
using ir::Real;

constexpr int largest_power = 40;
constexpr int refinements = 10;  // they leave a limit at most a thousandth too high

}  // namespace

Counter::Counter(const fp_models::Model& model, const ir::Question& question, const ValueSet& own,
                 std::uint64_t work, ValueId access)
    : access_(access),
      is_local_(fp_models::is_in_local_memory(model, access)),
      stage_(model, question, own),
      solver_(work),
      items_{SymbolicItem(stage_, {0}, {}, {}, model.flow.home[access].value()),
             SymbolicItem(stage_, {1}, {}, {}, model.flow.home[access].value())} {
  const ValueId address = model.kernel[access].args[0];
  meet_ = all_of({same(items_[0].value(address), items_[1].value(address)), items_[0].path(),
                  items_[1].path(), is_local_ ? agree_on(Query::group_id) : always(true)});
}

bool Counter::refutes(const std::vector<Formula>& parts) {
  try {
    return solver_.refutes({all_of(parts), stage_.symbols.facts()}, stage_.symbols);
  } catch (const ir::CoefficientOverflow&) {
    return false;
  }
}

Sum Counter::id(Query what, unsigned dimension, unsigned side) {
  return stage_.symbols.id(what, dimension, {side});
}

Formula Counter::agree_on(Query what) {
  std::vector<Formula> parts;
  parts.reserve(3);
  for (unsigned d = 0; d < 3; ++d) parts.push_back(same(id(what, d, 0), id(what, d, 1)));
  return all_of(parts);
}

// A number that the sum stays below, at the access.
Real Counter::values_below(const Sum& sum) {
  const Formula path = items_[0].path();
  const auto stays_below = [&](std::int64_t limit) { return refutes({at_most(limit, sum), path}); };
  int power = largest_power;
  if (!stays_below(std::int64_t{1} << power)) return ir::infinity;
  for (int step = 32; step > 0; step /= 2)
    if (power >= step && stays_below(std::int64_t{1} << (power - step))) power -= step;
  std::int64_t limit = std::int64_t{1} << power;
  for (int bit = power - 2; bit >= std::max(0, power - 1 - refinements); --bit)
    if (stays_below(limit - (std::int64_t{1} << bit))) limit -= std::int64_t{1} << bit;
  return static_cast<Real>(limit);
}

// How many values an id takes in three dimensions, among the work-items that meet and of which `given` holds.
Real Counter::values_of(Query what, const Formula& given) {
  Real count = 1;
  for (unsigned d = 0; d < 3; ++d) {
    const Sum own = id(what, d, 0);
    if (own == id(what, d, 1) || refutes({below(own, id(what, d, 1)), given, meet_})) continue;
    const Sum first = what == Query::global_id
                          ? stage_.symbols.quantity(ir::Quantity::along(d, Query::global_offset))
                          : Sum();
    count *= values_below(own - first);
  }
  return count;
}

Real Counter::groups() { return is_local_ ? 1 : values_of(Query::group_id, always(true)); }

Real Counter::work_items() {
  const Real by_global_ids = values_of(Query::global_id, always(true));
  if (!stage_.symbols.sees_groups) return by_global_ids;
  return std::min(by_global_ids, groups() * values_of(Query::local_id, agree_on(Query::group_id)));
}

Real Counter::trips_in(const std::vector<const ir::Loop*>& loops) {
  Real count = 1;
  for (const ir::Loop* loop : loops) count *= values_below(items_[0].trips_of(*loop));
  return count;
}

// A variable that moves by a steady step tells one work-item's trips apart. It may tell work-items apart too.
Real Counter::values_of_counter(const ir::Loop& loop) {
  std::vector<Formula> ways;
  ways.reserve(3);
  for (unsigned d = 0; d < 3; ++d)
    ways.push_back(unlike(id(Query::global_id, d, 0), id(Query::global_id, d, 1)));
  const Formula apart = any_of(ways);
  Real fewest = ir::infinity;
  for (const ValueId phi : stage_.model.kernel.locations[loop.header].phis) {
    const Sum value = items_[0].value(phi);
    const Sum step = quotient(value, items_[0].trips_of(loop));
    if (step != 0 && refutes({any_of({same(step, 0), below(value, 0)}), items_[0].path()}) &&
        refutes({same(value, items_[1].value(phi)), apart, meet_}))
      fewest = std::min(fewest, values_below(value));
  }
  return fewest;
}

Real Counter::visits(const ir::Loop* uncounted) {
  std::vector<const ir::Loop*> loops = loops_around(stage_.model, access_);
  std::erase(loops, uncounted);
  if (loops.empty()) return work_items();
  const Real outer = std::min(values_of_counter(*loops[0]), work_items() * trips_in({loops[0]}));
  return outer * trips_in({loops.begin() + 1, loops.end()});
}

}  // namespace cldrift::symmetry
