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

inline Conditional verdicts_if_stated(const Kernel& kernel) {
  return kernel.conditional.value_or(Conditional{kernel.control, kernel.results});
}

// "pitch >= global-size.x, order has no repeats"; and the comments that say so.
std::string in_words(const std::vector<std::string>& conditions);
std::string how_to_state(const std::vector<std::string>& conditions);

// ", given 'format in float' and 'distinct order'"; empty without conditions.
std::string proviso(std::span<const std::string> conditions);
// The same for one of a kernel's verdicts, if that one waits.
std::string proviso_of_control(const Kernel& kernel);
std::string proviso_of_results(const Kernel& kernel);

}  // namespace cldrift::report
