// Checks the text of one open file, and says what to show in it. This knows nothing of Clang.
#pragma once

#include <future>

#include "report/report.h"

namespace cldrift::clangd {

struct Document {
  std::string path;  // absolute, like the paths among the options
  std::string_view text;
  std::vector<std::string> build_options;
  bool has_errors = false;  // that the user sees already
};

struct Diagnostic {
  report::Place place;  // always in the open file, since clangd drops all others
  std::string message;
  bool is_error = false;
  std::vector<report::Note> notes;
  std::vector<report::Fix> fixes;  // whose edits are all in the open file
};

// Never throws: a check that fails gives one diagnostic that says so.
std::vector<Diagnostic> diagnose(const Document& document, std::future<report::Report> report);

// It runs while clangd parses the same text.
std::future<report::Report> start_check(const Document& document);

}  // namespace cldrift::clangd
