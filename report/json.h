// The report as JSON. docs/report-format.md describes it.
#pragma once

#include <functional>
#include <string>

#include "report/report.h"

namespace cldrift::report {

// Fields may be added within one schema. None is renamed, removed or given another meaning.
inline constexpr int json_schema = 1;

// Changes every line number, and every string that is not source text, wherever in a report it stands.
struct Rewriter {
  std::function<unsigned(const std::string& file, unsigned line)> line;
  std::function<std::string(const std::string&)> message;
};

std::string to_json(const Report& report);
// Gives back all that was written. Throws ir::InputError if the text is no report, or is of a newer schema.
Report from_json(std::string_view text, const Rewriter& rewriter = {});

}  // namespace cldrift::report
