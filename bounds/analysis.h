// One pass of the abstract interpreter, over one box of inputs.
#pragma once

#include <map>

#include "bounds/bounds.h"
#include "bounds/transfer.h"

namespace cldrift::bounds {

// Parts of the ranges of some inputs, each by the load that stands for it.
using Box = std::map<ValueId, Range>;

// For each value, the first that is sure to equal it: `a[i] * a[i]` loads twice, and is still a square.
ir::IndexVector<ValueId, ValueId> number_values(const fp_models::Model& model);

// Thrown when one pass takes several times the problem's work, as deeply nested loops make it do.
struct Exhausted {};
inline constexpr std::uint64_t least_work_limit = 100'000;

class Analysis {
 public:
  Analysis(const Problem& problem, const ir::IndexVector<ValueId, ValueId>& numbers, const Box& box);

  Bounds bounds;
  std::uint64_t work = 0;

 private:
  // What the guards on the way here add to the facts.
  struct Narrowed {
    Range range;
    bool nan;
  };
  using Path = std::map<ValueId, Narrowed>;
  struct Arrival {
    Path path;
    std::vector<AbstractValue> values;
  };
  // All that each write has stored so far, in any work-item.
  using Stored = std::map<ValueId, AbstractValue>;
  struct State {
    Arrival arrival;
    Stored stored;
  };

  // analysis.cpp: control.
  void find_divergence();
  void walk(const std::vector<ir::LocationId>& locations, const ir::Loop* inside);
  void enter(ir::LocationId at);
  void execute(ValueId id);
  void record(ValueId id, const AbstractValue& fact);
  AbstractValue fact_of(ValueId id, const Path& path);
  Operands operands_of(ValueId id);
  AbstractValue select(ValueId id);
  void jump(ValueId id, AbstractValue& fact);
  bool leaves_apart(ir::LocationId at) const;
  std::uint8_t known_relations(ValueId a, ValueId b) const;
  void arrive(ir::LocationId at, Arrival arrival);
  bool is_after_flip(ValueId id) const { return !problem_.after_flip.empty() && problem_.after_flip[id]; }
  // Of a phi or an access: whether it may hold anything, as where the order of work-items decides that.
  bool is_reordered(ValueId id) const { return problem_.model.envelope(id).is_any(); }

  // guards.cpp. Both give false if the path has become impossible.
  bool assume(ValueId guard, bool holds, Path& path);
  bool narrow(ValueId id, Narrowed to, Path& path);

  // loops.cpp.
  void walk_loop(const ir::Loop& loop);
  void iterate(const ir::Loop& loop, std::map<ValueId, AbstractValue>* final_facts);
  bool is_counting(const ir::Loop& loop, std::map<ValueId, Real>& counters);
  State invariant(const ir::Loop& loop, const State& start);
  State successor(const ir::Loop& loop, const State& start, const State& state);

  // sums.cpp.
  AbstractValue collective(ValueId id);
  void apply_closed_form(ValueId id, AbstractValue& fact) const;

  // memory.cpp: inputs, loads and stores.
  AbstractValue unknown(ValueId id) const;
  AbstractValue query(ValueId id);
  AbstractValue load(ValueId id);
  AbstractValue initial(ValueId id, ir::ObjectId object) const;
  AbstractValue read_image(ValueId id);
  void store(ValueId id);
  void wait(ValueId id);
  bool shows_other_bits(ValueId store, const AbstractValue& fact) const;
  Agreement judge(ir::ObjectId object, Type type, const AbstractValue& fact) const;

  const Problem& problem_;
  const ir::Kernel& kernel_;
  const ir::Flow& flow_;
  const ir::IndexVector<ValueId, ValueId>& numbers_;
  const Box& box_;
  bool has_atomics_ = kernel_.contains(ir::Opcode::atomic);
  Transfer transfer_;
  ir::IndexVector<ValueId, AbstractValue> facts_;
  ir::IndexVector<ir::LocationId, std::optional<Arrival>> arrivals_;
  ir::IndexVector<ir::LocationId, bool> divergent_;  // one run may get here and the other not
  Path path_;
  Stored stored_;
  // The loops whose invariants are being sought. Meanwhile they are not left, and nothing is recorded.
  std::vector<const ir::Loop*> sealed_;
  std::uint64_t arrivals_made_ = 0;
  ir::IndexVector<ir::LocationId, std::uint64_t> last_arrival_;
};

// For each of the problem's sums, from bounds that hold for its leaves.
std::map<ValueId, AbstractValue> closed_forms(const Problem& problem, const Bounds& rough);

// The range that the question gives to all that a load may read of an input; nothing if it gives none.
std::optional<Range> stated_range(const Problem& problem, ValueId load, ir::ObjectId object);

}  // namespace cldrift::bounds
