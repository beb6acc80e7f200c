// The builds of one kernel that differ in what they may compute.
#pragma once

#include "frontend/device_survey.h"

namespace cldrift::frontend {

struct KernelBuilds {
  std::variant<ir::Kernel, Error> usual;  // it also stands for every build that it covers
  std::vector<OtherBuild> others;
};

// `usual` has to be one of the survey's builds, with a kernel of this name.
KernelBuilds builds_of(const std::string& kernel, const Build& usual, const DeviceSurvey& survey,
                       const ir::SourceFile& source);

}  // namespace cldrift::frontend
