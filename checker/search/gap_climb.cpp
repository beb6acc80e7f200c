#include "checker/search/gap_climb.h"

#include <algorithm>
#include <cmath>

#include "checker/search/pursue.h"
#include "checker/witness/concretise.h"

namespace cldrift::checker {
namespace {

using executor::Ending;

constexpr unsigned patience = 1000;  // in tries
constexpr std::uint64_t price_of_pin = 8;

}  // namespace

bool sees_launch_size(const ir::Kernel& kernel) {
  return std::ranges::any_of(kernel.ops, [](const ir::Op& op) {
    const auto what = static_cast<ir::Query>(op.mask);
    return op.code == ir::Opcode::query && (what == ir::Query::global_size || what == ir::Query::num_groups);
  });
}

std::optional<Foothold> Climber::run(const GapTrial& trial, const executor::Limits& limits) {
  PairRunner& runner = state_.runner;
  const std::uint64_t before = runner.spent;
  runner.spent += price_of_pin * trial.sample.pinned.size();
  if (runner.run_first(*trial.pair[0], trial.sample, limits).ending != Ending::cleanly) return std::nullopt;
  last_ = runner.run_second(*trial.pair[1]);
  if (runner.machine(1).outcome().ending != Ending::cleanly) return std::nullopt;
  Real score = 0;
  for (const auto& [gauge, gap] : last_.widest)
    if (weights_.contains(gauge)) score += weights_.at(gauge) * gap;
  return Foothold{trial, score, runner.spent - before, runner.machine(0).memory().inputs_read()};
}

std::optional<Foothold> Climber::glimpse(const GapTrial& trial, std::uint64_t steps) {
  executor::Limits limits = state_.runner.focus_of(trial.sample);
  limits.steps = std::max(limits.steps, steps);
  return run(trial, limits);
}

std::optional<Foothold> Climber::witness(GapTrial trial, std::uint64_t steps) {
  if (!sees_launch_size(state_.problem.model.kernel)) trial.sample = trial.sample.trimmed();
  if (trial.sample.shape.items() > max_witness_items) return std::nullopt;
  std::optional<Foothold> found = run(trial, {std::min(steps, state_.runner.whole_launch().steps)});
  if (!found) return found;
  const PlatformPair pair{trial.pair[0].get(), trial.pair[1].get()};
  if (std::ranges::any_of(last_.widest, [&](const auto& entry) {
        return entry.second > state_.verdicts.witnessed_gap(entry.first);
      })) {
    const std::optional<ir::Launch> launch =
        launch_from(state_.subject, trial.sample, state_.runner.machines());
    if (!launch) return std::nullopt;
    record_gaps(state_.problem, state_.verdicts, *launch, pair, last_);
  }
  if (state_.verdicts.results() != report::Results::differ &&
      std::ranges::any_of(last_.divergences, [](const Divergence& each) { return !each.gaps.empty(); }))
    pursue(state_, {trial.sample, pair, Origin::steered, Engine::search});
  return found;
}

Foothold Climber::climb(Foothold from, Mutator::Reach reach, std::uint64_t steps) {
  const std::uint64_t end = state_.runner.spent + steps;
  for (unsigned idle = 0;
       idle < patience && state_.runner.spent + from.cost < end && std::isfinite(from.score); ++idle) {
    GapTrial trial = from.trial;
    const bool is_structural = mutator_.change(trial, from.inputs, reach);
    std::optional<Foothold> next = glimpse(trial, from.cost);
    if (!next || next->score < from.score) continue;
    if (is_structural && (next->score == from.score || !trial.sample.meets_relations() ||
                          !witness(trial, end - std::min(end, state_.runner.spent))))
      continue;
    if (next->score > from.score) idle = 0;
    from = std::move(*next);
  }
  return from;
}

}  // namespace cldrift::checker
