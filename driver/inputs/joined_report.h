// One report on a kernel, from those on its builds.
#pragma once

#include "report/report.h"

namespace cldrift::driver {

// A witness in either counts, and a proof takes both. What both say of one place is said once.
void join(report::Kernel& report, report::Kernel other, const std::string& label);

enum class Withheld : std::uint8_t { results, both };
// Proofs of single builds say nothing of two devices that run different ones.
void withhold_proofs(report::Kernel& report, Withheld withheld, report::Undecided why);

}  // namespace cldrift::driver
