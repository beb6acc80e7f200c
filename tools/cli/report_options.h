// The options that say what to do with a report, which `check` and `merge` share.
#pragma once

#include "report/report.h"
#include "tools/cli/command.h"

namespace cldrift::cli {

struct ReportOptions {
  std::string format = "text";
  std::string output;
  std::string severity;
  std::string new_baseline;
  bool all = false;

  void declare(Command& command);
  report::Severity least() const;
  // Whether the report has every kernel of its files.
  enum class Covers : std::uint8_t { whole_files, some_kernels };
  // Writes the report, and gives the exit status.
  int deliver(const report::Report& report, Covers covers = Covers::whole_files) const;

 private:
  std::string rendered(const report::Report& report) const;
  void write_baseline(const report::Report& report, Covers covers) const;
};

}  // namespace cldrift::cli
