#include "frontend/embedded/strings.h"

#include <algorithm>
#include <map>

#include <llvm/ADT/StringRef.h>

namespace cldrift::frontend::embedded {
namespace {

bool is_filling_method(std::string_view name) {
  return is_one_of(name,
                   {"format", "format_map", "replace", "substitute", "safe_substitute", "render", "arg"});
}

class Reader {
 public:
  Reader(const Tokens& tokens, Language language) : tokens_(tokens), is_cpp_(language == Language::cpp) {
    for (std::size_t at = 0; at < tokens.code.size(); ++at)
      if (tokens[at].is_word) mentions_[text(at)].push_back(at);
  }

  std::vector<String> read() const {
    std::vector<String> strings;
    for (std::size_t at = 0; at < tokens_.code.size(); ++at) {
      if (!tokens_[at].literal) continue;
      String string = run_from(at);
      if (is_cpp_ && text(at - 1) == "{") take_lines(string);
      at = string.end - 1;
      const bool is_docstring =
          !is_cpp_ && is_one_of(text(string.first - 1), {"", ";"}) && is_one_of(text(string.end), {"", ";"});
      if (!is_docstring) strings.push_back(std::move(string));
    }
    for (String& string : strings) describe(string);
    return strings;
  }

 private:
  std::string_view text(std::size_t at) const { return tokens_[at].text; }

  String run_from(std::size_t first) const {
    String string{first, first};
    for (std::size_t at = first; tokens_[at].literal; at += text(at + 1) == "+" ? 2 : 1) {
      const Literal& literal = tokens_[at].literal.value();
      string.text += literal.text;
      string.end = at + 1;
      if (literal.is_formatted) string.use = Use::filled_in;
    }
    return string;
  }

  // An array is the lines of one program if a function runs on from one element into the next. Otherwise it
  // may as well list several programs.
  void take_lines(String& string) const {
    String whole = string;
    const auto is_open = [](llvm::StringRef part) { return part.count('{') != part.count('}'); };
    bool runs_on = is_open(whole.text);
    while (text(whole.end) == "," && tokens_[whole.end + 1].literal) {
      const String next = run_from(whole.end + 1);
      runs_on |= is_open(next.text) || llvm::StringRef(next.text).ltrim().starts_with("{");
      whole.text += next.text;
      whole.end = next.end;
    }
    if (!runs_on) return;
    string = std::move(whole);
    if (text(string.end + (text(string.end) == "," ? 1 : 0)) != "}") string.use = Use::joined;
  }

  bool is_in_filling_call(std::size_t first, std::size_t end) const {
    if (!is_one_of(text(first - 1), {"(", ","}) || !is_one_of(text(end), {")", ","})) return false;
    const std::size_t open = tokens_.opening(first);
    if (text(open) != "(") return false;
    const llvm::StringRef callee = text(open - 1);
    if (callee.ends_with("Template") ||
        is_one_of(callee, {"sub", "regex_replace", "replace_all", "from_string"}))
      return true;
    bool is_format = callee.contains_insensitive("printf") || callee.contains_insensitive("format");
    for (std::size_t at = open; at < first; ++at) is_format &= !tokens_[at].literal;
    return is_format && text(end) == ",";
  }

  // What happens to the value of these tokens, be they a string or its name.
  bool is_filled_in(std::size_t first, std::size_t end) const {
    return is_one_of(text(end), {"%", "%="}) || (text(end) == "." && is_filling_method(text(end + 1))) ||
           is_in_filling_call(first, end);
  }

  // Takes in brackets and calls that leave the program as it is.
  void widen(std::size_t& first, std::size_t& end) const {
    for (;;) {
      if (text(end) == "." && is_one_of(text(end + 1), {"strip", "lstrip", "rstrip"}) &&
          text(end + 3) == ")") {
        end += 4;
        continue;
      }
      if (text(first - 1) != "(" || text(end) != ")") return;
      const bool is_call = tokens_[first - 2].is_word && text(first - 2) != "return";
      if (is_call &&
          !is_one_of(text(first - 2), {"string", "string_view", "str", "dedent", "cleandoc", "QString"}))
        return;
      first -= is_call ? 2 : 1;
      ++end;
      while (is_call && is_one_of(text(first - 1), {".", "::"})) first -= 2;
    }
  }

  bool is_conditional(std::size_t first, std::size_t end) const {
    std::size_t before = first - 1;
    std::size_t after = end;
    while (text(before) == "#") --before;
    while (text(after) == "#") ++after;
    return (before != first - 1 && tokens_[before].literal) || (after != end && tokens_[after].literal);
  }

  bool is_joined(std::size_t first, std::size_t end) const {
    if (is_one_of(text(first - 1), {"+", "+=", "<<"}) || is_one_of(text(end), {"+", "<<"})) return true;
    if (const std::size_t open = tokens_.opening(first);
        open < first &&
        is_one_of(text(open - (text(open - 1) == "(" ? 2 : 1)), {"append", "join", "strcat", "strncat"}))
      return true;
    // Beside a literal, any other operand is a macro that gives more text.
    const bool follows_macro = (tokens_[first - 1].is_word && text(first - 2) != "define" &&
                                !is_one_of(text(first - 1), {"return", "else"})) ||
                               text(first - 1) == ")";
    return is_cpp_ && (follows_macro || tokens_[end].is_word);
  }

  // The token of the name that is given to what starts at `first`.
  std::size_t name_before(std::size_t first, String& string) const {
    std::size_t at = first - 1;
    if (text(at - 1) == "define") return at;
    if (is_cpp_ && is_one_of(text(at), {"{", "("}) && text(at - 1) == "=") --at;
    const bool is_declared = is_cpp_ && is_one_of(text(at), {"{", "("}) && text(at - 2) != "return" &&
                             (tokens_[at - 2].is_word || text(at - 2) == "*");
    if (!is_declared && !is_one_of(text(at), {"=", "+=", "<<"})) return tokens_.code.size();
    if (text(--at) == "]") {
      const std::size_t open = tokens_.opening(at);
      string.has_fixed_size = is_cpp_ && open + 1 < at && text(open - 2) != "*" && text(open - 3) != "*";
      at = open - 1;
    }
    return !is_cpp_ && text(at - 1) == ":" && text(at) == "str" ? at - 2 : at;
  }

  // Where a name is set several times, only what comes before the next time bears on this value.
  Use later_use(std::size_t name) const {
    const std::vector<std::size_t>& all = mentions_.at(text(name));
    const auto is_set = [&](std::size_t at) { return at != name && text(at + 1) == "="; };
    const bool is_reused = std::ranges::any_of(all, is_set);
    for (const std::size_t at : all) {
      if (at == name || (at < name && is_reused)) continue;
      if (is_set(at) && tokens_[at + 2].literal) break;
      std::size_t first = at;
      std::size_t end = at + 1;
      while (text(first - 1) == ".") first -= 2;
      if (text(end) == "." && text(end + 1) == "c_str") end += 4;
      widen(first, end);
      if (is_filled_in(first, end)) return Use::filled_in;
      if (text(end) == "+=" || (text(end) == "." && is_one_of(text(end + 1), {"append", "insert"})))
        return Use::joined;
    }
    return Use::as_written;
  }

  void describe(String& string) const {
    std::size_t first = string.first;
    std::size_t end = string.end;
    widen(first, end);
    const std::size_t name = name_before(first, string);
    if (tokens_[name].is_word) string.name = text(name);
    if (string.use != Use::as_written) return;
    if (is_filled_in(first, end))
      string.use = Use::filled_in;
    else if (is_conditional(first, end))
      string.use = Use::conditional;
    else if (is_joined(first, end))
      string.use = Use::joined;
    else if (!string.name.empty())
      string.use = later_use(name);
  }

  const Tokens& tokens_;
  bool is_cpp_;
  std::map<std::string_view, std::vector<std::size_t>> mentions_;
};

}  // namespace

std::vector<String> strings_in(const Tokens& tokens, Language language) {
  return Reader(tokens, language).read();
}

}  // namespace cldrift::frontend::embedded
