#include "frontend/annotations.h"

#include <algorithm>
#include <optional>
#include <span>

#include <llvm/ADT/StringExtras.h>

#include "frontend/raw_tokens.h"
#include "ir/request.h"

namespace cldrift::frontend {
namespace {

using llvm::StringRef;

constexpr unsigned max_slips = 2;

// What may stand before an annotation on its line: the decoration of comments, and non-breaking spaces.
constexpr StringRef decoration = "*!<@[\\#-= \t\xc2\xa0";

bool in_word(char byte) { return llvm::isAlnum(byte) || byte == '-' || byte == '_'; }

unsigned slips_from_a_verb(StringRef word) {
  unsigned least = max_slips + 1;
  for (const std::string_view verb : ir::annotation_verbs)
    least = std::min(least, word.edit_distance_insensitive(verb));
  return least;
}

// What the line states, if it starts with a marker. Without the exact word and its colon, what follows has to
// tell it from a sentence about cldrift.
std::optional<StringRef> after_marker(StringRef line) {
  const StringRef marker = line.take_while(in_word);
  StringRef rest = line.drop_front(marker.size()).ltrim("] \t\xc2\xa0");
  const bool has_colon = rest.consume_front(":");
  rest = rest.ltrim(has_colon ? " \t\xc2\xa0" : ";,-= \t\xc2\xa0").split("//").first.rtrim();
  const bool is_exact = marker.equals_insensitive("cldrift");
  if (is_exact && has_colon) return rest;
  if (!marker.starts_with_insensitive("c") || marker.edit_distance_insensitive("cldrift") > max_slips)
    return std::nullopt;
  const StringRef verb = rest.take_while(in_word);
  const unsigned slips = slips_from_a_verb(verb);
  const bool is_terse = rest.find_first_of("0123456789<>=[") != StringRef::npos || rest.count(' ') == 1;
  const bool is_meant = slips == 0 ? has_colon || is_terse : is_exact && slips <= max_slips && is_terse;
  return is_meant ? std::optional(rest) : std::nullopt;
}

std::optional<Annotation> annotation_on(StringRef line, const char* origin) {
  const auto found = [&](StringRef marker, StringRef text, const char* fault) {
    return Annotation{text.str(), fault, static_cast<unsigned>(marker.begin() - origin),
                      static_cast<unsigned>(std::max(text.end(), marker.end()) - origin)};
  };
  line = line.ltrim(decoration);
  if (const std::optional<StringRef> text = after_marker(line)) return found(line.take_front(1), *text, "");
  // Behind a second comment's opening, it has been commented out, or is quoted.
  const std::size_t at = line.find_insensitive("cldrift:");
  if (at == StringRef::npos || line.take_front(at).contains("//") || line.take_front(at).contains("/*") ||
      line.take_front(at).ends_with("`"))
    return std::nullopt;
  const StringRef text = after_marker(line.drop_front(at)).value_or("");
  if (slips_from_a_verb(text.take_while(in_word)) != 0) return std::nullopt;
  return found(line.substr(at, 1), text, "this annotation has to start its line of the comment");
}

}  // namespace

std::vector<Annotation> annotations_in(std::string_view comment) {
  StringRef rest = comment;
  if (rest.consume_front("/*"))
    rest.consume_back("*/");
  else if (rest.starts_with("////") && !rest.starts_with("/////"))  // one comment within another
    rest = rest.drop_front(2);
  else
    rest = rest.ltrim('/');
  std::vector<Annotation> all;
  while (!rest.empty()) {
    const StringRef line = rest.take_front(rest.find_first_of("\r\n"));
    // Another may follow one behind a `//`.
    for (StringRef part = line;
         std::optional<Annotation> annotation = annotation_on(part, comment.begin());) {
      all.push_back(std::move(*annotation));
      part = part.split("//").second;
    }
    rest = rest.drop_front(line.size()).ltrim("\r\n");
  }
  return all;
}

// Comments are read as if they were code.
std::vector<HiddenKernel> kernels_hidden_in(std::string_view text) {
  std::string bare(text);
  std::ranges::replace_if(bare, [](char byte) { return StringRef("/*'\"").contains(byte); }, ' ');
  const std::vector<RawToken> code = code_tokens(bare);
  const auto closing = [&](std::size_t at, std::string_view open, std::string_view close) {
    for (int depth = 0; at < code.size(); ++at) {
      depth += code[at].text == open ? 1 : (code[at].text == close ? -1 : 0);
      if (depth == 0) break;
    }
    return at;
  };
  std::vector<HiddenKernel> all;
  for (std::size_t name = 2; name + 1 < code.size(); ++name) {
    const std::span<const RawToken> head = std::span(code).first(name).last(std::min<std::size_t>(name, 3));
    if (code[name + 1].text != "(" || std::ranges::count(head, "void", &RawToken::text) == 0 ||
        std::ranges::none_of(
            head, [](const RawToken& token) { return StringRef(token.text).contains_insensitive("kernel"); }))
      continue;
    const std::size_t body = closing(name + 1, "(", ")") + 1;
    if (body >= code.size() || (code[body].text != "{" && code[body].text != ";")) continue;
    const std::size_t end = closing(body, "{", "}");
    all.push_back({std::string(code[name].text), code[end < code.size() ? end : body].offset});
  }
  return all;
}

}  // namespace cldrift::frontend
