#include "tools/cli/report_options.h"

#include <cstdlib>
#include <iostream>

#include <unistd.h>

#include "report/json.h"
#include "report/text.h"

namespace cldrift::cli {

void ReportOptions::declare(Command& command) {
  command.options.push_back(
      {"--format", &format, "text|json", "JSON always holds every finding, with its witness"});
  command.options.push_back({"-o", &output, "FILE", "Write to this file instead of standard output"});
  command.options.push_back(
      {"--all", &all, "", "Also show low findings, every undecided site, and what proofs assume"});
}

int ReportOptions::deliver(const report::Report& report) const {
  const bool colour = output.empty() && isatty(STDOUT_FILENO) != 0 && std::getenv("NO_COLOR") == nullptr;
  write(format == "json" ? report::to_json(report) : report::to_text(report, {colour, all}), output);
  // Where the report is not text on standard output, a person still has to learn what went wrong.
  if (format != "text" || !output.empty())
    for (const report::File& file : report.files)
      for (const report::Error& error : file.errors) std::cerr << error.rendered;
  return report.has_errors() ? exit_wrong_call : exit_ran;
}

}  // namespace cldrift::cli
