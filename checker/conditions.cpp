#include "checker/conditions.h"

#include <algorithm>

#include "checker/engines.h"
#include "checker/prove/provers.h"

namespace cldrift::checker {

std::vector<std::string> conditions_of(const Model& model, const ir::Question& question) {
  // These take the most time, and only prove sites.
  constexpr std::array<Prover, 4> skipped{prove_by_divided_bounds, prove_by_further_division,
                                          prove_by_solvers, prove_behind_flips};
  const Settings settings;
  const Problem problem(model, question, settings);
  Verdicts verdicts(problem);
  for (const Step& step : steps_for(settings))
    if (const auto* prove = std::get_if<Prover>(&step.work);
        prove != nullptr && std::ranges::count(skipped, *prove) == 0)
      verdicts.record((*prove)(problem, verdicts));
  return verdicts.conditions();
}

}  // namespace cldrift::checker
