// The report as SARIF 2.1.0.
#pragma once

#include "report/report.h"

namespace cldrift::report {

std::string to_sarif(const Report& report, Selection selection, std::string_view version);

}  // namespace cldrift::report
