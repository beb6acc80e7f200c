// What taking an edge says about the values that its guard was made from.
#pragma once

#include <functional>

#include "bounds/abstract_value.h"
#include "bounds/outline.h"

namespace cldrift::bounds {

// What the guards on the way to a place add to the facts, by the number of each value.
struct Narrowed {
  Range range;
  bool nan;
};
using Path = std::map<ValueId, Narrowed>;

// Keeps what holds on both paths.
void keep_common(Path& path, const Path& other);
void narrow_to(const Narrowed& narrowed, Type type, AbstractValue& fact);
// A comparison that may flush, be regrouped, ignore a NaN, or see a half unrounded, says nothing certain of
// its operands.
bool compares_plainly(const fp_models::Model& model, ValueId test, bool may_be_nonfinite);

class Guards {
 public:
  using Facts = std::function<AbstractValue(ValueId, const Path&)>;

  Guards(const fp_models::Model& model, const Outline& outline, Facts fact_of)
      : model_(model), kernel_(model.kernel), numbers_(outline.numbers), fact_of_(std::move(fact_of)) {}

  // Gives false if the path has become impossible.
  bool assume(ValueId guard, bool holds, Path& path) const;

 private:
  bool narrow(ValueId id, Narrowed to, Path& path) const;

  const fp_models::Model& model_;
  const ir::Kernel& kernel_;
  const ir::IndexVector<ValueId, ValueId>& numbers_;
  Facts fact_of_;
};

}  // namespace cldrift::bounds
