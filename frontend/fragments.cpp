#include "frontend/fragments.h"

#include <algorithm>
#include <span>

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

#include "frontend/raw_tokens.h"

namespace cldrift::frontend {
namespace {

using Tokens = std::span<const RawToken>;

bool is_keyword(const RawToken& token) {
  static const llvm::Regex known(
      "^(void|bool|size_t|const|unsigned|signed|extern|(__)?(global|local|constant|private)|"
      "(u?(char|short|int|long)|half|float|double)(2|3|4|8|16)?)$");
  return token.kind != RawToken::Kind::word || known.match(token.text);
}

// `head` is what stands before the name, and `rest` runs from the bracket after it to the end.
bool is_no_kernel(Tokens head, Tokens rest) {
  const auto says = [&](std::string_view word) {
    return std::ranges::count(head, word, &RawToken::text) != 0;
  };
  if (says("=") || says("static") || says("inline") || says("typedef")) return true;
  // A kernel returns nothing.
  if (std::ranges::adjacent_find(rest, [](const RawToken& word, const RawToken& next) {
        return word.text == "return" && next.text != ";";
      }) != rest.end())
    return !head.empty();
  return !head.empty() && (rest.back().text == ";" || std::ranges::all_of(head, is_keyword));
}

}  // namespace

bool mentions_kernels(const std::string& text) {
  return std::ranges::any_of(raw_tokens(text), [](const RawToken& token) {
    return token.kind == RawToken::Kind::word && llvm::StringRef(token.text).contains_insensitive("kernel");
  });
}

bool defines_no_kernel(const std::string& text) {
  const std::vector<RawToken> code = code_tokens(text);
  int depth = 0;
  std::size_t start = 0;
  std::size_t name = code.size();  // of the function or macro in the declaration at hand
  for (std::size_t at = 0; at < code.size(); ++at) {
    const std::string_view token = code[at].text;
    if (depth == 0 && token == "(" && at > start && code[at - 1].kind == RawToken::Kind::word)
      name = std::min(name, at - 1);
    depth += token == "(" || token == "{" ? 1 : (token == ")" || token == "}" ? -1 : 0);
    if (depth < 0) return false;
    if (depth > 0 || (token != ";" && token != "}" && at + 1 < code.size())) continue;
    if (name < at && !is_no_kernel(Tokens(&code[start], name - start), Tokens(&code[name + 1], at - name)))
      return false;
    start = at + 1;
    name = code.size();
  }
  return depth == 0;
}

}  // namespace cldrift::frontend
