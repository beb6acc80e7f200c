// Runs the program again with kernels pinned, and puts the blame, its lines and its fix into the report.
#pragma once

#include "devices/compare/compare.h"
#include "devices/compare/runner.h"

namespace cldrift::devices {

// The lines of so many kernels are sought.
inline constexpr std::size_t max_explained = 3;

// The runs that were compared, and the means to make more.
struct Evidence {
  const Comparing& asked;
  Runner* runner;  // both are null if there are only records
  const Rewrites* rewrites;
  Catalog& catalog;
  std::vector<Setup> setups;  // of the runs in `measuring`
  Measuring measuring;
};

// Throws ir::InputError.
void find_blame(Evidence evidence, const Measured& measured, report::Drift& drift);

}  // namespace cldrift::devices
