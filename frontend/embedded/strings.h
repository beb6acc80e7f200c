// The strings of a host program.
#pragma once

#include <optional>

#include "frontend/embedded/tokens.h"

namespace cldrift::frontend::embedded {

// What the host does to a string before it can reach a compiler.
enum class Use : std::uint8_t {
  as_written,
  joined,       // with text that only the running host knows
  filled_in,    // as a format, or by replacing words
  conditional,  // the host's preprocessor picks its parts
  stringified,  // it is no literal, but the argument of a macro
  ambiguous,    // it has a trigraph, or goes on after a NUL
};

// How much is known of a value that a string has reached.
enum class Certainty : std::uint8_t {
  known,
  guessed,  // it may be the text, or anything else
  remade,  // it came back from a function that is not known, so if the driver gets it, it may be another text
  changed,  // it was made from a guess, which matters only if it may then be compiled
};

// How a text may get into another file: by a global variable, macro or function that gives it, or by a call.
struct Outlet {
  struct Argument {
    std::size_t position = 0;
    std::string keyword;

    auto operator<=>(const Argument&) const = default;
  };

  std::string name;
  bool is_read_at_home = false;
  std::optional<Argument> argument;  // then the name is of a function that this file does not define
  std::string module;                // the one that defines that function or the base, if an import says so
  std::string base;                  // a class whose methods may read the name as a member
  Certainty certainty = Certainty::known;

  auto operator<=>(const Outlet&) const = default;
};

// Literals that make one text: they are adjacent, or joined by `+`, or the lines in an array.
struct String {
  std::size_t first = 0;  // its tokens
  std::size_t end = 0;
  std::string text;
  Use use = Use::as_written;  // as far as its literals show
};

// In order, and without Python's docstrings.
std::vector<String> strings_in(const Tokens& tokens, Language language);

}  // namespace cldrift::frontend::embedded
