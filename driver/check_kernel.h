// Everything that `check` reports of one kernel. ProcessPool run this, and the cache keeps what it gives.
#pragma once

#include "driver/fix/meaning.h"

namespace cldrift::driver {

// Depends on nothing but its arguments. Throws ir::InputError if what is asked does not fit the kernel.
report::Kernel examine(const UnitKernel& of, MeaningGuard& guard);

}  // namespace cldrift::driver
