// The stretches of a kernel between the barriers that order local memory.
#pragma once

#include <set>

#include "fp_models/model.h"

namespace cldrift::fp_models {

// For the start of the kernel, and for each such barrier, all that can run before the next.
std::vector<std::set<ValueId>> local_phases(const Model& model);
bool share_a_phase(const std::vector<std::set<ValueId>>& phases, ValueId a, ValueId b);

// Whether all that an access may touch is local memory.
bool is_in_local_memory(const Model& model, ValueId access);

// Whether atomics may order a write before another work-item's read, wherever that stands in the kernel. If a
// barrier lies between a write to local memory and every later atomic, such a read comes after that barrier,
// and the atomics add nothing.
bool may_be_handed_over(const Model& model, ValueId write);

}  // namespace cldrift::fp_models
