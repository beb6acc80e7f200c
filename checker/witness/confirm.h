// From a difference that an engine noticed to a finding: blame, a whole launch, and its replay.
#pragma once

#include "checker/inquiry.h"

namespace cldrift::checker {

// A divergence seen at the focus of a sample, between two platforms.
struct Candidate {
  const Sample& sample;
  std::array<const CompiledPlatform*, 2> pair;
  Origin origin;
  Engine engine;
  std::optional<ValueId> lost;  // the second platform does nothing but destroy the compensation here
};

// Runs the candidate's second platform against the first, which has just run, and follows up each divergence
// that would improve on what the verdicts hold. Afterwards the runner holds the first run again. Gives what
// it saw.
struct Sighting {
  ValueId site;
  Divergence::Kind kind;
  Severity severity;
  bool loses_digits;
};
std::vector<Sighting> pursue(Inquiry& inquiry, const Candidate& candidate);

// Shrinks the witness of each finding.
void polish(Inquiry& inquiry);

// Runs the launches that showed the largest gaps whole, so that those count as witnessed.
void witness_widest_gaps(Inquiry& inquiry);

// A witness that has just been replayed: its two runs are on the runner.
struct Replayed {
  const ir::Launch& launch;
  std::array<const CompiledPlatform*, 2> pair;
  const Divergence& divergence;
  std::optional<ValueId> lost;
};
report::Finding describe(Inquiry& inquiry, const Replayed& witness);
std::optional<report::Sweep> sweep(Inquiry& inquiry, const Replayed& witness);

}  // namespace cldrift::checker
