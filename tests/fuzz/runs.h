// Whether a run counts against a proof, and whether the results of two runs refute one.
#pragma once

#include "executor/machine.h"
#include "tests/fuzz/claims.h"

namespace cldrift::fuzz {

inline constexpr std::uint64_t max_steps = 200'000;

// The type of the value in an operation's events. For an image that is the texel's index, and not its colour.
inline ir::Type watched_type(const ir::Op& op) {
  return op.code == ir::Opcode::image_read || op.code == ir::Opcode::image_write ? ir::Type::i64 : op.type;
}

// Runs a launch of `model` on a tape that watches every operation. Gives whether it ended cleanly, and kept
// to what proofs assume.
bool run_as_assumed(const fp_models::Model& model, executor::Machine& machine, const executor::Tape& tape,
                    const executor::Inputs& inputs);

// Zero for equal values, and for two NaNs.
ir::Real gap_between(ir::Scalar scalar, ir::Bits a, ir::Bits b);

// Holds what two clean runs of one launch left against the reports, and gives whether it differs at all. Only
// the first has to be of the claims' own model. Throws a Fault of the given kind.
bool judge_results(const Claims& claims, executor::Memory& first, executor::Memory& second, const char* kind);

}  // namespace cldrift::fuzz
