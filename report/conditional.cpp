#include "report/conditional.h"

#include <fmt/format.h>

namespace cldrift::report {

std::string proviso(std::span<const std::string> conditions) {
  return conditions.empty() ? "" : fmt::format(", given '{}'", fmt::join(conditions, "' and '"));
}

std::string proviso_of_control(const Kernel& kernel) {
  return control_if_stated(kernel) != kernel.control ? proviso(kernel.conditional->conditions) : "";
}

std::string proviso_of_results(const Kernel& kernel) {
  return results_if_stated(kernel) != kernel.results ? proviso(kernel.conditional->conditions) : "";
}

}  // namespace cldrift::report
