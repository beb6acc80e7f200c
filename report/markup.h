// HTML in which text stays text: a string can enter it only by being escaped.
#pragma once

#include <string>
#include <type_traits>

#include <fmt/core.h>

namespace cldrift::report {

struct Markup {
  std::string html;

  Markup& operator+=(const Markup& more) {
    html += more.html;
    return *this;
  }
  bool empty() const { return html.empty(); }
};

// Safe between tags, and in an attribute with quotes.
Markup escaped(std::string_view text);

// Fills the `{}` of a literal pattern. Markup and numbers go in as they are, and all else is escaped.
template <class... Args>
Markup html(const char* pattern, const Args&... args) {
  const auto safe = []<class Arg>(const Arg& arg) {
    if constexpr (std::is_same_v<Arg, Markup>)
      return std::string_view(arg.html);
    else if constexpr (std::is_arithmetic_v<Arg> && !std::is_same_v<Arg, char>)
      return arg;
    else
      return escaped(arg).html;
  };
  return {fmt::format(fmt::runtime(pattern), safe(args)...)};
}

}  // namespace cldrift::report
