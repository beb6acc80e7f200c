// Searches for the two faults that are grave enough to get a budget of their own.
#include <algorithm>

#include "checker/search/pursue.h"
#include "checker/witness/boundary_search.h"

namespace cldrift::checker {

using Kind = Divergence::Kind;

constexpr unsigned rounds_for_loss = 128;

void search_compensation(SearchState& state) {
  Random random{5};
  for (const ChoiceId id : state.problem.model.choices.ids()) {
    const fp_models::Choice& choice = state.problem.model.choices[id];
    for (std::size_t i = 1; i < choice.alternatives.size(); ++i) {
      if (!choice.alternatives[i].loses_compensation) continue;
      const ValueId lost = choice.alternatives[i].blamed.value_or(choice.ops[0]);
      Platform platform = fp_models::ieee(state.problem.model);
      platform[id] = static_cast<std::uint8_t>(i);
      const CompiledPlatform compiled = state.runner.prepare(std::move(platform));
      const std::uint64_t end = state.runner.spent + state.problem.budget.search_steps / 8;
      const std::optional<report::Finding>& finding = state.record(lost, Kind::compensation).finding;
      for (unsigned round = 25; state.runner.spent < end &&
                                (!finding || (finding->severity == Severity::low && round < rounds_for_loss));
           round += 2) {
        const Sample sample = draw_sample(state.subject, random, round);
        if (sample.style == Style::extreme) continue;
        state.runner.run_first(state.runner.ieee(), sample, state.runner.focus_of(sample));
        pursue(state, {sample, {&state.runner.ieee(), &compiled}, Origin::random, Engine::search, lost});
      }
    }
  }
}

// A launch in which the group stays together is steered until its last work-item is on the boundary.
void search_barriers(SearchState& state) {
  PairRunner& runner = state.runner;
  std::vector<ValueId> decisions = state.problem.dependence.decisions;
  std::erase_if(decisions, [&](ValueId decision) {
    return !runner.machine(0).runs_in_groups() || state.verdicts.is_proved(decision) ||
           !state.problem.dependence.guards_barrier(decision);
  });
  std::vector<CompiledPlatform> pair;
  for (Platform& platform :
       decisions.empty() ? std::vector<Platform>{} : typical_platforms(state.problem.model))
    if (is_sane(state.problem.model, platform)) pair.push_back(runner.prepare(std::move(platform)));
  Random random{9};
  const std::uint64_t end = runner.spent + 2 * state.problem.budget.search_steps;
  for (unsigned round = 25; runner.spent < end && !decisions.empty() && !pair.empty(); round += 2) {
    const ValueId decision = random.pick(decisions);
    const Record& record = state.record(decision, Kind::decision);
    const auto is_shown = [&] { return record.finding && record.finding->severity == Severity::high; };
    const Sample start = draw_sample(state.subject, random, round).trimmed();
    const CompiledPlatform& other = random.pick(pair);
    if (!is_shown() && start.style != Style::extreme &&
        runner.run_first(runner.ieee(), start, runner.focus_of(start)).ending == executor::Ending::cleanly)
      steer(state.problem, state.runner, {decision, other, true}, start, random, [&](const Sample& sample) {
        pursue(state, {sample, {&runner.ieee(), &other}, Origin::steered, Engine::search});
        return !is_shown();
      });
    if (is_shown()) std::erase(decisions, decision);
  }
}

}  // namespace cldrift::checker
