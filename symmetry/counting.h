// How often a whole launch can reach one element by one access, from the tests on the way there.
#pragma once

#include "symmetry/symbolic_item.h"

namespace cldrift::symmetry {

// Each count is an upper bound, and is infinite if none is found.
class Counter {
 public:
  Counter(const fp_models::Model& model, const ir::Question& question, const ValueSet& own,
          std::uint64_t work, ValueId access);

  // Those that reach one element. Each group has its own local memory.
  ir::Real groups();
  ir::Real work_items();
  // How often they get there in all, if every run of this loop counts once. In `for (i = id; i < n; i +=
  // size)`, that is `n`.
  ir::Real visits(const ir::Loop* uncounted);

 private:
  bool refutes(const std::vector<Formula>& parts);
  ir::Real values_below(const Sum& sum);
  ir::Real values_of(ir::Query what, const Formula& given);
  ir::Real values_of_counter(const ir::Loop& loop);
  ir::Real trips_in(const std::vector<const ir::Loop*>& loops);
  Sum id(ir::Query what, unsigned dimension, unsigned side);
  Formula agree_on(ir::Query what);

  ValueId access_;
  bool is_local_;
  Stage stage_;
  IntegerSolver solver_;
  std::array<SymbolicItem, 2> items_;
  Formula meet_;  // both get there, at one element
};

}  // namespace cldrift::symmetry
