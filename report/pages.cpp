#include "report/pages.h"

#include <algorithm>
#include <sstream>

namespace cldrift::report {
namespace {

std::string page_of(Check check) {
  static const std::map<std::string_view, std::string_view> pages{
#include "pages.inc"
  };
  return std::string(pages.at(std::string(name_of(check)) + ".md"));
}

}  // namespace

std::string summary_of(Check check) {
  const std::string page = page_of(check);
  const std::size_t begin = page.find("\n\n") + 2;
  std::string summary = page.substr(begin, page.find("\n\n", begin) - begin);
  std::ranges::replace(summary, '\n', ' ');
  return summary;
}

std::string explanation_of(Check check) {
  std::istringstream lines(page_of(check));
  std::string text;
  bool in_example = false;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("```")) {
      in_example = !in_example;
    } else if (!in_example && line.starts_with('#')) {
      const std::string_view title = std::string_view(line).substr(line.find(' ') + 1);
      text.append(title).append("\n").append(title.size(), line.starts_with("##") ? '-' : '=').append("\n");
    } else {
      text.append(in_example && !line.empty() ? "    " : "").append(line).append("\n");
    }
  }
  return text;
}

}  // namespace cldrift::report
