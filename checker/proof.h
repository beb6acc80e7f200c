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
  bool is_complete = false;  // no general advice would add to it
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
  ValueSet covers_flips;     // the other gaps hold only if earlier decisions agreed. It may be empty
  bounds::Bounds if_agreed;  // beside those that cover flips, the gaps if all decisions agreed
  std::map<ValueId, ir::Range> lemmas;  // by the solvers, for later bounds to build on
};

// How far apart two runs may leave the elements that a store writes, once the launch has ended. The values
// that it stores on the way may be further apart, as those of a running total are.
struct FinalGap {
  ValueId store{};
  Real gap = 0;
  Real relative = 0;
  Assumptions assumes;
  bool covers_flips = false;
};

// Something that keeps proofs from standing, such as a race that is not ruled out.
struct Hazard {
  ValueId at{};
  UnknownReason why;
  std::vector<ValueId> spoils;  // these may give or store anything. If there are none, every operation may
  // Annotations that rule it out: facts about the host, which only the user can confirm.
  std::vector<std::string> conditions;
};

// No two accesses race, but for the two that each of these spoils.
struct RaceFreedom {
  Engine engine = Engine::bounds;
  Assumptions assumes;
  std::vector<Hazard> exceptions;
};

struct Proofs {
  std::vector<Proof> sites;
  std::optional<Assumptions> elsewhere;     // under these, two runs part first at an exposed site, if at all
  std::optional<ProvedBounds> bounds;       // they replace the earlier ones
  std::optional<RaceFreedom> race_freedom;  // likewise
  std::vector<std::pair<ValueId, UnknownReason>> unknown;  // why it has left these open
  std::vector<Hazard> hazards;
  std::vector<FinalGap> final_gaps;
};

}  // namespace cldrift::checker
