// The strings of a host program, and what the host does to each before it can reach a compiler.
#pragma once

#include "frontend/embedded/tokens.h"

namespace cldrift::frontend::embedded {

enum class Use : std::uint8_t {
  as_written,
  joined,       // with text that only the running host knows
  filled_in,    // as a format, or by replacing words
  conditional,  // the host's preprocessor picks its parts
  stringified,  // it is no literal, but the argument of a macro
};

// Literals that make one text: they are adjacent, or joined by `+`, or the lines in an array.
struct String {
  std::size_t first = 0;  // its tokens
  std::size_t end = 0;
  std::string text;
  std::string name;  // of the variable or macro that holds it
  Use use = Use::as_written;
  bool has_fixed_size = false;  // as in `char source[400]`
};

// Without Python's docstrings.
std::vector<String> strings_in(const Tokens& tokens, Language language);

}  // namespace cldrift::frontend::embedded
