#include "frontend/embedded/strings.h"

#include <llvm/ADT/StringRef.h>

namespace cldrift::frontend::embedded {
namespace {

String run_from(const Tokens& tokens, std::size_t first, Language language) {
  String string{first, first};
  for (std::size_t at = first; tokens[at].literal; at += tokens[at + 1].text == "+" ? 2 : 1) {
    const Literal& literal = tokens[at].literal.value();
    string.text += literal.text;
    string.end = at + 1;
    if (literal.is_formatted) string.use = Use::filled_in;
    // The host's own options say whether this is a backslash. OpenCL C reads the other trigraphs itself.
    if (language == Language::cpp && !literal.quoting.is_raw &&
        llvm::StringRef(tokens[at].text).contains("?\?/"))
      string.use = Use::ambiguous;
  }
  // It ends there only if the host passes no length.
  if (const llvm::StringRef rest = llvm::StringRef(string.text).split('\0').second;
      !rest.trim(llvm::StringRef(" \t\r\n\0", 5)).empty())
    string.use = Use::ambiguous;
  return string;
}

// An array is the lines of one program if a function runs on from one element into the next. Otherwise it may
// as well list several programs.
void take_lines(const Tokens& tokens, String& string) {
  String whole = string;
  const auto is_open = [](llvm::StringRef part) { return part.count('{') != part.count('}'); };
  bool runs_on = is_open(whole.text);
  while (tokens[whole.end].text == "," && tokens[whole.end + 1].literal) {
    const String next = run_from(tokens, whole.end + 1, Language::cpp);
    runs_on |= is_open(next.text) || llvm::StringRef(next.text).ltrim().starts_with("{");
    whole.text += next.text;
    whole.end = next.end;
    if (next.use != Use::as_written) whole.use = next.use;
  }
  if (!runs_on) return;
  string = std::move(whole);
  const std::size_t next = string.end + (tokens[string.end].text == "," ? 1 : 0);
  if (tokens[next + (is_one_of(tokens[next].text, {"NULL", "nullptr", "0"}) ? 1 : 0)].text != "}")
    string.use = Use::joined;
}

}  // namespace

std::vector<String> strings_in(const Tokens& tokens, Language language) {
  std::vector<String> strings;
  for (std::size_t at = 0; at < tokens.code.size(); ++at) {
    if (!tokens[at].literal) continue;
    String string = run_from(tokens, at, language);
    if (language == Language::cpp && tokens[at - 1].text == "{") take_lines(tokens, string);
    at = string.end - 1;
    const bool is_docstring = language == Language::python &&
                              is_one_of(tokens[string.first - 1].text, {"", ";"}) &&
                              is_one_of(tokens[string.end].text, {"", ";"});
    if (!is_docstring) strings.push_back(std::move(string));
  }
  return strings;
}

}  // namespace cldrift::frontend::embedded
