#include "frontend/names.h"

#include <algorithm>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include "frontend/raw_tokens.h"

namespace cldrift::frontend {
namespace {

using llvm::is_contained;
using Words = std::initializer_list<std::string_view>;

// Without comments. The lexer leaves the end of a spliced line in the token that follows it.
class Code {
 public:
  explicit Code(const std::string& text) : tokens(raw_tokens(text)) {
    std::erase_if(tokens, [](const RawToken& token) { return token.kind == RawToken::Kind::comment; });
    for (RawToken& token : tokens)
      if (token.text.starts_with('\\')) token.text.remove_prefix(token.text.find_last_of("\r\n") + 1);
  }

  // Empty beyond either end.
  std::string_view text(std::size_t at) const { return at < tokens.size() ? tokens[at].text : ""; }
  bool is(std::size_t at, Words words) const { return is_contained(words, text(at)); }
  bool is_word(std::size_t at) const { return at < tokens.size() && tokens[at].kind == RawToken::Kind::word; }
  // A word that can be part of a declaration.
  bool is_name(std::size_t at) const {
    return is_word(at) && !is(at, {"return", "else", "do", "case", "goto", "sizeof", "if", "for", "while"});
  }
  std::size_t after_brackets(std::size_t at) const {
    for (int depth = 0; at < tokens.size(); ++at) {
      depth += text(at) == "(" ? 1 : (text(at) == ")" ? -1 : 0);
      if (depth == 0) return at + 1;
    }
    return at;
  }

  std::vector<RawToken> tokens;
};

bool is_kernel_keyword(std::string_view word) {
  return is_contained(Words{"kernel", "__kernel", "KERNEL"}, word);
}

// Goes through the code outside directives. Each arm of a conditional starts as the first one did.
class DeclarationReader {
 public:
  DeclarationReader(Code code, Names& names) : code_(std::move(code)), names_(names) {
    std::vector<RawToken> kept;
    for (std::size_t at = 0; at < code_.tokens.size(); ++at) {
      const RawToken& token = code_.tokens[at];
      if (token.starts_directive) directives_.emplace(kept.size(), token);
      if (token.text == "__attribute__" && token.directive.empty())
        at = code_.after_brackets(at + 1) - 1;
      else if (token.directive.empty())
        kept.push_back(token);
    }
    code_.tokens = std::move(kept);
  }

  void read() {
    std::vector<std::vector<Level>> at_conditional;
    for (std::size_t at = 0; at < code_.tokens.size(); ++at) {
      for (const auto& [position, directive] : llvm::make_range(directives_.equal_range(at))) {
        if (directive.opens_conditional()) at_conditional.push_back(levels_);
        if (directive.divides_conditional() && !at_conditional.empty()) levels_ = at_conditional.back();
        if (directive.closes_conditional() && !at_conditional.empty()) at_conditional.pop_back();
      }
      if (code_.is_name(at) && is_declared(at)) declare(at);
      if (code_.is(at, {";"})) levels_.back().declares = false;
      if (code_.is(at, {"(", "[", "{"})) levels_.push_back({at});
      if (code_.is(at, {")", "]", "}"}) && levels_.size() > 1) levels_.pop_back();
    }
  }

 private:
  struct Level {
    std::size_t opening = SIZE_MAX;
    bool declares = false;  // so a comma leads to the next declarator
  };

  bool is_in_enum() const {
    const std::size_t at = levels_.back().opening;
    return code_.is(at, {"{"}) && (code_.is(at - 1, {"enum"}) || code_.is(at - 2, {"enum"}));
  }

  // `a * b` declares `b` only where no expression would start so.
  bool starts_declaration(std::size_t at) const {
    const std::size_t opening = levels_.back().opening;
    if (code_.is(at - 1, {"(", ","}))
      return code_.is(opening, {"("}) && (levels_.size() == 2 || code_.is(opening - 1, {"for"}));
    return code_.is_name(at - 1) || code_.is(at - 1, {"", ";", "}"}) ||
           (code_.is(at - 1, {"{"}) && !code_.is(at - 2, {"=", ",", "{"}));
  }

  bool is_declared(std::size_t at) {
    if (is_in_enum()) return code_.is(at - 1, {"{", ","});
    if (code_.is(at - 1, {"struct", "union", "enum"})) return code_.is(at + 1, {"{"});
    if (!code_.is(at + 1, {"=", ";", ",", ")", "[", "("})) return false;
    std::size_t type = at - 1;
    while (code_.is(type, {"*", "const", "restrict", "__restrict", "volatile"})) --type;
    if (code_.is(type, {","})) return levels_.back().declares && !code_.is(levels_.back().opening, {"("});
    if (code_.is(type, {"}"})) return levels_.size() == 1 && code_.is(at + 1, {";", ",", "["});
    if (!code_.is_name(type) || (code_.is(type + 1, {"*"}) && !starts_declaration(type))) return false;
    // A type such as `const` or `T` in a cast is followed by a bracket too.
    if (code_.is(at + 1, {")"}) && levels_.size() > 2) return false;
    names_.types.emplace(code_.text(type));
    return true;
  }

  void declare(std::size_t at) {
    const std::string name(code_.text(at));
    const bool is_function = code_.is(at + 1, {"("});
    levels_.back().declares = !is_function;
    if (levels_.size() > (is_in_enum() ? 2 : 1))
      names_.locals.insert(name);
    else if (!is_function || code_.is(code_.after_brackets(at + 1), {"{"}))
      names_.defined.emplace(name, is_function ? Names::Kind::function : Names::Kind::other);
  }

  Code code_;
  Names& names_;
  std::multimap<std::size_t, RawToken> directives_;  // by the token that follows
  std::vector<Level> levels_{{}};
};

void read_words(const Code& code, Names& names) {
  std::set<std::string_view> parameters;
  for (std::size_t at = 0; at < code.tokens.size(); ++at) {
    const RawToken& token = code.tokens[at];
    if (token.starts_directive || token.directive.empty()) parameters.clear();
    if (token.starts_directive && token.directive == "define" && code.is_word(at + 2)) {
      at += 2;
      names.defined.emplace(code.text(at), Names::Kind::macro);
      if (code.is(at + 1, {"("}) && code.tokens[at + 1].offset == code.tokens[at].end())
        for (const std::size_t end = code.after_brackets(at + 1); at + 1 < end;)
          parameters.insert(code.text(++at));
    } else if (code.is_word(at) && !code.is(at - 1, {".", "->"}) && !parameters.contains(token.text)) {
      const bool is_test = token.directive.starts_with("if") || token.directive == "elif";
      if (is_test && token.text != token.directive && token.text != "defined")
        names.tested.emplace(token.text);
      if (token.directive.empty() || token.directive == "define") names.needed.emplace(token.text);
    }
  }
}

// Of `#ifdef A`, `#if A` and `#if defined(A)`, which may go on with `||`.
std::string_view macro_asked_for(const Code& code, std::size_t hash) {
  if (!code.is(hash + 1, {"if", "ifdef", "elif", "elifdef"})) return "";
  std::size_t at = hash + 2;
  while (code.is(at, {"defined", "("})) ++at;
  std::size_t next = at + 1;
  while (code.is(next, {")"})) ++next;
  const bool ends = next >= code.tokens.size() || code.tokens[next].starts_directive ||
                    code.tokens[next].directive.empty() || code.is(next, {"||"});
  return code.is_word(at) && ends ? code.text(at) : "";
}

void read_guards(const Code& code, Names& names) {
  std::vector<std::string_view> open;
  for (std::size_t at = 0; at < code.tokens.size(); ++at) {
    const RawToken& token = code.tokens[at];
    if (token.opens_conditional()) open.push_back(macro_asked_for(code, at));
    if (token.divides_conditional() && !open.empty()) open.back() = "";
    if (token.closes_conditional() && !open.empty()) open.pop_back();
    if (!is_kernel_keyword(token.text)) continue;
    for (const std::string_view guard : open)
      if (!guard.empty() && !is_contained(names.guards, guard)) names.guards.emplace_back(guard);
  }
}

void read_alternatives(const Code& code, Names& names) {
  std::vector<std::vector<std::string>> open;
  for (std::size_t at = 0; at < code.tokens.size(); ++at) {
    const RawToken& token = code.tokens[at];
    if (token.opens_conditional()) open.emplace_back();
    if (open.empty() || !token.starts_directive) continue;
    if (const std::string_view name = macro_asked_for(code, at); !name.empty())
      open.back().emplace_back(name);
    if (!token.closes_conditional()) continue;
    if (open.back().size() > 1) names.alternatives.push_back(open.back());
    open.pop_back();
  }
}

}  // namespace

Names names_in(const std::string& text) {
  const Code code(text);
  Names names;
  DeclarationReader(code, names).read();
  read_words(code, names);
  read_guards(code, names);
  read_alternatives(code, names);
  std::erase_if(names.needed, [&](const std::string& name) {
    return names.defined.contains(name) || names.locals.contains(name);
  });
  return names;
}

std::vector<KernelHead> kernel_heads_in(const std::string& text) {
  std::vector<KernelHead> heads;
  if (!llvm::StringRef(text).contains_insensitive("kernel")) return heads;
  // Clang takes a no-break space for a space, but not when it only splits a text.
  const std::string spaced = llvm::join(llvm::split(text, "\xc2\xa0"), "  ");
  const Code code(spaced);
  for (std::size_t keyword = 0; keyword < code.tokens.size(); ++keyword) {
    const RawToken& token = code.tokens[keyword];
    if (!is_kernel_keyword(token.text)) continue;
    bool says_void = code.is(keyword - 1, {"void"});
    std::size_t at = keyword + 1;
    for (; at < code.tokens.size(); ++at) {
      if (code.is(at, {"__attribute__"}))
        at = code.after_brackets(at + 1) - 1;
      else if (code.is(at, {"void"}))
        says_void = true;
      else if (code.tokens[at].directive == token.directive && !code.is(at, {"inline"}))
        break;
    }
    const bool is_named = code.is_word(at);
    if (says_void && code.is(at + (is_named ? 1 : 0), {"", "(", "{", "%", "##", "@", "<%"}) &&
        (is_named || !code.is(at, {"("})))
      heads.push_back({std::string(is_named ? code.text(at) : ""), token.offset});
  }
  return heads;
}

bool mentions(std::string_view text, std::string_view name) {
  const auto is_in_word = [&](std::size_t at) {
    return at < text.size() && (llvm::isAlnum(text[at]) || text[at] == '_');
  };
  for (std::size_t at = text.find(name); at != std::string_view::npos; at = text.find(name, at + 1))
    if (!is_in_word(at - 1) && !is_in_word(at + name.size())) return true;
  return false;
}

}  // namespace cldrift::frontend
