// Searches for the two faults that are grave enough to get a budget of their own.
#include <algorithm>

#include "checker/witness/boundary_search.h"
#include "checker/witness/confirm.h"

namespace cldrift::checker {

using Kind = Divergence::Kind;

void search_compensation(Inquiry& inquiry) {
  Random random{5};
  for (const ChoiceId id : inquiry.model.choices.ids()) {
    const fp_models::Choice& choice = inquiry.model.choices[id];
    for (std::size_t i = 1; i < choice.alternatives.size(); ++i) {
      if (!choice.alternatives[i].loses_compensation) continue;
      const ValueId lost = choice.alternatives[i].blamed.value_or(choice.ops[0]);
      Platform platform = fp_models::ieee(inquiry.model);
      platform[id] = static_cast<std::uint8_t>(i);
      const CompiledPlatform compiled = inquiry.runner.prepare(std::move(platform));
      const std::uint64_t end = inquiry.runner.spent + inquiry.budget.search_steps / 8;
      for (unsigned round = 25;
           inquiry.runner.spent < end && !inquiry.verdicts.record(lost, Kind::compensation).finding;
           round += 2) {
        const Sample sample = draw_sample(inquiry.subject, random, round);
        if (sample.style == Style::extreme) continue;
        inquiry.runner.run_first(inquiry.runner.ieee(), sample, inquiry.runner.focus_of(sample));
        pursue(inquiry, {sample, {&inquiry.runner.ieee(), &compiled}, Origin::random, Engine::search, lost});
      }
    }
  }
}

// A launch in which the group stays together is steered until its last work-item is on the boundary.
void search_barriers(Inquiry& inquiry) {
  PairRunner& runner = inquiry.runner;
  std::vector<ValueId> decisions = inquiry.dependence.decisions;
  std::erase_if(decisions, [&](ValueId decision) {
    return !runner.machine(0).runs_in_groups() ||
           inquiry.verdicts.decisions[decision].state == Site::State::proved ||
           !inquiry.dependence.guards_barrier(decision);
  });
  std::vector<CompiledPlatform> pair;
  for (Platform& platform : decisions.empty() ? std::vector<Platform>{} : typical_platforms(inquiry.model))
    if (is_sane(inquiry.model, platform)) pair.push_back(runner.prepare(std::move(platform)));
  Random random{9};
  const std::uint64_t end = runner.spent + 2 * inquiry.budget.search_steps;
  for (unsigned round = 25; runner.spent < end && !decisions.empty() && !pair.empty(); round += 2) {
    const ValueId decision = random.pick(decisions);
    const Record& record = inquiry.verdicts.record(decision, Kind::decision);
    const auto is_shown = [&] { return record.finding && record.finding->severity == Severity::high; };
    const Sample start = draw_sample(inquiry.subject, random, round).trimmed();
    const CompiledPlatform& other = random.pick(pair);
    if (!is_shown() && start.style != Style::extreme &&
        runner.run_first(runner.ieee(), start, runner.focus_of(start)).ending == executor::Ending::cleanly)
      steer(inquiry, {decision, other, true}, start, random, [&](const Sample& sample) {
        pursue(inquiry, {sample, {&runner.ieee(), &other}, Origin::steered, Engine::search});
        return !is_shown();
      });
    if (is_shown()) std::erase(decisions, decision);
  }
}

}  // namespace cldrift::checker
