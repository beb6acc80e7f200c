// Integer arithmetic whose true result does not fit its type.
#pragma once

#include "checker/dependence.h"
#include "executor/run.h"

namespace cldrift::checker {

// Whether OpenCL leaves this evaluation open: a signed overflow, or an operand of `mul24` that does not fit.
bool is_undefined(const ir::Kernel& kernel, const executor::Event& event);

// Whether some work-item of the launch reads a number as other than the sum that it is made of, as when it
// wraps round. Proofs about indices assume that none does.
bool wraps_round(const Model& model, const executor::Inputs& inputs, const executor::Limits& limits,
                 fp_models::Schedule schedule);
// Whether some work-item makes a number of its ids that does not fit the int that it keeps it in.
bool passes_largest_int(const Model& model, const executor::Inputs& inputs);

}  // namespace cldrift::checker
