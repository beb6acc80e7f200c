#include "checker/search/full_lists.h"

#include <algorithm>
#include <cmath>

#include "checker/diagnose/ranking.h"
#include "checker/search/fitted_launches.h"

namespace cldrift::checker {
namespace {

using executor::Datum;
using ir::Opcode;

// All that these values are held against.
std::vector<ValueId> limits_of(const ir::Kernel& kernel, const ValueSet& values) {
  std::vector<ValueId> limits;
  for (const ValueId id : kernel.placed())
    if (const ir::Op& op = kernel[id]; op.code == Opcode::icmp && values[op.args[0]] != values[op.args[1]])
      limits.push_back(op.args[values[op.args[0]] ? 1 : 0]);
  return limits;
}

// Nothing if a host cannot make room: a limit is fixed, or the entries grow in number with it.
std::vector<Datum> capacities(SearchState& state, const ValueSet& counted) {
  const Problem& problem = state.problem;
  ValueSet ids = following(problem.model, [](const ir::Op& op) { return op.code == Opcode::query; });
  for (const ValueId id : ids.ids()) ids[id] = ids[id] && !counted[id];
  const std::vector<Datum> limits_of_ids =
      state.inputs_read_by(problem.dependence.upstream(limits_of(problem.model.kernel, ids), Through::data));
  std::vector<Datum> all;
  for (const ValueId limit : limits_of(problem.model.kernel, counted)) {
    std::vector<Datum> sizes = state.inputs_read_by(problem.dependence.upstream(limit, Through::data));
    std::erase_if(sizes, [&](const Datum& size) {
      return !is_free_size(state.subject, size) || problem.question.restricts(size.place.object) ||
             std::ranges::count(limits_of_ids, size.place, &Datum::place) != 0;
    });
    if (sizes.empty() || ids[limit]) return {};
    all.insert(all.end(), sizes.begin(), sizes.end());
  }
  return all;
}

}  // namespace

bool needs_full_list(SearchState& state, const Reproducer& witness) {
  const ir::Kernel& kernel = state.problem.model.kernel;
  const ValueSet counted = following(state.problem.model, [](const ir::Op& op) {
    return op.code == Opcode::atomic && op.combine == ir::Combine::add;
  });
  PairRunner& runner = state.runner;
  const std::array pair{runner.prepare(witness.platforms[0]), runner.prepare(witness.platforms[1])};
  const auto differences_in = [&](const Sample& sample) {
    runner.run_first(pair[0], sample, runner.focus_of(sample));
    return runner.run_second(pair[1]).divergences;
  };
  const auto is_in_list = [&](const Gap& gap) { return counted[kernel[gap.store].args[0]]; };
  for (const Divergence& each : differences_in(witness.sample))
    if (!std::ranges::all_of(each.gaps, is_in_list)) return false;
  const std::size_t entries = runner.machine(0).memory().results().size();
  Sample roomy = witness.sample;
  for (const Datum& size : capacities(state, counted))
    roomy.pinned[size.place] = size.scalar.bits(
        std::min(4 * (std::fabs(size.scalar.value(size.bits)) + static_cast<Real>(roomy.shape.items())),
                 size.scalar.highest()));
  if (!roomy.meets_relations()) return false;
  const std::vector<Divergence> left = differences_in(roomy);
  return runner.machine(0).memory().results().size() > entries && !left.empty() &&
         std::ranges::all_of(left, [&](const Divergence& each) {
           return rank_of({state.subject, state.scales, runner, each, witness.origin, true}).rule ==
                  list_order_rule;
         });
}

}  // namespace cldrift::checker
