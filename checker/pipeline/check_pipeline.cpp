// Closes the loops of a chain: finds what to suppose of each cut so that no more arrives there.
#include "checker/pipeline/check_pipeline.h"

#include <algorithm>

#include "checker/pipeline/chain.h"
#include "report/conditional.h"

namespace cldrift::checker {
namespace {

// A gap that shrinks by a factor near 1 in each round of the loop takes several to be overtaken.
constexpr unsigned rounds_before_any_range = 2;
constexpr unsigned rounds_before_any_gap = 6;
constexpr Real overshoot = 2;

// Says whether more arrives at some cut than was supposed. By induction over the launches, a chain of which
// that is not so covers any number of rounds.
bool widen(const std::vector<PipelineStage>& stages, const Chain& chain, unsigned round, Supposed& supposed) {
  bool grew = false;
  for (std::size_t i = 0; i < stages.size(); ++i) {
    for (const Cut& cut : stages[i].cuts) {
      Carried& held = supposed.cuts.at({i, cut.input});
      Carried found = chain.arriving_at(stages[i], cut);
      if (held.covers(found)) continue;
      grew = true;
      if (found.gap > held.gap)
        found.gap = round < rounds_before_any_gap ? overshoot * found.gap : ir::infinity;
      if (!bounds::covers(held.range, found.range) && round >= rounds_before_any_range)
        found.range = bounds::everything;
      held.include(found);
    }
  }
  return grew;
}

// Gives the report, and whether it has supposed a range.
std::pair<report::Kernel, bool> check_closed(const std::vector<PipelineStage>& stages,
                                             const Settings& settings, Supposed supposed) {
  for (std::size_t i = 0; i < stages.size(); ++i) {
    for (const Cut& cut : stages[i].cuts) {
      const bool loops = std::ranges::count(stages, cut.feeder, &PipelineStage::key) != 0;
      supposed.cuts[{i, cut.input}] = loops ? Carried{} : Carried::anything();
    }
  }
  const auto may_grow = [](const auto& entry) { return !entry.second.covers(Carried::anything()); };
  Settings quiet = settings;
  quiet.observer = {};
  if (quiet.effort == Effort::normal) quiet.effort = Effort::quick;
  unsigned round = 0;
  while (std::ranges::any_of(supposed.cuts, may_grow) &&
         widen(stages, Chain(stages, supposed, quiet, Chain::Work::proofs), round, supposed))
    ++round;
  // The searches may withdraw a proof, so the last pass has to close the loops too.
  for (;;) {
    const Chain chain(stages, supposed, settings, Chain::Work::all);
    if (!widen(stages, chain, rounds_before_any_gap, supposed))
      return {chain.report(), chain.supposes_a_range()};
  }
}

}  // namespace

// A range is made a condition only if the proof needs it.
report::Kernel check_pipeline(const std::vector<PipelineStage>& stages, const Settings& settings) {
  auto [ranged, has_supposed] = check_closed(stages, settings, {});
  const bool control_waits = ranged.control == report::Control::undecided;
  const bool results_wait = ranged.results == report::Results::undecided;
  // Without its range, a search would no longer meet the inputs that break a ground rule.
  const bool is_breached =
      std::ranges::count(ranged.undecided, report::Reason::vacuous, &report::Undecided::reason) != 0;
  if (!has_supposed || is_breached || (!control_waits && !results_wait)) return std::move(ranged);
  report::Kernel plain = check_closed(stages, settings, {.ranges = false}).first;
  const bool is_enough = (!control_waits || control_if_stated(plain) == report::Control::stable) &&
                         (!results_wait || results_if_stated(plain) < report::Results::differ);
  const bool keeps_witnesses =
      (control_waits || plain.control == ranged.control) && (results_wait || plain.results == ranged.results);
  return is_enough && keeps_witnesses ? std::move(plain) : std::move(ranged);
}

}  // namespace cldrift::checker
