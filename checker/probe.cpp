// Two fixed probes, which run whatever has been proved. They test the assumptions that proofs rest on.
#include <algorithm>

#include "checker/witness.h"

namespace cldrift::checker {
namespace {

using executor::Ending;

constexpr unsigned launches_tried = 96;
constexpr unsigned plain_samples = 24;
constexpr std::uint64_t probe_steps = 1'000'000;

// A proof assumes no race and no bad access. That says nothing of a kernel that has one in every launch.
void look_for_clean_launch(Inquiry& inquiry) {
  const ir::Question& question = inquiry.subject.question;
  const bool single = question.global_size ? *question.global_size == ir::Extent{1, 1, 1}
                                           : std::ranges::count(question.varies, true) == 0;
  Random random{2};
  std::map<Ending, ValueId> failures;
  const std::uint64_t end = inquiry.bench.spent + 4 * probe_steps;
  for (unsigned round = 0; round < launches_tried && inquiry.bench.spent < end; ++round) {
    const Sample sample = draw_sample(inquiry.subject, random, 12 + round);
    if ((sample.shape.items() == 1 && !single) || sample.shape.items() > probe_steps) continue;
    const executor::Outcome& outcome = inquiry.bench.run_first(inquiry.bench.ieee(), sample, {probe_steps});
    // A launch in which no work-item gets as far as a store is clean for no good reason.
    if (outcome.ending == Ending::cleanly && !inquiry.bench.machine(0).memory().results().empty()) return;
    failures.emplace(outcome.ending, outcome.ended_at);
  }
  const auto doubt = [&](Ending ending, report::Reason reason, const char* message) {
    if (inquiry.ledger.doubts.empty() && failures.contains(ending))
      inquiry.ledger.doubts.push_back({failures[ending], {reason, message}});
  };
  doubt(Ending::race, report::Reason::unsupported,
        "work-items race here in every launch tried, and their order is not modelled; state the sizes and "
        "ranges that avoid it");
  // These may only mean that the search did not find the sizes that a host would pass.
  if (failures.contains(Ending::steps_spent) || failures.contains(Ending::out_of_bounds) ||
      failures.contains(Ending::cleanly))
    return;
  doubt(Ending::barrier_divergence, report::Reason::vacuous,
        "part of a group skips this barrier in every launch tried; state the local size that it needs");
  doubt(Ending::uninitialised, report::Reason::vacuous,
        "this uses an uninitialised or unspecified value in every launch tried; set the value, or state the "
        "sizes that do");
  doubt(Ending::overrun, report::Reason::vacuous,
        "this overruns an array in every launch tried; state the sizes and ranges that avoid it");
}

// Proofs assume that no subnormal arises. On plain inputs that has to be true.
void try_flushing(Inquiry& inquiry) {
  if (std::ranges::none_of(inquiry.model.choices, &fp_models::Choice::dormant)) return;
  const Rig flushing = inquiry.bench.prepare(flushing_platform(inquiry.model));
  Random random{3};
  const std::uint64_t end = inquiry.bench.spent + probe_steps / 4;
  for (unsigned round = 0; round < plain_samples && inquiry.bench.spent < end; ++round) {
    const Sample sample = draw_sample(inquiry.subject, random, 2 * round);
    if (is_plain(sample.style) &&
        inquiry.bench.run_first(inquiry.bench.ieee(), sample, inquiry.bench.focus_of(sample)).ending ==
            Ending::cleanly)
      pursue(inquiry, {sample, {&inquiry.bench.ieee(), &flushing}, Origin::plain, Engine::search});
  }
}

}  // namespace

void probe(Inquiry& inquiry) {
  try_flushing(inquiry);
  if (inquiry.ledger.control() == report::Control::stable ||
      inquiry.ledger.results() < report::Results::differ)
    look_for_clean_launch(inquiry);
}

}  // namespace cldrift::checker
