// Where a value may get to, as an optimiser sees it. Every operation passes its operands on, unless it is
// known to make a value of its own, so a case that is forgotten here costs a proof and makes none.
#pragma once

#include <functional>

#include "fp_models/literals.h"
#include "ir/paths.h"

namespace cldrift::fp_models {

// For each value of the source, one of the operations whose result may arrive there.
using Arrivals = ir::IndexVector<ValueId, std::optional<ValueId>>;

class Origins {
 public:
  using Test = std::function<bool(ValueId)>;

  explicit Origins(const Model& model);

  // Follows the results of the seeds for as long as they may stay unchanged but for their sign. With a second
  // test, it goes only through the operations that pass it.
  Arrivals spread(const Test& is_seed, const Test& may_pass = {}) const;
  // The operands that an optimiser may put in the place of an operation, as `x` for `x * 1`.
  OperandSet relayed_by(ValueId id) const;
  bool may_be(ValueId id, Literal literal) const { return (literals_[id] & literal) != 0; }

  // A compiler forwards a store to a read of the same work-item. A barrier hides shared memory from it.
  bool may_forward(ValueId write, ValueId read) const;

 private:
  bool has_full_width(ValueId id) const;
  std::vector<ValueId> successors(ValueId id) const;

  const Model& model_;
  const ir::Kernel& kernel_;
  const ir::Flow& flow_;
  ir::IndexVector<ValueId, std::uint8_t> literals_;
  ir::Paths paths_{kernel_, flow_};
  ir::IndexVector<ValueId, std::vector<ValueId>> forwarded_;  // for each write, the reads that it may reach
};

}  // namespace cldrift::fp_models
