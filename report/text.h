// The report as a compiler would print it.
#pragma once

#include <string>

#include <fmt/color.h>

#include "report/report.h"

namespace cldrift::report {

struct TextStyle : Selection {
  bool colour = false;

  std::string painted(std::string_view text, fmt::text_style style) const {
    return colour ? fmt::format(style, "{}", text) : std::string(text);
  }
};

std::string to_text(const Report& report, TextStyle style);
// Only the errors, and one line for each thing that fails the gate.
std::string problems(const Report& report);

}  // namespace cldrift::report
