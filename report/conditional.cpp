#include "report/conditional.h"

#include <sstream>

#include <fmt/format.h>

namespace cldrift::report {

std::string in_words(const std::vector<std::string>& conditions) {
  std::vector<std::string> facts;
  for (const std::string& condition : conditions) {
    std::istringstream words(condition);
    std::string verb;
    std::string name;
    std::string rest;
    std::getline(words >> verb >> name, rest);
    if (verb == "distinct") rest = " has no repeats";
    if (verb == "increasing") rest = " never decreases";
    facts.push_back(name.append(verb == "format" ? " holds" : "").append(rest));
  }
  return fmt::format("{}", fmt::join(facts, ", "));
}

std::string how_to_state(const std::vector<std::string>& conditions) {
  return fmt::format("add '// cldrift: {}'", fmt::join(conditions, "' and '// cldrift: "));
}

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
