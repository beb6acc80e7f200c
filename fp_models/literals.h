// Which constants an optimiser may find a value to be, by unrolling, threading jumps or forwarding stores.
#pragma once

#include "fp_models/model.h"

namespace cldrift::fp_models {

enum Literal : std::uint8_t {
  plus_zero = 1 << 0,
  minus_zero = 1 << 1,
  unit = 1 << 2,  // 1 or -1
  other_literal = 1 << 3,
  any_zero = plus_zero | minus_zero,
  any_literal = any_zero | unit | other_literal,
};

// For each value, a set of Literal. A value may be any constant, unless it is known to hang on an input.
ir::IndexVector<ValueId, std::uint8_t> possible_literals(const Model& model);

}  // namespace cldrift::fp_models
