#include "symmetry/barriers.h"

#include "symmetry/host_facts.h"
#include "symmetry/symbolic_item.h"

namespace cldrift::symmetry {
using ir::LocationId;

// Were there a first such test at which a group parts, two work-items would reach it in the same trip of
// every loop around it.
std::vector<PossibleDivergence> possible_divergences(const fp_models::Model& model,
                                                     const ir::Question& question, std::uint64_t work) {
  const std::map<LocationId, ValueId> forks = forks_before_barriers(model);
  if (forks.empty()) return {};
  const ValueSet none(model.kernel.ops.size());
  Stage stage(model, question, none);
  ConditionalProver prover(stage.symbols, question, work);
  std::vector<PossibleDivergence> found;
  for (const LocationId fork : model.flow.order) {
    if (!forks.contains(fork)) continue;
    const SymbolicItem::Since since{fork, {}, ir::index_of(fork)};
    SymbolicItem first(stage, {0, true}, since, {}, fork);
    SymbolicItem second(stage, {1, true}, since, {}, fork);
    for (const ir::Edge& edge : model.kernel.locations[fork].edges) {
      if (!edge.guard || stage.variation[1][*edge.guard] == Variation::uniform) continue;
      const Formula test = first.holds(*edge.guard, true);
      const ConditionalProver::Claim claim{all_of({test, second.holds(*edge.guard, false)}),
                                           stage.symbols.two_work_items(true),
                                           all_of({first.path(), second.path()})};
      if (prover.refutes(claim, {})) continue;
      const std::optional<Conditions> conditions =
          prover.conditions_for(claim, [&] { return offers_for_uniform(test, model.kernel, stage.symbols); });
      found.push_back({forks.at(fork), conditions.value_or(Conditions())});
    }
  }
  return found;
}

}  // namespace cldrift::symmetry
