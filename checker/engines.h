// The order in which the engines work on a kernel.
#pragma once

#include <variant>

#include "checker/search/state.h"

namespace cldrift::checker {

// A prover changes nothing: it sees what is known so far, and returns its proofs.
using Prover = Proofs (*)(const Problem&, const Verdicts&);
// A search records its witnesses as it replays them, since each tells it where to go on.
using Searcher = void (*)(SearchState&);

struct Step {
  std::string_view engine;
  std::string_view task;
  std::variant<Prover, Searcher> work;

  // Throws Contradiction.
  void take(SearchState& search) const;
};

std::vector<Step> steps_for(const Settings& settings);
// Those that prove something of every launch, at little cost.
std::vector<Step> first_steps();

}  // namespace cldrift::checker
