// The probe of `no-subnormals`.
#include <algorithm>

#include "checker/search/pursue.h"

namespace cldrift::checker {
namespace {

constexpr unsigned plain_samples = 24;
constexpr std::uint64_t probe_steps = 250'000;

}  // namespace

// Proofs assume that no subnormal arises. On plain inputs that has to be true.
void search_subnormals(SearchState& state) {
  if (std::ranges::none_of(state.problem.model.choices, &fp_models::Choice::dormant)) return;
  const CompiledPlatform flushing = state.runner.prepare(flushing_platform(state.problem.model));
  Random random{3};
  const std::uint64_t end = state.runner.spent + probe_steps;
  for (unsigned round = 0; round < plain_samples && state.runner.spent < end; ++round) {
    const Sample sample = draw_sample(state.subject, random, 2 * round);
    if (is_plain(sample.style) &&
        state.runner.run_first(state.runner.ieee(), sample, state.runner.focus_of(sample)).ending ==
            executor::Ending::cleanly)
      pursue(state, {sample, {&state.runner.ieee(), &flushing}, Origin::plain, Engine::search});
  }
}

}  // namespace cldrift::checker
