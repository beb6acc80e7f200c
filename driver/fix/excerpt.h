// Compiles one kernel of a file as a plan would edit it, at the cost of that kernel and not of the file.
#pragma once

#include "driver/compiled_unit.h"
#include "repair/plan.h"

namespace cldrift::driver {

class KernelExcerpt {
 public:
  explicit KernelExcerpt(const UnitKernel& of);

  // With the excerpt for its source.
  const KernelTask& task() const { return task_; }
  // Without the steps that edit what the kernel does not need.
  repair::Plan own_part(const repair::Plan& plan) const;

  struct Edited {
    repair::Draft draft;
    KernelTask task;
    std::optional<ir::Kernel> kernel;  // if it compiles
  };
  // `files` are the texts that the plan was made for.
  Edited edit(repair::Files files, const repair::Plan& plan) const;

 private:
  const CompiledUnit& compiled_;
  const ir::Kernel& kernel_;
  std::string identity_;  // of the file
  frontend::Excerpt excerpt_;
  KernelTask task_;
};

// Only these two options define macros. The others leave a kernel's operations as they are.
inline bool defines_same_macros(const ir::MathOptions& a, const ir::MathOptions& b) {
  return a.finite_math == b.finite_math && a.fast_relaxed_math == b.fast_relaxed_math;
}

// The task with these texts, by identity, in place of its files.
KernelTask edited(KernelTask task, const repair::Files& files);

}  // namespace cldrift::driver
