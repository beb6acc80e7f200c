// Refutes formulas about two work-items, outright or under the fewest of some facts about the host.
#pragma once

#include "symmetry/symbols.h"

namespace cldrift::symmetry {

using Conditions = std::vector<std::string>;  // annotations

class ConditionalProver {
 public:
  ConditionalProver(Symbols& symbols, const ir::Question& question, std::uint64_t work)
      : symbols_(symbols), question_(question), solver_(work) {}

  struct Claim {
    Formula fault;  // it is to be impossible between two work-items that are
    Formula apart;
    Formula paths;  // these have to stay possible, or the conditions would only keep the kernel from running
  };
  bool refutes(const Claim& claim, const Conditions& conditions);
  // Each offer is a set of conditions that may be enough together, the most natural first. Those of earlier
  // proofs are tried before any, and stay in force.
  std::optional<Conditions> conditions_for(const Claim& claim,
                                           const std::function<std::vector<Conditions>()>& offers);

  struct Proof {
    Claim claim;
    Conditions conditions;
  };
  // A later proof may have needed a stronger condition, which then serves the earlier ones too.
  void drop_redundant(const std::vector<Proof*>& proofs);

 private:
  Conditions fewest(const Claim& claim, Conditions conditions);

  Symbols& symbols_;
  const ir::Question& question_;
  IntegerSolver solver_;
  std::vector<Conditions> earlier_;
  Conditions in_force_;
};

}  // namespace cldrift::symmetry
