// Runs a job: finds its files, checks their kernels in workers, and applies the gate.
#pragma once

#include "driver/compiled_unit.h"

namespace cldrift::driver {

// A file that cannot be checked has errors in the report. A wrong job throws ir::InputError, and a signal
// Interrupted.
report::Report check(const Job& job);
// The same, but the places in a host's strings are still those of the texts that were compiled.
report::Report check_as_compiled(const Project& project);

// What becomes of a file or kernel that does not compile.
enum class Broken : std::uint8_t { refused, skipped };
using Visit = std::function<void(const UnitKernel&)>;
// Compiles in this process, and visits each kernel that the job asks for. Throws ir::InputError.
void for_each_kernel(const Project& project, const Visit& visit, Broken broken = Broken::refused);

}  // namespace cldrift::driver
