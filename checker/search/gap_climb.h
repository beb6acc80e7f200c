// Keeps each change of a trial that leaves its gaps at least as wide.
#pragma once

#include "checker/search/gap_trial.h"

namespace cldrift::checker {

// How much the gap of each gauge counts.
using Weights = std::map<Gauge, Real>;

// A trial that has run.
struct Foothold {
  GapTrial trial;
  Real score = 0;
  std::uint64_t cost = 0;  // of its two runs
  std::vector<executor::Datum> inputs;
};

// Whether fewer work-items may change what the others compute.
bool sees_launch_size(const ir::Kernel& kernel);

class Climber {
 public:
  Climber(SearchState& state, Mutator& mutator, Weights weights)
      : state_(state), mutator_(mutator), weights_(std::move(weights)) {}

  // Runs the watched work-items alone, for the usual number of steps or for so many.
  std::optional<Foothold> glimpse(const GapTrial& trial, std::uint64_t steps = 0);
  // Runs the smallest whole launch, for at most so many steps on each platform. Its gaps count as witnessed,
  // and those beyond the tolerance are followed up.
  std::optional<Foothold> witness(GapTrial trial, std::uint64_t steps);
  // It stops sooner if nothing improves for long.
  Foothold climb(Foothold from, Mutator::Reach reach, std::uint64_t steps);

 private:
  std::optional<Foothold> run(const GapTrial& trial, const executor::Limits& limits);

  SearchState& state_;
  Mutator& mutator_;
  Weights weights_;
  Differences last_;
};

}  // namespace cldrift::checker
