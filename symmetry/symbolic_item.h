// One of two work-items at one place in a kernel: its integers as sums of atoms, and what it has tested on
// the way. Each value is that of the latest time that its operation ran.
#pragma once

#include "symmetry/classes.h"
#include "symmetry/control_paths.h"
#include "symmetry/symbols.h"

namespace cldrift::symmetry {

// What holds for all of them.
struct Stage {
  Stage(const fp_models::Model& staged, const ir::Question& asked, const ValueSet& may_differ);

  const fp_models::Model& model;
  const ir::Question& question;
  const ValueSet own;  // two work-items may get different results here from the same operands
  ControlPaths paths;
  Symbols symbols;
  std::array<ir::IndexVector<ValueId, Variation>, 2> variation;  // over the launch, and over a group
  std::set<ir::ObjectId> signs_tested;  // the inputs that are compared with zero, or with less
  // What leads to an address, or to a test in which an id or a counter has a part. Only there is an input a
  // size, and arithmetic taken not to overflow.
  ValueSet steers;
};

// How far a loop has got, for one work-item.
enum class Trip : std::uint8_t {
  aligned,   // the other work-item is in the same trip
  next,      // the one after that
  first,     // it has just been entered
  finished,  // the last
  any,
  // Stand-ins, to find what a trip adds to each variable, and how many trips there are.
  unknown_start,
  unknown_count,
};

class SymbolicItem {
 public:
  // What both work-items last did together. Without a barrier, that is to start.
  struct Since {
    std::optional<ir::LocationId> barrier;
    std::set<const ir::Loop*> in_step;  // a work-item that goes round one of these meets a barrier
    unsigned label = 0;                 // tells its atoms from those of another interval
  };
  // It has gone round these loops since then, the innermost first.
  SymbolicItem(Stage& stage, Whose whose, Since since, std::vector<const ir::Loop*> turned,
               ir::LocationId at);

  // Of a pointer, the offset in its object. A value that is no integer gets an atom.
  Sum value(ValueId id);
  Formula holds(ValueId test, bool outcome);
  // All that it has tested on its way here.
  Formula path();
  // How many trips of a loop lie behind it.
  Sum trips_of(const ir::Loop& loop);

 private:
  // symbolic_item.cpp: operations.
  Sum compute(ValueId id);
  Sum arithmetic(ValueId id);
  Sum bitwise(ValueId id);

  Sum query(ValueId id);
  Sum load(ValueId id);
  Sum function_of_operands(ValueId id, bool is_natural = false,
                           std::function<Formula(const Sum&)> definition = {});
  Sum choice(ValueId id, const std::vector<std::pair<Formula, Sum>>& arms);
  Formula decide(ValueId test, bool outcome);

  // symbolic_readings.cpp: sums as signed and unsigned numbers.
  enum class Use : std::uint8_t {
    index,
    widening,
    shift,  // or a quotient
    plain,  // in a test in which no id or counter has a part, or on the way to a stored value
  };
  bool has_large_factor(const Sum& sum) const;
  bool may_carry(const Sum& sum) const;
  bool is_exact_product(ValueId id);
  bool may_wrap(ValueId id, bool is_signed, Use use);
  Sum reading(ValueId id, bool is_signed, Use use);
  Sum read_operand(ValueId id, std::size_t position, bool is_signed, Use use);
  Sum wrapped(const Sum& sum, bool is_signed, unsigned width);
  Sum signed_terms(ValueId id, unsigned width);
  Sum zero_extension(ValueId id);
  Sum as_offset(ValueId id);
  bool is_size(const Sum& sum) const;
  Symbols::Division unsigned_division(ValueId id, const Sum& divisor);
  Formula compare(const ir::Op& op, std::uint8_t relations);
  Formula compare_unsigned(const Sum& a, std::uint8_t relations, const Sum& b);

  // symbolic_paths.cpp: branches and loops.
  Symbol symbol_at(const std::string& name, ir::LocationId home, Variation variation);
  Symbol symbol_for(ValueId id);
  Trip trip_of(const ir::Loop& loop) const;
  SymbolicItem& before_turn(const ir::Loop& loop);
  SymbolicItem& supposing(const ir::Loop& loop, Trip trip);
  std::vector<std::pair<Formula, ValueId>> arms_of(ValueId phi);
  Formula takes(ir::LocationId from, std::size_t edge);
  Formula path_between(ir::LocationId above, ir::LocationId below);
  Formula entry_to(ir::LocationId at);
  Formula first_test(const ir::Loop& loop);
  Sum carried(ValueId phi, const ir::Loop& loop);
  Sum unknown_in_loop(ValueId phi, const Sum& start, const std::vector<ValueId>& updates);
  Sum once_entered(const Sum& step, const ir::Loop& loop);
  struct Limit {
    Sum trips;
    bool is_ordered = false;  // the test is `<` or its like, and not `!=`
    bool is_only_exit = false;
  };
  std::optional<Limit> limit_of(const ir::Loop& loop);
  std::vector<ValueId> incoming(ValueId phi, const ir::Loop& loop, bool from_inside) const;

  Stage& stage_;
  Symbols& symbols_;
  const ir::Kernel& kernel_;
  const ir::Flow& flow_;
  Whose whose_;
  Since since_;
  std::vector<const ir::Loop*> turned_;
  ir::LocationId at_;
  std::map<const ir::Loop*, Trip> supposed_;
  unsigned depth_ = 0;
  std::map<ValueId, Sum> values_;
  std::map<std::pair<ValueId, unsigned>, Sum> signed_terms_;
  std::map<std::pair<ValueId, bool>, Formula> tests_;
  std::map<ir::LocationId, Formula> entries_;
  std::map<std::pair<const ir::Loop*, Trip>, std::unique_ptr<SymbolicItem>> others_;
};

}  // namespace cldrift::symmetry
