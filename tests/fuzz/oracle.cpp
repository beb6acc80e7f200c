#include "tests/fuzz/oracle.h"

#include <algorithm>

#include "tests/fuzz/runs.h"

namespace cldrift::fuzz {
namespace {

// One kernel, with no alternative taken at any choice.
struct AsWritten {
  explicit AsWritten(const fp_models::Model& of)
      : model(of),
        tape(of, fp_models::ieee(of), checker::ValueSet(of.kernel.ops.size(), true)),
        machine(of) {}

  bool run(const executor::Inputs& inputs) { return run_as_assumed(model, machine, tape, inputs); }

  const fp_models::Model& model;
  executor::Tape tape;
  executor::Machine machine;
};

// Under finite math, LLVM takes a NaN or an infinity for undefined behaviour, which is more than OpenCL says.
bool breaks_finite_math(const AsWritten& side) {
  const ir::Kernel& kernel = side.model.kernel;
  if (!kernel.options.finite_math && !kernel.options.fast_relaxed_math) return false;
  const auto is_nonfinite = [&](ValueId id, ir::Bits bits) {
    return ir::is_float(watched_type(kernel[id])) && !ir::is_finite(kernel[id].type, bits);
  };
  return std::ranges::any_of(side.machine.outcome().events, [&](const executor::Event& event) {
    return is_nonfinite(event.op, event.value) ||
           std::ranges::any_of(kernel[event.op].args, [&](ValueId arg) {
             return is_nonfinite(arg, kernel.constant(arg).value_or(0));
           });
  });
}

}  // namespace

Consultation consult_oracle(const Claims& claims, ir::Kernel optimised,
                            std::span<const ir::Launch> launches) {
  // The format of an image follows from its accesses, some of which may be gone.
  for (const ir::ObjectId id : optimised.objects.ids())
    if (optimised.objects[id].is_argument()) optimised.objects[id] = claims.model.kernel.objects[id];
  const fp_models::Model model =
      fp_models::mark(std::move(optimised), {.subnormals = !claims.model.latitude.assumes_no_subnormals,
                                             .sub_group_sizes = claims.model.kernel.sub_group_sizes});
  Consultation consultation{.is_lowered = !model.kernel.contains(ir::Opcode::unsupported)};
  AsWritten source(claims.model);
  AsWritten compiled(model);
  for (const ir::Launch& launch : launches) {
    const executor::LaunchInputs inputs(launch);
    if (!source.run(inputs) || breaks_finite_math(source) || !compiled.run(inputs)) continue;
    ++consultation.pairs;
    consultation.unlike +=
        judge_results(claims, source.machine.memory(), compiled.machine.memory(), "oracle") ? 1 : 0;
  }
  return consultation;
}

}  // namespace cldrift::fuzz
