// The state of one kernel's check, and the engines that work on it.
#pragma once

#include "bounds/bounds.h"
#include "checker/checker.h"
#include "checker/ledger.h"

namespace cldrift::checker {

// Work is counted in steps and solver resources, never in seconds, so that a report is the same on every run.
struct Budget {
  std::uint64_t search_steps;
  std::uint64_t launch_steps;
  unsigned fewest_samples;  // even when every site has its witness, to learn how often each parts
  std::uint64_t bounds_work;
  unsigned solver_queries;
  double solver_effort;  // of each query
};

// The largest gap in one result: that of a whole launch, and a larger one that only a part of a launch has
// shown.
struct Widest {
  Real witnessed = 0;
  Real seen = 0;
  std::optional<Sample> sample;
  std::array<Platform, 2> platforms;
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
  ValueSet reached;       // the sites that some run got to
  bounds::Bounds bounds;  // the latest
  ir::IndexVector<ir::ObjectId, Widest> widest;
};

// Runs on every kernel: looks for one clean launch, and tries flushing on plain inputs.
void probe(Inquiry& inquiry);
void search(Inquiry& inquiry);
// Searches on from launches that another engine found, whose pinned values stay as they are.
void search_from(Inquiry& inquiry, const Sample& start);
// Tries each alternative that would destroy a compensation, alone.
void search_compensation(Inquiry& inquiry);

enum class Division : std::uint8_t { whole, divided };
void bound(Inquiry& inquiry, Division division);
// Bounds the results behind the decisions that stay unproved, jumps included.
void bound_flips(Inquiry& inquiry);
void solve(Inquiry& inquiry);

std::vector<report::Output> gaps_of_outputs(const Inquiry& inquiry);
// What would probably settle an open site.
std::string remedy(const Inquiry& inquiry, ValueId site);
report::Kernel summarise(const Inquiry& inquiry);

}  // namespace cldrift::checker
