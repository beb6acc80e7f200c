#include "report/markup.h"

namespace cldrift::report {

Markup escaped(std::string_view text) {
  Markup safe;
  safe.html.reserve(text.size());
  for (const char c : text) {
    switch (c) {
      case '&': safe.html += "&amp;"; break;
      case '<': safe.html += "&lt;"; break;
      case '>': safe.html += "&gt;"; break;
      case '"': safe.html += "&quot;"; break;
      case '\'': safe.html += "&#39;"; break;
      default: safe.html += c;
    }
  }
  return safe;
}

}  // namespace cldrift::report
