#include "report/html_page.h"

#include <map>

namespace cldrift::report {
namespace {

Markup asset(std::string_view name) {
  static const std::map<std::string_view, std::string_view> assets{
#include "assets.inc"
  };
  return {std::string(assets.at(name))};
}

}  // namespace

// The policy holds the page to what is in it.
std::string page_of(std::string_view title, const Markup& body, std::string_view script) {
  return html(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{}</title><style>{}</style></head>
<body>{}<script>{}</script></body></html>
)",
              title, asset("page.css"), body, asset(script))
      .html;
}

}  // namespace cldrift::report
