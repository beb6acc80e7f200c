// The options that say how to show a report, which `check` and `merge` share.
#pragma once

#include "report/report.h"
#include "tools/cli/command.h"

namespace cldrift::cli {

struct ReportOptions {
  std::string format = "text";
  std::string output;
  bool all = false;

  void declare(Command& command);
  // Writes the report, and gives the exit status.
  int deliver(const report::Report& report) const;
};

}  // namespace cldrift::cli
