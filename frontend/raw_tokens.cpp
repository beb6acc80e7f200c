#include "frontend/raw_tokens.h"

#include <clang/Lex/Lexer.h>

namespace cldrift::frontend {

std::vector<RawToken> raw_tokens(const std::string& text) {
  using Kind = RawToken::Kind;
  clang::LangOptions language;
  language.CPlusPlus = language.CPlusPlus11 = language.LineComment = language.RawStringLiterals = true;
  clang::Lexer lexer({}, language, text.data(), text.data(), text.data() + text.size());
  lexer.SetCommentRetentionState(true);
  std::vector<RawToken> tokens;
  std::string_view directive;
  std::size_t hash = 0;
  bool is_first_on_line = true;
  clang::Token token;
  for (lexer.LexFromRawLexer(token); token.isNot(clang::tok::eof); lexer.LexFromRawLexer(token)) {
    const auto offset = static_cast<unsigned>(lexer.getBufferLocation() - text.data() - token.getLength());
    RawToken read{Kind::other, std::string_view(text).substr(offset, token.getLength()), offset};
    if (token.isAtStartOfLine()) directive = {};
    is_first_on_line |= token.isAtStartOfLine();
    if (token.is(clang::tok::comment)) read.kind = Kind::comment;
    if (token.is(clang::tok::raw_identifier)) read.kind = Kind::word;
    if (directive == "#" && read.kind == Kind::word) directive = tokens[hash].directive = read.text;
    if (is_first_on_line && token.is(clang::tok::hash)) {
      directive = "#";
      hash = tokens.size();
      read.starts_directive = true;
    }
    is_first_on_line &= read.kind == Kind::comment;
    read.directive = directive;
    tokens.push_back(read);
  }
  return tokens;
}

std::vector<RawToken> code_tokens(const std::string& text) {
  std::vector<RawToken> code;
  bool in_attribute = false;
  int depth = 0;
  for (const RawToken& token : raw_tokens(text)) {
    if (token.kind == RawToken::Kind::comment || !token.directive.empty()) continue;
    if (token.text == "__attribute__") {
      in_attribute = true;
    } else if (in_attribute) {
      depth += token.text == "(" ? 1 : (token.text == ")" ? -1 : 0);
      in_attribute = depth > 0;
    } else {
      code.push_back(token);
    }
  }
  return code;
}

}  // namespace cldrift::frontend
