// Which entry of a baseline a kernel or a finding is, although names, places and files have changed.
#pragma once

#include <span>

#include "driver/gate/baseline.h"

namespace cldrift::driver {

// Each gives, for all that is there now, what it was before, if anything. Nothing of before is given twice.

// `gone` are the entries of kernels that are no longer where the baseline has them.
std::vector<const Baseline::Entry*> match_kernels(std::span<const Baseline::Entry* const> now,
                                                  std::vector<const Baseline::Entry*> gone);

// A finding in a helper that is called several times stands for all the entries of those calls, and the
// reverse.
std::vector<std::optional<report::Occurrence>> match_findings(std::span<const report::Occurrence* const> now,
                                                              const Baseline::Entry& before);

}  // namespace cldrift::driver
