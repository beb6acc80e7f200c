// One pass of the abstract interpreter, over one box of inputs.
//
// A fact is about two runs that are both at its place, in the same trip of each loop around it.
#pragma once

#include <map>

#include "bounds/bounds.h"
#include "bounds/cells.h"
#include "bounds/guards.h"
#include "bounds/relations.h"

namespace cldrift::bounds {

// Parts of the ranges of some inputs, each by the load, or the query of a size, that stands for it.
using Box = std::map<ValueId, Range>;

enum class Method : std::uint8_t {
  related,   // it keeps terms and indices, and closes all but short loops by their recurrences
  unrolled,  // it keeps facts alone, and follows each loop that counts to a few thousand
};

// Thrown when one pass takes several times the problem's work, as deeply nested loops make it do.
struct Exhausted {};
inline constexpr std::uint64_t least_work_limit = 100'000;

class Analysis {
 public:
  Analysis(const Problem& problem, const Outline& outline, const Box& box, Method method);

  Bounds bounds;
  std::uint64_t work = 0;
  bool could_unroll_more = false;

 private:
  struct Arrival {
    LocationId from{};
    Path path;
    std::vector<Value> values;
    Cells cells;
  };
  // All that each write has stored so far, in any work-item.
  using Stored = std::map<ValueId, Value>;
  struct State {
    Arrival arrival;
    Stored stored;
  };
  // How two runs may have come to one place.
  enum class Parting : std::uint8_t { together, by_other_arms, after_other_trips };

  // The paths on which a location's two edges are taken, where more is known of those than of the location.
  using Threads = std::array<std::optional<Path>, 2>;

  // analysis.cpp: control.
  void walk(const std::vector<LocationId>& locations, const ir::Loop* inside);
  void enter(LocationId at);
  void leave(LocationId at, const Threads& threads);
  void arrive(LocationId at, Arrival arrival);
  Arrival merged(LocationId at, std::vector<Arrival> arrivals);
  void execute(ValueId id);
  void record(ValueId id, const AbstractValue& fact);
  void complete(Type type, Value& value);
  Value either(Type type, std::span<const Value* const> values, std::uint64_t label);
  Value value_of(ValueId id, const Path& path);
  AbstractValue fact_of(ValueId id, const Path& path) const;
  Operands operands_of(ValueId id, std::span<const Value> args) const;
  std::uint8_t known_relations(ValueId a, ValueId b) const;
  // A pure operation or a read of an input, on operands that need not be those of this place.
  Value evaluate(ValueId id, std::span<const Value> args);
  AbstractValue compute(ValueId id, std::span<const Value> args);
  Value select(ValueId id);
  // Of a phi or an access: whether it may hold anything, as where the order of work-items decides that.
  bool is_reordered(ValueId id) const { return problem_.model.envelope(id).is_any(); }

  // parting.cpp.
  bool is_after_flip(ValueId id) const { return !problem_.after_flip.empty() && problem_.after_flip[id]; }
  void note_flip(LocationId at);
  bool is_left_apart(const ir::Loop& loop) const;
  Parting parting_at(LocationId at) const;
  void lose_gap(Type type, Value& value);

  // flips.cpp. These add what two runs can differ by if they take different arms to the gap of `value`.
  class Retrace;
  void cross_select(ValueId id, Value& value);
  void cross_phi(ValueId phi, Value& value);
  void cross_cell(Cell& cell);

  // comparisons.cpp.
  struct Tested {
    ValueId id;
    std::uint8_t relations;  // those that its operands can be in
  };
  std::vector<Tested> tests_before(LocationId at, ir::Opcode code) const;
  std::uint8_t tested_signs(const Index& difference, Range range, ValueId place);
  std::uint8_t tested_relations(ValueId comparison, std::span<const Value> args);
  bool is_tested_nonzero(ValueId id, ValueId place);
  Threads threads_through(LocationId at) const;

  // singularities.cpp.
  AbstractValue quotient_beside_zero(ValueId id, Operands operands);
  std::optional<AbstractValue> finite_part_of(ValueId id, Operands operands);
  void follow_singularities(ValueId id, std::span<const Value> args, AbstractValue& fact);
  AbstractValue as_result(ValueId store, AbstractValue fact) const;

  // fractions.cpp.
  class Fraction;
  Range fraction_of(ValueId number, ValueId whole) const;
  void narrow_fraction(ValueId id, AbstractValue& fact);

  // interpolation.cpp.
  class Interpolation;
  void smooth_steps(ValueId id, Value& value);

  // loops.cpp.
  class Invariant;
  void walk_loop(const ir::Loop& loop);
  void close_loop(const ir::Loop& loop, std::map<ValueId, Value>& final_values);
  void iterate(const ir::Loop& loop, std::map<ValueId, Value>* final_values);
  Real trips_to_go(const ir::Loop& loop, std::map<ValueId, Range>& counters) const;

  // invariant.cpp. Gives the state at the head of any trip, and the most trips that can follow.
  std::pair<State, Real> invariant(const ir::Loop& loop, const State& start);

  // trips.cpp, for the trip that has just been analysed.
  class Counters;
  struct Count {
    Real trips = infinity;
    std::vector<bool> is_counter;  // for each phi
  };
  Count count_trips(const ir::Loop& loop, const Arrival& start, const Arrival& again) const;
  bool moves_on(ValueId address, const ir::Loop& loop, unsigned size) const;

  // sums.cpp.
  AbstractValue collective(ValueId id);
  void apply_closed_form(ValueId id, AbstractValue& fact) const;

  // launch.cpp.
  Range size_along(ir::Query what, unsigned dimension) const;
  AbstractValue query(ValueId id);
  Real factor_of_ids(ValueId id, unsigned depth) const;
  void narrow_id(ValueId id, AbstractValue& fact) const;

  // inputs.cpp.
  AbstractValue unknown(ValueId id) const;
  std::optional<AbstractValue> entries_of_table(ValueId load, ir::ObjectId table, Type type) const;
  AbstractValue initial(ValueId id, ir::ObjectId object) const;
  const AbstractValue& remembered_initial(ValueId id, ir::ObjectId object) const;
  AbstractValue read_input(ValueId id, const AbstractValue& address) const;
  AbstractValue read_image(ValueId id, std::span<const Value> args, bool& moves) const;

  // memory.cpp.
  Value load(ValueId id);
  std::optional<AbstractValue> as_other_type(ValueId write, Type type) const;
  Value load_any(ValueId id, const Value& address);
  const Value* stored_before(ValueId load, ValueId write) const;
  bool can_hold(ValueId access) const;
  void hold(Cell cell);
  void store(ValueId id);
  void wait(ValueId id);

  // results.cpp.
  Bound judge(ValueId store, const AbstractValue& fact, bool is_apart) const;
  void settle(ValueId store, const Bound& left);
  // The cell is forgotten, so what it holds may be a result.
  void release(const Cell& cell, bool is_apart);

  const Problem& problem_;
  const ir::Kernel& kernel_;
  const ir::Flow& flow_;
  const Outline& outline_;
  const Box& box_;
  mutable std::map<std::pair<ValueId, ir::ObjectId>, AbstractValue> initials_;
  bool relates_;
  bool asks_for_gaps_ = problem_.question.asks_for_gaps();
  bool has_atomics_ = kernel_.contains(ir::Opcode::atomic);
  Transfer transfer_;
  Relations relations_;
  Guards guards_;

  ir::IndexVector<ValueId, Value> values_;
  ir::IndexVector<ValueId, std::array<Range, 2>> operand_ranges_;  // of integer operations, on their paths
  ir::IndexVector<ValueId, OriginPtr> forwarded_;                  // to each load that found a cell
  ir::IndexVector<ValueId, bool> is_stepped_;  // its gap comes of rounding to a whole number
  ir::IndexVector<ValueId, std::optional<AbstractValue>> finite_parts_;
  ir::IndexVector<LocationId, std::vector<Arrival>> arrivals_;
  ir::IndexVector<LocationId, bool> flips_;      // two runs may leave it by different edges
  ir::IndexVector<LocationId, bool> divergent_;  // one run may get here and the other not
  unsigned flip_count_ = 0;
  std::map<Index, std::uint64_t> labels_;  // of the selects on each test
  Path path_;
  Cells cells_;
  Stored stored_;
  std::map<const ir::Loop*, Stored> stored_at_entry_;
  // The loops whose invariants are being sought. Meanwhile they are not left, and nothing is recorded.
  std::vector<const ir::Loop*> sealed_;
  Real trips_around_ = 1;  // how many executions one evaluation stands for
  std::uint64_t arrivals_made_ = 0;
  ir::IndexVector<LocationId, std::uint64_t> last_arrival_;
};

// For each of the problem's sums, from bounds that hold for its leaves.
std::map<ValueId, AbstractValue> closed_forms(const Problem& problem, const Bounds& rough);

// The range that the question gives to all that a load may read of an input; nothing if it gives none.
std::optional<Range> stated_range(const Problem& problem, ValueId load, ir::ObjectId object);
// What a read may find outside its image.
std::vector<AbstractValue> borders_of(const ir::Kernel& kernel, ValueId read);

// launch.cpp.
Box divisible_sizes(const Problem& problem, const Outline& outline);
// None has a local size above its global one.
bool holds_a_launch(const ir::Kernel& kernel, const Box& box);

}  // namespace cldrift::bounds
