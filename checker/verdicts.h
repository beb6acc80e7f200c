// What is known so far about each exposed site. Every proof and every witness passes through here, so here a
// contradiction shows.
#pragma once

#include "checker/proof.h"

namespace cldrift::checker {

struct Site {
  enum class State : std::uint8_t { open, proved, witnessed };

  State state = State::open;
  Proof proof;                               // of a witnessed site, only its engine
  std::optional<UnknownReason> why_unknown;  // why the last engine to try left it open
};

// Two runs that have been replayed. The functions are called only if a proof says otherwise.
struct Counterexample {
  Engine engine = Engine::search;
  // Both have one schedule, and no other decision differs. Otherwise a difference may have come from
  // elsewhere.
  bool is_direct = false;
  std::function<Assumptions()> broken;
  std::function<std::string()> text;
};

// A relative gap is a share of the larger of the two magnitudes.
enum class Measure : std::uint8_t { absolute, relative };
// One result, and how its gaps are measured.
struct Gauge {
  ir::ObjectId result{};
  Measure measure = Measure::absolute;

  auto operator<=>(const Gauge&) const = default;
};

// What a verdict rests on: what the user has stated, or the conditions of the hazards too.
enum class Given : std::uint8_t { statements, conditions };

class Verdicts {
 public:
  explicit Verdicts(const Problem& problem);

  void record(Proofs proofs);
  // These throw Contradiction, unless the runs break an assumption of the proof that they meet.
  void witness(ValueId op, const Counterexample& runs);
  void witness_race(std::array<ValueId, 2> ops, const Counterexample& runs);
  // The functions of these runs are kept.
  void witness_gap(Gauge gauge, Real gap, Counterexample runs);
  // For runs of which no proof speaks: of two builds, or one of which never ends properly.
  void overrule(ValueId op, Engine engine);
  void overrule_gap(Gauge gauge, Real gap);

  // Whether an engine could still learn something here.
  bool is_open(ValueId op) const;
  bool is_proved(ValueId op) const;
  bool lacks_witness(ValueId op) const { return !witnessed_places_.contains(source_key(model_, op)); }
  std::vector<ValueId> open_decisions() const;
  std::vector<ValueId> open_stores() const;
  // All that a decision which is not proved can change.
  ValueSet in_doubt() const;

  void add(Hazard hazard) { hazards_.push_back(std::move(hazard)); }
  // Those that stand, races included.
  std::vector<Hazard> hazards(Given given) const;
  ValueSet spoiled_by(const Hazard& hazard) const;
  ValueSet spoiled(Given given) const;
  // Whether a hazard that no condition rules out spoils every operation.
  bool is_void() const;
  std::vector<std::string> conditions() const;
  // Whether a verdict that has no witness and no open site would fall with it.
  bool hangs_on(const Hazard& hazard) const;
  bool bears_on_control(const ValueSet& ops) const;
  bool bears_on_results(const ValueSet& ops) const;

  report::Control control(Given given = Given::conditions) const;
  report::Results results(Given given = Given::conditions) const;
  Real witnessed_gap(Gauge gauge) const { return widest_.contains(gauge) ? widest_.at(gauge).gap : 0; }
  // For each result. Throws Contradiction.
  ir::IndexVector<ir::ObjectId, Real> proved_gaps(Given given, Measure measure = Measure::absolute) const;
  // Of all that is proved.
  Assumptions assumptions() const;

  const std::map<ValueId, Site>& decisions() const { return decisions_; }
  const std::map<ValueId, Site>& stores() const { return stores_; }
  // The latest. Empty if there are none.
  const bounds::Bounds& bounds() const { return bounds_.of; }
  const ProvedBounds& proved_bounds() const { return bounds_; }
  const std::optional<RaceFreedom>& race_freedom() const { return race_freedom_; }

  unsigned times_proved = 0;
  unsigned times_witnessed = 0;

 private:
  struct Widest {
    Real gap = 0;
    std::optional<Counterexample> runs;
  };

  bool is_store(ValueId op) const { return ir::writes_memory(model_.kernel[op].code); }
  std::map<ValueId, Site>& sites_for(ValueId op) { return is_store(op) ? stores_ : decisions_; }
  const Site* find(ValueId op) const;
  std::vector<ValueId> open_among(const std::map<ValueId, Site>& sites) const;
  bool speaks_against(ValueId op, const Counterexample& runs) const;
  void refuse_unless_broken(const std::string& claim, const Assumptions& assumes,
                            const Counterexample& runs) const;

  const Model& model_;
  const Dependence& dependence_;
  std::map<ValueId, Site> decisions_;
  std::map<ValueId, Site> stores_;
  std::optional<Assumptions> elsewhere_;
  ProvedBounds bounds_;
  std::multimap<ValueId, FinalGap> final_gaps_;
  std::optional<RaceFreedom> race_freedom_;
  std::vector<Hazard> hazards_;
  std::set<SourceKey> witnessed_places_;
  std::map<Gauge, Widest> widest_;
};

}  // namespace cldrift::checker
