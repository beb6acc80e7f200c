// The best witness so far of each kind of divergence at each place, and the findings that come of them.
#pragma once

#include "checker/diagnose/severity.h"
#include "checker/witness/confirm.h"

namespace cldrift::checker {

// What a finding was made from, so that it can be made again from plainer inputs.
struct Reproducer {
  Sample sample;
  std::array<Platform, 2> platforms;
  Divergence divergence;
  Origin origin;
  std::optional<ValueId> lost;
  bool loses_digits;
};

inline constexpr int max_merit = 1000;

// What is left of a finding on other inputs, and with tables and parameters as a host would have them.
enum class Effect : std::uint8_t {
  stands,
  of_coincidence,
  of_remote_chance,
  small_elsewhere,
  of_rough_table,
  of_unfitted_arms,
  of_singular_parameters,
  of_full_list,
  of_falling_edges  // which the source itself gives to `smoothstep`, so that it is undefined
};

// All that concerns one kind of divergence at one place in the source.
struct Record {
  std::optional<report::Finding> finding;
  ValueId site{};  // where its runs part
  int merit = -1;  // of its witness; a better one replaces it
  unsigned failures = 0;
  unsigned failures_with_gaps = 0;
  bool is_unlisted = false;  // its witness was replayed, but the report had no room for it
  bool is_lifelike = false;
  Tally tally;
  std::string_view rule;  // that ranked its witness
  Effect effect = Effect::stands;
  std::optional<Reproducer> reproducer;
};
using Records = std::map<std::pair<SourceKey, Divergence::Kind>, Record>;

// A witness in the words of the kernel's author. Its two runs have to be on the runner.
report::Finding describe(const Problem& problem, PairRunner& runner, const Scales& scales,
                         const Replayed& witness);
std::optional<report::Sweep> sweep(const Problem& problem, PairRunner& runner, const Replayed& witness);

// With their final severity, one for each cause, and with ids.
std::vector<report::Finding> findings_of(const Problem& problem, const Records& records);

}  // namespace cldrift::checker
