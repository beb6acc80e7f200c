// What is known so far about each exposed site.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "checker/diagnose/severity.h"

namespace cldrift::checker {

using report::Engine;

// The lanes of a vector and the inlined copies of a helper share one place in the source, and count as one
// site.
using SourceKey = std::pair<std::string_view, unsigned>;
SourceKey source_key(const Model& model, ValueId op);

struct UnknownReason {
  report::Reason reason = report::Reason::budget;
  std::string message;
};

struct Proof {
  Engine engine = Engine::search;
  bool within_tolerance = false;  // and not identical
  bool covers_flips = false;      // it holds even where earlier decisions differ
};

struct Site {
  enum class State : std::uint8_t { open, proved, witnessed };

  State state = State::open;
  Proof proof;                               // of a witnessed site, only its engine
  std::optional<UnknownReason> why_unknown;  // why the last engine to try left it open
};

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

// All that concerns one kind of divergence at one place in the source.
struct Record {
  std::optional<report::Finding> finding;
  ValueId site{};  // where its runs part
  int merit = -1;  // of its witness; a better one replaces it
  unsigned failures = 0;
  bool is_unlisted = false;  // its witness was replayed, but the report had no room for it
  Tally tally;
  std::optional<Reproducer> reproducer;
};

class Verdicts {
 public:
  Verdicts(const Model& model, const Dependence& dependence);

  // A proof of a decision holds if earlier ones agreed; that of a store is about its value, under the same
  // condition.
  void prove(ValueId op, Proof proof);
  void witness(ValueId op, Engine engine);
  void leave_open(ValueId op, UnknownReason why_unknown);
  Record& record(ValueId op, Divergence::Kind kind) { return records[{source_key(model_, op), kind}]; }

  // Whether an engine could still learn something here.
  bool is_open(ValueId op) const;
  bool lacks_witness(ValueId op) const { return !witnessed_places_.contains(source_key(model_, op)); }
  std::vector<ValueId> open_decisions() const;
  std::vector<ValueId> open_stores() const;
  // All that a decision which is not proved can change.
  ValueSet in_doubt() const;

  report::Control control() const;
  report::Results results() const;

  std::map<ValueId, Site> decisions;
  std::map<ValueId, Site> stores;
  std::map<std::pair<SourceKey, Divergence::Kind>, Record> records;
  // Something that withdraws every proof, at the operation where it showed.
  std::vector<std::pair<ValueId, UnknownReason>> blockers;

 private:
  std::map<ValueId, Site>& sites_for(ValueId op) {
    return ir::writes_memory(model_.kernel[op].code) ? stores : decisions;
  }
  std::vector<ValueId> open_among(const std::map<ValueId, Site>& sites) const;

  const Model& model_;
  const Dependence& dependence_;
  std::set<SourceKey> witnessed_places_;
};

}  // namespace cldrift::checker
