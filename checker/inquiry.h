// The state of one kernel's check, and the engines that work on it.
#pragma once

#include "checker/checker.h"
#include "checker/ledger.h"

namespace cldrift::checker {

// Work is counted in steps and solver resources, never in seconds, so that a report is the same on every run.
struct Budget {
  std::uint64_t search_steps;
  std::uint64_t launch_steps;
  unsigned fewest_samples;  // even when every site has its witness, to learn how often each parts
  unsigned solver_queries;
  double solver_effort;  // of each query
};

struct Inquiry {
  Inquiry(const Model& checked, const ir::Question& question, const Settings& chosen);

  const Model& model;
  const Settings& settings;
  Budget budget;
  Subject subject;
  Dependence dependence;
  Ledger ledger;
  Bench bench;
  Scales scales;
  ValueSet reached;  // the sites that some run got to
};

// Runs on every kernel: looks for one clean launch, and tries flushing on plain inputs.
void probe(Inquiry& inquiry);
void search(Inquiry& inquiry);
// Searches on from launches that another engine found, whose pinned values stay as they are.
void search_from(Inquiry& inquiry, const Sample& start);
void solve(Inquiry& inquiry);

report::Kernel summarise(const Inquiry& inquiry);

}  // namespace cldrift::checker
