// Compares a kernel with an edited copy of it, both as written.
#pragma once

#include "fp_models/model.h"
#include "ir/question.h"

namespace cldrift::checker {

enum class Scrutiny : std::uint8_t {
  brief,
  full,
  strict,  // a kernel whose results could not be compared does not pass
};

// Runs both on plain and random launches that the question admits. They have to end alike in all of them, and
// their results may be further apart than rounding explains in only a few of the random ones, since any
// rounding can now and then flip a decision or be magnified by a cancellation. This is a test, and no proof.
bool computes_alike(const fp_models::Model& before, const fp_models::Model& after,
                    const ir::Question& question, Scrutiny scrutiny);

}  // namespace cldrift::checker
