// What a prover returns.
#pragma once

#include <set>

#include "checker/problem.h"

namespace cldrift::checker {

using report::Engine;
using Assumptions = std::set<ir::Assumption>;

struct UnknownReason {
  report::Reason reason = report::Reason::budget;
  std::string message;
};

// A proof of a decision holds if earlier ones agreed; that of a store is about its value, under the same
// condition.
struct Proof {
  ValueId site{};
  std::optional<Engine> engine;  // none if no choice reaches the value
  Assumptions assumes;
  bool within_tolerance = false;  // and not identical
  bool covers_flips = false;      // it holds even where earlier decisions differ
};

// A range and a gap for every operation.
struct ProvedBounds {
  bounds::Bounds of;
  Assumptions assumes;
  ValueSet covers_flips;  // the other gaps hold only if earlier decisions agreed. It may be empty
};

struct RaceFreedom {
  Engine engine = Engine::bounds;
  Assumptions assumes;
};

struct Proofs {
  std::vector<Proof> sites;
  std::optional<Assumptions> elsewhere;  // under these, two runs part first at an exposed site, if at all
  std::optional<ProvedBounds> bounds;    // they replace the earlier ones
  std::optional<RaceFreedom> race_freedom;
  std::vector<std::pair<ValueId, UnknownReason>> unknown;   // why it has left these open
  std::vector<std::pair<ValueId, UnknownReason>> blockers;  // why no proof at all can stand
};

}  // namespace cldrift::checker
