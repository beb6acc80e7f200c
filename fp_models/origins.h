// Where a value may come from, as an optimiser sees it.
#pragma once

#include <functional>
#include <set>

#include "fp_models/model.h"

namespace cldrift::fp_models {

class Origins {
 public:
  explicit Origins(const Model& model);

  // The operations whose value may arrive here unchanged but for its sign. Gives the first that is wanted.
  // `barren` keeps the values that are known to have none, so that a long chain of phis is walked once.
  std::optional<ValueId> first(ValueId id, const std::function<bool(ValueId)>& is_wanted,
                               std::set<ValueId>& barren) const;
  // The operands of a float operation that an optimiser may put in its place, as `x` for `x * 1`.
  std::vector<ValueId> relayed_by(ValueId id) const;
  // Whether some constant of this magnitude may arrive here.
  bool may_be_literal(ValueId id, Real magnitude) const;

 private:
  void find_foldable();
  bool may_fold_to(ValueId id, Real magnitude) const;
  bool moves_whole_floats(const ir::Op& op, Type of) const;
  void add_stored(ValueId load, std::vector<ValueId>& work) const;

  const Model& model_;
  const ir::Kernel& kernel_;
  ir::IndexVector<ValueId, bool> foldable_;  // on some path it is made of constants alone
};

}  // namespace cldrift::fp_models
