// The report as GitLab's Code Quality report.
#pragma once

#include "report/report.h"

namespace cldrift::report {

std::string to_gitlab(const Report& report, Selection selection);

}  // namespace cldrift::report
