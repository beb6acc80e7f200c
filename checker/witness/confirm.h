// From a difference that an engine noticed to a finding: blame, a whole launch, and its replay.
#pragma once

#include "checker/inquiry.h"

namespace cldrift::checker {

// A parting seen at the focus of a sample, between two platforms.
struct Lead {
  const Sample& sample;
  std::array<const Rig*, 2> rigs;
  Origin origin;
  Engine engine;
  std::optional<ValueId> lost;  // the second platform does nothing but destroy the compensation here
};

// Runs the lead's second platform against the first, which has just run, and follows up each parting that
// would improve on what the ledger holds. Afterwards the bench holds the first run again. Gives what it saw.
struct Sighting {
  ValueId site;
  Parting::Kind kind;
  Severity severity;
  bool loses_digits;
};
std::vector<Sighting> pursue(Inquiry& inquiry, const Lead& lead);

// Shrinks the witness of each finding.
void polish(Inquiry& inquiry);

// Runs the launches that showed the largest gaps whole, so that those count as witnessed.
void witness_widest_gaps(Inquiry& inquiry);

// A witness that has just been replayed: its two runs are on the bench.
struct Replayed {
  const ir::Launch& launch;
  std::array<const Rig*, 2> rigs;
  const Parting& parting;
  std::optional<ValueId> lost;
};
report::Finding describe(Inquiry& inquiry, const Replayed& witness);
std::optional<report::Sweep> sweep(Inquiry& inquiry, const Replayed& witness);

}  // namespace cldrift::checker
