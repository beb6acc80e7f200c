#include "frontend/embedded/tokens.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>

#include "frontend/raw_tokens.h"

namespace cldrift::frontend::embedded {
namespace {

using llvm::StringRef;

// The length of the line's end that the text starts with.
unsigned newline_in(StringRef text) {
  if (text.starts_with("\r\n")) return 2;
  return text.starts_with("\n") || text.starts_with("\r") ? 1 : 0;
}

bool is_in_word(char byte) { return llvm::isAlnum(byte) || byte == '_' || (byte & 0x80) != 0; }

// What an escape stands for, and its length. `rest` starts at its backslash.
std::pair<std::string, std::size_t> escape_in(StringRef rest, Language language, bool is_bytes) {
  const StringRef after = rest.drop_front();
  if (const unsigned newline = newline_in(after); newline != 0 || after.empty()) return {"", 1 + newline};
  constexpr StringRef letters = "abfnrtv\\'\"";
  if (const std::size_t at = letters.find(after[0]); at != StringRef::npos)
    return {{"\a\b\f\n\r\t\v\\'\""[at]}, 2};
  unsigned value = 0;
  if (const StringRef octal = after.take_front(3).take_while([](char c) { return c >= '0' && c <= '7'; });
      !octal.getAsInteger(8, value))
    return {{static_cast<char>(value)}, 1 + octal.size()};
  const std::size_t most =
      after[0] == 'x' ? (language == Language::python ? 2 : StringRef::npos) : (after[0] == 'u' ? 4 : 8);
  if (const StringRef hex = after.drop_front().take_front(most).take_while(llvm::isHexDigit);
      StringRef(is_bytes ? "x" : "xuU").contains(after[0]) && !hex.getAsInteger(16, value)) {
    std::array<char, UNI_MAX_UTF8_BYTES_PER_CODE_POINT> bytes{static_cast<char>(value)};
    char* end = bytes.data();
    if (after[0] == 'x' || !llvm::ConvertCodePointToUTF8(value, end)) end = bytes.data() + 1;
    return {{bytes.data(), end}, 2 + hex.size()};
  }
  return language == Language::python ? std::pair<std::string, std::size_t>("\\", 1)
                                      : std::pair<std::string, std::size_t>({after[0]}, 2);
}

// The length of the backslash and end of a line that C takes out, even with blanks between them.
std::size_t splice_in(StringRef text) {
  if (!text.starts_with("\\")) return 0;
  const StringRef after = text.drop_front().ltrim(" \t");
  return newline_in(after) == 0 ? 0 : text.size() - after.size() + newline_in(after);
}

// `body` lies within `host`. Both languages read every end of a line as `\n`, and C splices lines before it
// reads escapes.
Literal decoded(StringRef host, StringRef body, Quoting quoting, Language language) {
  Literal literal{.quoting = std::move(quoting)};
  const bool splices = language == Language::cpp && !literal.quoting.is_raw;
  std::string spliced;
  std::vector<unsigned> offsets;
  for (std::size_t at = 0; at < body.size();) {
    if (const std::size_t splice = splices ? splice_in(body.substr(at)) : 0) {
      at += splice;
      continue;
    }
    offsets.push_back(static_cast<unsigned>(body.data() - host.data() + at));
    spliced += body[at++];
  }
  for (std::size_t at = 0; at < spliced.size();) {
    const StringRef rest = StringRef(spliced).substr(at);
    std::pair<std::string, std::size_t> next{{rest[0]}, 1};
    if (const unsigned newline = newline_in(rest))
      next = {"\n", newline};
    else if (rest[0] == '\\' && !literal.quoting.is_raw)
      next = escape_in(rest, language, literal.quoting.is_ascii);
    literal.text += next.first;
    literal.spellings.resize(literal.text.size(), {offsets[at], offsets[at + next.second - 1] + 1});
    at += next.second;
  }
  return literal;
}

// A literal that already runs over lines goes on so. Any other is closed, and the next one starts below it.
std::string line_break_for(StringRef host, StringRef spelled, StringRef opening, bool needs_backslash) {
  constexpr std::size_t max_indent = 60;
  if (spelled.find_first_of("\r\n") != StringRef::npos) return "\\\n";
  StringRef before = host.take_front(spelled.data() - host.data()).take_back(max_indent);
  before = before.substr(before.find_last_of("\r\n") + 1);
  std::string indent = before.str();
  std::ranges::replace_if(indent, [](char byte) { return byte != '\t'; }, ' ');
  return opening.back() + std::string(needs_backslash ? " \\\n" : "\n") + indent + opening.str();
}

std::optional<Literal> cpp_literal(StringRef host, StringRef spelled, bool is_in_directive) {
  StringRef rest = spelled;
  // A host narrows a wide string before it passes it.
  if (!rest.consume_front("u8") && StringRef("LuU").contains(rest.take_front())) rest = rest.substr(1);
  const bool is_raw = rest.consume_front("R");
  if (!rest.consume_front("\"") || !rest.contains('"')) return std::nullopt;
  const StringRef body = rest.take_front(rest.rfind('"'));
  if (is_raw)
    return decoded(host, body.slice(body.find('(') + 1, body.rfind(')')),
                   {.is_raw = true, .holds_lines = !is_in_directive}, Language::cpp);
  const StringRef opening = spelled.drop_back(rest.size());
  return decoded(host, body, {.line_break = line_break_for(host, spelled, opening, is_in_directive)},
                 Language::cpp);
}

// Without the arms of `#if 0`.
std::vector<RawToken> live_tokens(const std::string& text) {
  const std::vector<RawToken> all = raw_tokens(text);
  std::vector<RawToken> live;
  int dead = 0;
  for (std::size_t at = 0; at < all.size(); ++at) {
    const RawToken& token = all[at];
    const bool is_never = token.directive == "if" && at + 2 < all.size() && all[at + 2].text == "0" &&
                          (at + 3 == all.size() || all[at + 3].text != "||");
    if (token.opens_conditional() && (dead > 0 || is_never)) ++dead;
    if ((token.closes_conditional() && dead > 0) || (token.divides_conditional() && dead == 1)) --dead;
    if (dead == 0) live.push_back(token);
  }
  return live;
}

Tokens cpp_tokens(const std::string& text) {
  Tokens tokens;
  bool is_in_define = false;
  for (const RawToken& raw : live_tokens(text)) {
    StringRef spelled = raw.text;
    while (const std::size_t splice = splice_in(spelled)) spelled = spelled.drop_front(splice);
    const auto offset = static_cast<unsigned>(spelled.data() - text.data());
    if (raw.kind == RawToken::Kind::comment) {
      tokens.comments.push_back({spelled, offset});
      continue;
    }
    if (is_in_define && (raw.starts_directive || raw.directive.empty())) tokens.code.push_back({";", offset});
    is_in_define = raw.directive == "define";
    if (raw.directive.empty() || is_in_define) {
      tokens.code.push_back(
          {spelled, offset, raw.kind == RawToken::Kind::word, cpp_literal(text, spelled, is_in_define)});
    } else if (raw.starts_directive) {
      const bool is_operand =
          raw.directive == "include" && !is_one_of(tokens[tokens.code.size() - 1].text, {"", ";", "}", "#"});
      tokens.code.push_back({is_operand ? "#include" : "#", offset, is_operand});
    }
  }
  return tokens;
}

// `rest` starts at the literal's prefix. One that is not closed runs to the end of its line, or of the file.
Token python_literal(StringRef host, StringRef rest, std::size_t prefix_size, bool is_in_brackets) {
  const std::string prefix = rest.take_front(prefix_size).lower();
  const char quote = rest[prefix_size];
  const bool is_triple = rest.substr(prefix_size).starts_with(std::string(3, quote));
  const std::string closing(is_triple ? 3 : 1, quote);
  const std::size_t begin = prefix_size + closing.size();
  std::size_t end = begin;
  while (end < rest.size() && !rest.substr(end).starts_with(closing) &&
         (is_triple || newline_in(rest.substr(end)) == 0))
    end += rest[end] == '\\' ? 1 + std::max(newline_in(rest.substr(end + 1)), 1U) : 1;
  const StringRef spelled =
      rest.take_front(end + (rest.substr(end).starts_with(closing) ? closing.size() : 0));
  const auto has = [&](char letter) { return prefix.find(letter) != std::string::npos; };
  const Quoting quoting{quote, has('r'), is_triple, has('b'),
                        line_break_for(host, spelled, rest.take_front(begin), !is_in_brackets)};
  Literal literal = decoded(host, rest.slice(begin, end), quoting, Language::python);
  literal.is_formatted = has('f') || has('t');
  return {spelled, static_cast<unsigned>(rest.data() - host.data()), false, std::move(literal)};
}

Token python_token(StringRef host, StringRef rest, bool is_in_brackets) {
  const auto offset = static_cast<unsigned>(rest.data() - host.data());
  const StringRef word = rest.take_while(is_in_word);
  if (const StringRef next = rest.substr(word.size(), 1);
      (next == "\"" || next == "'") &&
      is_one_of(word.lower(), {"", "r", "b", "u", "f", "t", "rb", "br", "rf", "fr", "rt", "tr"}))
    return python_literal(host, rest, word.size(), is_in_brackets);
  if (llvm::isDigit(rest[0])) {
    std::size_t end = 1;
    while (end < rest.size() &&
           (is_in_word(rest[end]) || rest[end] == '.' ||
            (StringRef("+-").contains(rest[end]) && llvm::toLower(rest[end - 1]) == 'e')))
      ++end;
    return {rest.take_front(end), offset};
  }
  if (!word.empty()) return {word, offset, true};
  return {rest.take_front(StringRef("+-*/%=<>!").contains(rest[0]) && rest.substr(1, 1) == "=" ? 2 : 1),
          offset};
}

Tokens python_tokens(const std::string& text) {
  Tokens tokens;
  int depth = 0;
  for (StringRef rest = text; !rest.empty();) {
    const auto offset = static_cast<unsigned>(rest.data() - text.data());
    std::size_t size = 1;
    if (rest[0] == '#') {
      size =
          tokens.comments.emplace_back(Token{rest.slice(0, rest.find_first_of("\r\n")), offset}).text.size();
    } else if (rest[0] == '\\') {
      size += newline_in(rest.drop_front());
    } else if (newline_in(rest) != 0 && depth == 0) {
      tokens.code.push_back({";", offset});
    } else if (!llvm::isSpace(rest[0])) {
      const std::string_view token = tokens.code.emplace_back(python_token(text, rest, depth > 0)).text;
      if (is_one_of(token, {"(", "[", "{"})) ++depth;
      if (is_one_of(token, {")", "]", "}"}) && depth > 0) --depth;
      size = token.size();
    }
    rest = rest.substr(size);
  }
  return tokens;
}

}  // namespace

std::optional<Language> language_of(const std::string& path) {
  const std::string ending = StringRef(std::filesystem::path(path).extension().string()).lower();
  if (ending == ".py" || ending == ".pyx") return Language::python;
  if (is_one_of(ending, {".c", ".cc", ".cpp", ".cxx", ".c++", ".h", ".hh", ".hpp", ".hxx", ".inc", ".inl",
                         ".ipp", ".tpp", ".m", ".mm", ".cu", ".cuh", ".hip"}))
    return Language::cpp;
  return std::nullopt;
}

const Token& Tokens::operator[](std::size_t at) const {
  static const Token none;
  return at < code.size() ? code[at] : none;
}

Tokens tokens_of(const std::string& text, Language language) {
  Tokens tokens = language == Language::python ? python_tokens(text) : cpp_tokens(text);
  std::vector<std::size_t> open{tokens.code.size()};
  for (std::size_t at = 0; at < tokens.code.size(); ++at) {
    tokens.openings.push_back(open.back());
    if (is_one_of(tokens[at].text, {"(", "[", "{"})) open.push_back(at);
    if (is_one_of(tokens[at].text, {")", "]", "}"}) && open.size() > 1) open.pop_back();
  }
  return tokens;
}

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

std::vector<unsigned> line_starts(std::string_view text) {
  std::vector<unsigned> starts{0};
  for (unsigned at = 0; at < text.size(); ++at)
    if (newline_in(text.substr(at)) == 1) starts.push_back(at + 1);
  return starts;
}

unsigned line_at(const std::vector<unsigned>& starts, unsigned offset) {
  return static_cast<unsigned>(std::ranges::upper_bound(starts, offset) - starts.begin());
}

}  // namespace cldrift::frontend::embedded
