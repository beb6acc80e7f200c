// A short search of a kernel that has proofs, so that a wrong one has a chance to show.
#include <algorithm>

#include "checker/search/pursue.h"
#include "checker/witness/boundary_search.h"

namespace cldrift::checker {
namespace {

constexpr std::uint64_t max_reordered_items = 256;
// The rounds of `draw_sample` differ in style and size, and this visits them all.
constexpr unsigned round_stride = 5;

}  // namespace

void test_proofs(SearchState& state) {
  const Problem& problem = state.problem;
  const Verdicts& verdicts = state.verdicts;
  PairRunner& runner = state.runner;
  std::vector<ValueId> proved = problem.dependence.decisions;
  std::erase_if(proved, [&](ValueId decision) { return !verdicts.is_proved(decision); });
  // A kernel that is searched to the end has had its chance already.
  if (verdicts.results() >= report::Results::differ && proved.empty()) return;
  Random random{12};
  std::vector<Platform> platforms = typical_platforms(problem.model);
  if (!platforms.empty()) platforms.push_back(random_platform(problem.model, random));
  std::ranges::copy(other_schedules(problem.model), std::back_inserter(platforms));
  std::vector<CompiledPlatform> others;
  others.reserve(platforms.size());
  for (Platform& platform : platforms) others.push_back(runner.prepare(std::move(platform)));
  const bool was_left = std::exchange(state.leaves_open_sites, problem.settings.engines == Engines::smt);
  const std::uint64_t end = runner.spent + problem.budget.search_steps / 8;
  for (unsigned round = 0; round < problem.budget.fewest_samples && runner.spent < end && !others.empty();
       ++round) {
    Sample sample = draw_sample(state.subject, random, round_stride * round);
    // Plain and random inputs take turns, and each platform gets both.
    const CompiledPlatform& other = others[round / 2 % others.size()];
    sample.whole = other.reorders() && sample.shape.items() <= max_reordered_items;
    if (runner.run_first(runner.ieee(), sample, runner.focus_of(sample)).ending != executor::Ending::cleanly)
      continue;
    pursue(state, {sample,
                   {&runner.ieee(), &other},
                   is_plain(sample.style) ? Origin::plain : Origin::random,
                   Engine::search});
    if (proved.empty() || other.reorders() || !random.one_in(3)) continue;
    steer(problem, runner, {random.pick(proved), other}, sample, random, [&](const Sample& steered) {
      pursue(state, {steered, {&runner.ieee(), &other}, Origin::steered, Engine::search});
      return runner.spent < end;
    });
  }
  state.leaves_open_sites = was_left;
}

}  // namespace cldrift::checker
