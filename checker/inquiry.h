// The state of one kernel's check, and the engines that work on it.
#pragma once

#include "bounds/bounds.h"
#include "checker/check.h"
#include "checker/verdicts.h"
#include "encoder/solver.h"

namespace cldrift::checker {

// Work is counted in steps and solver resources, never in seconds, so that a report is the same on every run.
struct Budget {
  std::uint64_t search_steps;
  std::uint64_t launch_steps;
  unsigned fewest_samples;  // even when every site has its witness, to learn how often each parts
  std::uint64_t bounds_work;
  unsigned solver_queries;
  double solver_effort;  // of each query
  // How many more times the search gets its steps, while a site is open; and while a verdict is.
  unsigned rounds_for_sites = 0;
  unsigned rounds_for_verdicts = 0;
};

// The size of the largest query that is worth asking at a solver effort of one.
inline constexpr double terms_per_effort = 4000;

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
  Verdicts verdicts;
  PairRunner runner;
  Scales scales;
  ValueSet reached;       // the sites that some run got to
  bounds::Bounds bounds;  // the latest
  ir::IndexVector<ir::ObjectId, Widest> widest;
  std::uint64_t spent_on_witnesses = 0;  // a part of the runner's steps
  std::uint64_t witness_bytes = 0;       // of the first finding of each record
  std::vector<std::string> hints;
  bool has_raced = false;  // in some launch
  std::map<ValueId, bounds::Sum> sums;
  std::optional<Engine> race_free;  // what proved it
};

// Runs all that follows, in order.
void decide(Inquiry& inquiry);

// The probes run whatever has been proved, since they test what proofs assume: that plain inputs give no
// subnormal, that some launch is well defined and free of races, and that the local size stays the same.
void search_subnormals(Inquiry& inquiry);
void search_races(Inquiry& inquiry);
void search_group_sizes(Inquiry& inquiry);
void compare_variants(Inquiry& inquiry, const Variation& variation);
void prove_race_free(Inquiry& inquiry);

// Varies the order of work-items and the width of sub-groups; and, apart from those, the arithmetic.
void search_schedules(Inquiry& inquiry);
void search(Inquiry& inquiry);
// A short search, so that no ranges are divided for a site that has an easy witness.
void glance(Inquiry& inquiry);
// Searches on from launches that another engine found, whose pinned values stay as they are.
void search_from(Inquiry& inquiry, const Sample& start);
// Tries each alternative that would destroy a compensation, alone.
void search_compensation(Inquiry& inquiry);
// Tries to make part of a group skip a barrier.
void search_barriers(Inquiry& inquiry);

bounds::Bounds analyse(const Inquiry& inquiry, ValueSet after_flip, std::vector<ValueId> wanted);
enum class Division : std::uint8_t { whole, divided };
bool can_divide(const Inquiry& inquiry);
void bound(Inquiry& inquiry, Division division);
// Bounds the results behind the decisions that stay unproved, jumps included.
void bound_flips(Inquiry& inquiry);
void solve(Inquiry& inquiry);
inline encoder::Solver solver_of(Engine engine) {
  return engine == Engine::z3 ? encoder::Solver::z3 : encoder::Solver::cvc5;
}

std::vector<report::Output> gaps_of_outputs(const Inquiry& inquiry);
// What would probably settle an open site.
std::string undecided_hint(const Inquiry& inquiry, ValueId site);
std::vector<report::Finding> findings_of(const Inquiry& inquiry);
report::Kernel summarise(const Inquiry& inquiry);

}  // namespace cldrift::checker
