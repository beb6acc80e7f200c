// The probe of `no-subnormals`.
#include <algorithm>

#include "checker/witness/confirm.h"

namespace cldrift::checker {
namespace {

constexpr unsigned plain_samples = 24;
constexpr std::uint64_t probe_steps = 250'000;

}  // namespace

// Proofs assume that no subnormal arises. On plain inputs that has to be true.
void search_subnormals(Inquiry& inquiry) {
  if (std::ranges::none_of(inquiry.model.choices, &fp_models::Choice::dormant)) return;
  const CompiledPlatform flushing = inquiry.runner.prepare(flushing_platform(inquiry.model));
  Random random{3};
  const std::uint64_t end = inquiry.runner.spent + probe_steps;
  for (unsigned round = 0; round < plain_samples && inquiry.runner.spent < end; ++round) {
    const Sample sample = draw_sample(inquiry.subject, random, 2 * round);
    if (is_plain(sample.style) &&
        inquiry.runner.run_first(inquiry.runner.ieee(), sample, inquiry.runner.focus_of(sample)).ending ==
            executor::Ending::cleanly)
      pursue(inquiry, {sample, {&inquiry.runner.ieee(), &flushing}, Origin::plain, Engine::search});
  }
}

}  // namespace cldrift::checker
