#include "checker/engines.h"

#include <chrono>

#include <fmt/format.h>

#include "checker/prove/image_formats.h"
#include "checker/prove/provers.h"
#include "checker/search/domain_search.h"
#include "checker/search/far_boundaries.h"
#include "checker/search/overflow_search.h"
#include "checker/search/searches.h"

namespace cldrift::checker {
namespace {

constexpr std::string_view solvers = "solvers";

std::string engine_name(std::string_view engine, const Settings& settings) {
  if (engine != solvers) return std::string(engine);
  std::vector<std::string_view> names;
  names.reserve(settings.solvers.size());
  for (const Engine solver : settings.solvers) names.push_back(name_of(solver));
  return fmt::format("{}", fmt::join(names, "+"));
}

}  // namespace

std::vector<Step> first_steps() {
  return {{"taint", "what no choice reaches", prove_by_taint},
          {"taint", "formats of images", doubt_image_formats},
          {"bounds", "whole ranges", prove_by_bounds}};
}

// The last searches run whatever has been proved, since they test the proofs and what those assume.
std::vector<Step> steps_for(const Settings& settings) {
  constexpr Engines all = Engines::all;
  constexpr Engines bounds = Engines::bounds;
  constexpr Engines smt = Engines::smt;
  static const std::vector<std::pair<Step, std::set<Engines>>> table{
      {{"indices", "races and barriers", prove_races_absent}, {all, bounds, smt}},
      {{"search", "a glance", glance}, {all}},
      {{"bounds", "divided ranges", prove_by_divided_bounds}, {all, bounds}},
      {{"bounds", "totals", prove_totals}, {all, bounds}},
      {{"bounds", "sub-groups of any width", prove_for_any_width}, {all, bounds}},
      {{"search", "schedules", search_schedules}, {all}},
      {{"search", "arithmetic", search_arithmetic}, {all}},
      {{"search", "compensations", search_compensation}, {all}},
      {{"search", "barriers", search_barriers}, {all}},
      {{"search", "far boundaries", search_far_boundaries}, {all}},
      {{"search", "the edges of domains", search_domain_edges}, {all}},
      {{"search", "overflows", search_overflows}, {all}},
      {{"search", "wider gaps", search_gaps}, {all}},
      {{solvers, "code that no launch reached", reach_by_solvers}, {all}},
      {{solvers, "ranges over the reals", prove_lemmas_by_solvers}, {all}},
      {{solvers, "proofs", prove_by_solvers}, {all, smt}},
      {{solvers, "witnesses", search_by_solvers}, {all, smt}},
      {{"search", "findings at witnessed sites", complete_findings}, {smt}},
      {{"bounds", "ranges divided further", prove_by_further_division}, {all, bounds}},
      {{"bounds", "results behind flips", prove_behind_flips}, {all, bounds, smt}},
      {{"bounds", "totals behind flips", prove_totals_behind_flips}, {all, bounds}},
      {{solvers, "tolerances over the reals", prove_tolerances_by_solvers}, {all}},
      {{"search", "a test of the proofs", test_proofs}, {all, smt}},
      {{"search", "the widest gaps", witness_widest_gaps}, {all, smt}},
      {{"search", "subnormals", search_subnormals}, {all, smt}},
      {{"search", "the effects of jumps", weigh_effects}, {all, smt}},
      {{"search", "plainer witnesses", polish}, {all, smt}},
      {{solvers, "freedom from races", prove_races_absent_by_solvers}, {all, smt}},
      {{"search", "the conditions", presume_conditions}, {all, smt}},
      {{"search", "group sizes", search_group_sizes}, {all, smt}},
      {{"search", "ties", search_ties}, {all, smt}},
      {{"search", "races", search_races}, {all, smt}},
      {{"search", "ground rules", search_ground_rules}, {all, smt}},
      {{"search", "values of the macro", compare_variants}, {all, smt}},
  };
  std::vector<Step> steps = first_steps();
  for (const auto& [step, modes] : table)
    if (modes.contains(settings.engines) && (step.engine != solvers || !settings.solvers.empty()))
      steps.push_back(step);
  return steps;
}

void Step::take(SearchState& search) const {
  using Clock = std::chrono::steady_clock;
  Verdicts& verdicts = search.verdicts;
  const Settings& settings = search.problem.settings;
  const unsigned proved = verdicts.times_proved;
  const unsigned witnessed = verdicts.times_witnessed;
  const std::size_t lemmas = verdicts.proved_bounds().lemmas.size();
  const Clock::time_point start = Clock::now();
  if (const auto* prove = std::get_if<Prover>(&work))
    verdicts.record((*prove)(search.problem, verdicts));
  else
    std::get<Searcher>(work)(search);
  if (!settings.observer || settings.is_trial) return;
  if (const std::size_t now = verdicts.proved_bounds().lemmas.size(); now > lemmas)
    settings.observer({engine_name(engine, settings), "lemmas", static_cast<unsigned>(now - lemmas)});
  settings.observer({engine_name(engine, settings), std::string(task), verdicts.times_proved - proved,
                     verdicts.times_witnessed - witnessed,
                     std::chrono::duration<double>(Clock::now() - start).count()});
}

}  // namespace cldrift::checker
