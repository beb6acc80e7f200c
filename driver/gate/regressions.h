// The ways in which a finding or a kernel can be worse than in the baseline.
#pragma once

#include "driver/gate/baseline.h"

namespace cldrift::driver {

// Each gives the first way that it finds, as a sentence.

std::optional<std::string> regression(const report::Occurrence& now, const report::Occurrence& before);
// Apart from its verdicts, its findings and its results.
std::optional<std::string> regression(const Baseline::Entry& now, const Baseline::Entry& before);
// In the freedoms that reach a result, or in its largest gap.
std::optional<std::string> regression_of_results(const Baseline::Entry& now, const Baseline::Entry& before);

// The conditions that the baseline lacks. A kernel that computes what it did has none, whatever its names.
std::vector<std::string> new_conditions(const Baseline::Entry& now, const Baseline::Entry& before);
// The same of the objects on which work-items may race.
std::vector<std::string> new_races(const Baseline::Entry& now, const Baseline::Entry& before);

}  // namespace cldrift::driver
