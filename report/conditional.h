// The verdicts that a kernel has once its conditions are stated.
#pragma once

#include "report/report.h"

namespace cldrift::report {

inline Control control_if_stated(const Kernel& kernel) {
  return kernel.conditional ? kernel.conditional->control : kernel.control;
}
inline Results results_if_stated(const Kernel& kernel) {
  return kernel.conditional ? kernel.conditional->results : kernel.results;
}

// ", given 'format in float' and 'distinct order'"; empty without conditions.
std::string proviso(std::span<const std::string> conditions);
// The same for one of a kernel's verdicts, if that one waits.
std::string proviso_of_control(const Kernel& kernel);
std::string proviso_of_results(const Kernel& kernel);

}  // namespace cldrift::report
