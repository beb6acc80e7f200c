// Looks for a launch on which two devices' builds of one kernel leave other results, both as written.
#pragma once

#include "checker/settings.h"
#include "ir/question.h"
#include "report/report.h"

namespace cldrift::checker {

struct DeviceBuild {
  const fp_models::Model& model;
  const ir::Question& question;
  std::string label;  // "with FP_FAST_FMAF"
};

// Why no launch can be given to both. Empty if one can.
std::string why_incomparable(const DeviceBuild& first, const DeviceBuild& second);

struct BuildGap {
  report::Finding finding;
  std::size_t build = 0;  // whose store it stands at
  std::string output;
  double gap = 0;
};
// They have to be comparable. The conditionals become the finding's causes.
std::optional<BuildGap> search_builds(const std::array<DeviceBuild, 2>& builds,
                                      const std::vector<ir::Span>& conditionals, const Settings& settings);

}  // namespace cldrift::checker
