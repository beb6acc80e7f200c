// A text split into tokens as it is written, with its comments and without preprocessing.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace cldrift::frontend {

struct RawToken {
  enum class Kind : std::uint8_t { word, comment, other };

  Kind kind = Kind::other;
  std::string_view text;
  unsigned offset = 0;
  // Of a token in a directive, that directive's name, such as "ifdef". A lone `#` has the name "#".
  std::string_view directive;
  bool starts_directive = false;

  unsigned end() const { return offset + static_cast<unsigned>(text.size()); }
  bool opens_conditional() const { return starts_directive && directive.starts_with("if"); }
  bool divides_conditional() const { return starts_directive && directive.starts_with("el"); }
  bool closes_conditional() const { return starts_directive && directive == "endif"; }
};

// C++'s raw strings are one token each. The tokens point into the text.
std::vector<RawToken> raw_tokens(const std::string& text);
std::vector<RawToken> raw_tokens(std::string&& text) = delete;
// Without comments and directives, and without attributes, which would look like calls.
std::vector<RawToken> code_tokens(const std::string& text);
std::vector<RawToken> code_tokens(std::string&& text) = delete;

}  // namespace cldrift::frontend
