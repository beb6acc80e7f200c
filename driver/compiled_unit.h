// One build of one file, compiled.
#pragma once

#include "driver/project/discover.h"

namespace cldrift::driver {

struct CompiledUnit {
  CompiledUnit(const Unit& of, KernelTask with_source)
      : unit(of), task(std::move(with_source)), translation(*(task.translation = translate(task))) {}

  const Unit& unit;
  KernelTask task;  // what holds for the whole file
  frontend::Translation& translation;
};

// One of its kernels, with all that is asked of it.
struct UnitKernel {
  const CompiledUnit& compiled;
  std::size_t index;
  const ir::Kernel& kernel;
  const KernelTask& task;
};

}  // namespace cldrift::driver
