// A host program in C, C++ or Python, split into tokens, with its string literals decoded.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cldrift::frontend::embedded {

enum class Language : std::uint8_t { cpp, python };

// By the ending of the file's name.
std::optional<Language> language_of(const std::string& path);

// The bytes of the host that spell one byte of a string.
struct Spelling {
  unsigned begin = 0;
  unsigned end = 0;
};

// How more text has to be written into a literal.
struct Quoting {
  char quote = '"';
  bool is_raw = false;       // it knows no escapes
  bool holds_lines = false;  // the end of a line stands for itself
  bool is_ascii = false;     // it can hold nothing else
  std::string line_break;    // otherwise, what goes on to the host's next line after a `\n`
};

struct Literal {
  std::string text;
  std::vector<Spelling> spellings;  // one for each byte of the text
  Quoting quoting;
  bool is_formatted = false;  // an f-string
};

// The end of a directive, and of a statement in Python, is the token ";". Of directives, only `#define`
// keeps its tokens. Any other is the one token "#", but an `#include` within a statement is a word.
struct Token {
  std::string_view text;
  unsigned offset = 0;
  bool is_word = false;
  std::optional<Literal> literal;
};

struct Tokens {
  std::vector<Token> code;
  std::vector<Token> comments;
  std::vector<std::size_t> openings;

  // An empty token beyond either end, so that `at - 1` needs no test.
  const Token& operator[](std::size_t at) const;
  // The bracket that is open at a token, or that it closes; or else the number of tokens.
  std::size_t opening(std::size_t at) const { return at < code.size() ? openings[at] : code.size(); }
};

// The tokens point into the text.
Tokens tokens_of(const std::string& text, Language language);
Tokens tokens_of(std::string&& text, Language language) = delete;

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words);
// Counted from 1. Lines end as Clang ends them.
std::vector<unsigned> line_starts(std::string_view text);
unsigned line_at(const std::vector<unsigned>& starts, unsigned offset);

}  // namespace cldrift::frontend::embedded
