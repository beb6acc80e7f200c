// The report as JSON. docs/report-format.md describes it.
#pragma once

#include <string>

#include "report/report.h"

namespace cldrift::report {

// Fields may be added within one schema. None is renamed, removed or given another meaning.
inline constexpr int json_schema = 1;

std::string to_json(const Report& report);
// Gives back all that was written. Throws ir::InputError if the text is no report, or is of a newer schema.
Report from_json(std::string_view text);

}  // namespace cldrift::report
