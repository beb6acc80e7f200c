// The report as a compiler would print it.
#pragma once

#include <string>

#include "report/report.h"

namespace cldrift::report {

struct TextStyle {
  bool colour = false;
  bool all = false;  // also low findings, every undecided site, and what proofs assume
};

std::string to_text(const Report& report, TextStyle style);

}  // namespace cldrift::report
