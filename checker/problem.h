// All that is given about one kernel's check. No engine changes it.
#pragma once

#include "bounds/bounds.h"
#include "checker/dependence.h"
#include "checker/settings.h"

namespace cldrift::checker {

using ir::Bits;
using ir::Real;

// Work is counted in steps and solver resources, never in seconds, so that a report is the same on every run.
struct Budget {
  std::uint64_t search_steps;
  std::uint64_t launch_steps;
  unsigned fewest_samples;  // even when every site has its witness, to learn how often each parts
  std::uint64_t bounds_work;
  std::uint64_t index_work;  // of the proofs about races and barriers
  unsigned solver_queries;
  double solver_effort;  // of each query
  // How many more times the search gets its steps, while a site is open; and while a verdict is.
  unsigned rounds_for_sites = 0;
  unsigned rounds_for_verdicts = 0;
};

// The lanes of a vector and the inlined copies of a helper share one place in the source, and count as one
// site.
using SourceKey = std::pair<std::string_view, unsigned>;
SourceKey source_key(const Model& model, ValueId op);

struct Problem {
  Problem(const Model& checked, const ir::Question& asked, const Settings& chosen, Variation varied = {});

  const Model& model;
  const ir::Question& question;
  const Settings& settings;
  const Variation variation;
  const Budget budget;
  const Dependence dependence;
  const std::map<ValueId, bounds::Sum> sums;  // the networks in which a group adds
};

}  // namespace cldrift::checker
