#include "checker/concrete/check_launch.h"

#include <fmt/core.h>

#include "checker/concrete/interval_executor.h"
#include "checker/engines.h"
#include "checker/prove/assumptions.h"
#include "checker/prove/provers.h"
#include "checker/summary.h"
#include "checker/witness/minimise_choices.h"

namespace cldrift::checker {
namespace {

using executor::Ending;
using executor::Item;

constexpr executor::Limits whole{LaunchRunner::max_steps};
constexpr unsigned random_platforms = 4;

class GivenLaunch {
 public:
  GivenLaunch(SearchState& state, const ir::Launch& launch)
      : state_(state), runner_(state.runner), launch_(launch), inputs_(launch) {}

  void run() {
    const executor::Outcome& outcome = runner_.run_first(runner_.ieee(), inputs_, whole);
    if (outcome.ending != Ending::cleanly) return doubt(outcome);
    state_.scales.learn(runner_.machine(0));
    const Model& model = state_.problem.model;
    std::vector<Platform> platforms = typical_platforms(model);
    Random random{9};
    for (unsigned i = 0; i < random_platforms; ++i) platforms.push_back(random_platform(model, random));
    platforms.push_back(moved_to_side(model, flushing_platform(model), 1));
    std::ranges::copy(other_schedules(model), std::back_inserter(platforms));
    for (const Platform& platform : platforms) try_platform(runner_.prepare(platform));
    prove_by_enclosure();
    Proofs rest;
    for (const std::vector<ValueId>& sites :
         {state_.verdicts.open_decisions(), state_.verdicts.open_stores()})
      for (const ValueId site : sites)
        rest.unknown.push_back(
            {site,
             {report::Reason::imprecise,
              "no platform that was tried makes this differ on the given input, but some other might"}});
    state_.verdicts.record(std::move(rest));
  }

 private:
  void doubt(const executor::Outcome& outcome) {
    const report::Reason reason = outcome.ending == Ending::unsupported   ? report::Reason::unsupported
                                  : outcome.ending == Ending::steps_spent ? report::Reason::budget
                                                                          : report::Reason::vacuous;
    state_.verdicts.add(
        {outcome.ended_at,
         {reason, fmt::format("as written, the given launch ends here in '{}', in work-item {}",
                              name_of(outcome.ending), outcome.ended_in)}});
  }

  Severity severity(const Divergence& divergence, const CompiledPlatform& compiled) {
    return severity_of({state_.subject, state_.scales, runner_, divergence, Origin::plain, compiled.sane});
  }
  static Divergence::Kind kind_of(const Divergence& divergence, const CompiledPlatform& compiled) {
    return compiled.reorders() ? Divergence::Kind::order : divergence.kind;
  }

  void try_platform(const CompiledPlatform& compiled) {
    const Differences differences = runner_.run_second(compiled);
    record_gaps(state_.problem, state_.verdicts, launch_, {&runner_.ieee(), &compiled}, differences);
    std::map<Record*, std::pair<const Divergence*, Severity>> better;
    for (const Divergence& divergence : differences.divergences) {
      Record& record = state_.record(divergence.site, kind_of(divergence, compiled));
      const Severity grave = severity(divergence, compiled);
      if (const int merit = 2 * static_cast<int>(grave) + (divergence.gaps.empty() ? 0 : 1);
          merit > record.merit) {
        record.merit = merit;
        better[&record] = {&divergence, grave};
      }
    }
    for (const auto& [record, best] : better) add_finding(*record, *best.first, compiled, best.second);
    if (!better.empty()) runner_.run_first(runner_.ieee(), inputs_, whole);
  }

  std::optional<Divergence> parts(const CompiledPlatform& compiled, const Divergence& wanted,
                                  const executor::Limits& limits) {
    runner_.run_first(runner_.ieee(), inputs_, limits);
    last_ = runner_.run_second(compiled);
    for (const Divergence& divergence : last_.divergences)
      if (divergence.site == wanted.site && divergence.kind == wanted.kind &&
          divergence.item == wanted.item && divergence.gaps.empty() == wanted.gaps.empty())
        return divergence;
    return std::nullopt;
  }

  void add_finding(Record& record, const Divergence& wanted, const CompiledPlatform& found, Severity grave) {
    const executor::Limits focus{LaunchRunner::max_steps, wanted.item};
    const CompiledPlatform blamed =
        runner_.prepare(nearest_to(runner_.ieee().platform, found.platform, [&](const Platform& platform) {
          return !found.reorders() && parts(runner_.prepare(platform), wanted, focus);
        }));
    for (const CompiledPlatform* compiled : {&blamed, &found}) {
      const std::optional<Divergence> divergence = parts(*compiled, wanted, whole);
      if (!divergence) continue;
      const Replayed witness{launch_, {&runner_.ieee(), compiled}, *divergence};
      record_witness(state_.problem, state_.verdicts, witness, last_, Engine::search);
      record.site = divergence->site;
      record.finding = describe(state_.problem, runner_, state_.scales, witness);
      record.finding->severity = grave;
      record.finding->is_ordinary = compiled->sane;
      return;
    }
  }

  // If no work-item has a decision open, each has one path, and that path covers every platform.
  void prove_by_enclosure() {
    Verdicts& verdicts = state_.verdicts;
    if (verdicts.control() == report::Control::flips ||
        (verdicts.open_decisions().empty() && verdicts.results() != report::Results::undecided))
      return;
    LaunchRunner runner(state_.problem.model, launch_);
    runner.run(runner_.ieee().platform, {.only = 0});
    bounds::Transfer transfer(state_.problem.model);
    const auto stride =
        static_cast<Item>(runner_.machine(0).runs_in_groups() ? launch_.geometry.items_per_group() : 1);
    bool is_exact = true;
    std::uint64_t steps = 0;
    for (Item item = 0; item < launch_.geometry.items(); item += stride) {
      Enclosure enclosure(runner, transfer, item);
      const Path path = enclosure.next_path().value();
      steps += enclosure.steps;
      if (path.end != Path::End::cleanly || !path.is_forced || steps > 4 * state_.problem.budget.search_steps)
        return;
      is_exact = is_exact && path.memory.has_exact_results();
    }
    const Premises premises(state_.problem, Premises::Rules::of_values);
    Proofs proofs;
    for (const std::vector<ValueId>& sites :
         {verdicts.open_decisions(), is_exact ? verdicts.open_stores() : std::vector<ValueId>{}})
      for (const ValueId site : sites) proofs.sites.push_back({site, Engine::bounds, premises.of(site)});
    verdicts.record(std::move(proofs));
  }

  SearchState& state_;
  PairRunner& runner_;
  const ir::Launch& launch_;
  executor::LaunchInputs inputs_;
  Differences last_;
};

}  // namespace

report::Kernel check_launch(const Model& model, const ir::Question& question, const Settings& settings,
                            const ir::Launch& launch) {
  const Problem problem(model, question, settings);
  Verdicts verdicts(problem);
  SearchState state(problem, verdicts, Lanes::one_by_one);
  for (const Step& step : first_steps()) step.take(state);
  // The launch is run whole, which finds any race.
  verdicts.record({.race_freedom = RaceFreedom{}});
  GivenLaunch(state, launch).run();
  verdicts.record(prove_behind_flips(problem, verdicts));
  report::Kernel kernel = summarise(state);
  if (!kernel.assumes.empty()) kernel.assumes.emplace_back("given-input");
  return kernel;
}

}  // namespace cldrift::checker
