#include "checker/check.h"

#include "checker/engines.h"
#include "checker/summary.h"

namespace cldrift::checker {

// Engines run cheapest first; each sees only the sites that are still open.
report::Kernel check(const Model& model, const ir::Question& question, const Settings& settings,
                     const Variation& variation) {
  const Problem problem(model, question, settings, variation);
  Verdicts verdicts(problem);
  SearchState search(problem, verdicts);
  for (const Step& step : steps_for(settings)) step.take(search);
  return summarise(search);
}

}  // namespace cldrift::checker
