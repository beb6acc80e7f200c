// The report as one page that needs no other file and no network.
#pragma once

#include <functional>

#include "report/report.h"

namespace cldrift::report {

// The page holds every finding. The selection is how its filters start.
struct HtmlStyle : Selection {
  // The text of a source as it was compiled, if it is at hand. Without it, or if it has changed, the page
  // shows only the lines that the report holds.
  std::function<std::optional<std::string>(const std::string& path)> read_source;
};

std::string to_html(const Report& report, const HtmlStyle& style);

}  // namespace cldrift::report
