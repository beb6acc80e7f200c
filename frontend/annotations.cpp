#include "frontend/annotations.h"

#include <algorithm>
#include <optional>

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include "ir/request.h"

namespace cldrift::frontend {
namespace {

using llvm::StringRef;

constexpr unsigned max_slips = 2;

// What may stand before an annotation on its line: the decoration of comments, and non-breaking spaces.
constexpr StringRef decoration = "*!<@\\#-= \t\xc2\xa0";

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
  StringRef rest = line.drop_front(marker.size()).ltrim(" \t\xc2\xa0");
  const bool has_colon = rest.consume_front(":");
  rest = rest.ltrim(" \t\xc2\xa0").split("//").first.rtrim();
  const bool is_exact = marker.equals_insensitive("cldrift");
  if (is_exact && has_colon) return rest;
  if (!marker.starts_with_insensitive("c") || marker.edit_distance_insensitive("cldrift") > max_slips)
    return std::nullopt;
  const StringRef verb = rest.take_while(in_word);
  const unsigned slips = slips_from_a_verb(verb);
  const bool is_terse = std::ranges::any_of(rest, llvm::isDigit) || rest.count(' ') == 1;
  return slips == 0 || (is_exact && slips <= max_slips && is_terse) ? std::optional(rest) : std::nullopt;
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
    if (std::optional<Annotation> annotation = annotation_on(line, comment.data()))
      all.push_back(std::move(*annotation));
    rest = rest.drop_front(line.size()).ltrim("\r\n");
  }
  return all;
}

std::vector<HiddenKernel> kernels_hidden_in(std::string_view text) {
  static const llvm::Regex head(
      "(^|[\r\n])[ \t/*]*(__)?kernel[ \t\r\n/*]+(__attribute__[^;{}]*\\)[ \t\r\n/*]+)?void[ \t\r\n/*]+"
      "([A-Za-z_0-9]+)[ \t]*\\(");
  std::vector<HiddenKernel> all;
  llvm::SmallVector<StringRef, 5> groups;
  for (StringRef rest = text; head.match(rest, &groups);) {
    rest = rest.drop_front(groups[0].end() - rest.begin());
    std::size_t length = 0;
    int depth = 0;
    for (std::size_t at = 0; at < rest.size() && length == 0; ++at) {
      depth += rest[at] == '{' ? 1 : (rest[at] == '}' ? -1 : 0);
      if (depth == 0 && (rest[at] == '}' || rest[at] == ';')) length = at;
    }
    all.push_back({groups[4].str(), static_cast<unsigned>(rest.begin() + length - text.data())});
  }
  return all;
}

}  // namespace cldrift::frontend
