// What is proved of a few operations, for those who ask about one finding and not a whole
// kernel.
#pragma once

#include "checker/dependence.h"
#include "checker/settings.h"
#include "ir/question.h"

namespace cldrift::checker {

// Both hold given that the decisions before these operations agreed.

bool cannot_flip(const Dependence& dependence, std::span<const ValueId> ops);
// That none of them makes a NaN or an Inf on some platforms only, although their values may differ, from
// operands that are finite on all.
bool is_nonfinite_alike(const Model& model, const Dependence& dependence, std::span<const ValueId> ops);

// What is not ruled out: the accesses that may race under any condition, and how many barriers a part of a
// group may skip. Nothing if there is no telling.
struct Disorder {
  std::vector<ValueId> racing;
  std::size_t divergences = 0;
  std::vector<std::string> conditions;  // that rule the other races out
};
std::optional<Disorder> disorder_of(const Model& model, const ir::Question& question, Effort effort);

}  // namespace cldrift::checker
