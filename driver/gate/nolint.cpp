#include "driver/gate/nolint.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/GlobPattern.h>

#include "driver/project/options.h"
#include "frontend/raw_tokens.h"
#include "repair/plan.h"

namespace cldrift::driver {
namespace {

constexpr llvm::StringRef word = "NOLINT";

// The names in its brackets. Without any, the word has to open the comment, and no sentence may go on from
// it.
std::optional<llvm::StringRef> globs_of(llvm::StringRef before, llvm::StringRef after) {
  if (!before.empty() && (llvm::isAlnum(before.back()) || before.back() == '_')) return std::nullopt;
  const llvm::StringRef next = after.ltrim(" \t");
  const llvm::StringRef lead = before.rtrim(" \t!<");
  const bool opens =
      lead.ltrim("* \t").empty() || lead.ends_with("//") || lead.ends_with("/*") || lead == "/**";
  if (next.starts_with('(')) {
    const llvm::StringRef names = next.drop_front().split(')').first;
    return opens || names.trim() != "*" ? std::optional(names) : std::nullopt;
  }
  const bool ends = next.empty() || next.starts_with("*/") || next.starts_with("//") ||
                    next.starts_with(':') || next.starts_with("- ") || next.starts_with("-- ");
  return opens && ends ? std::optional<llvm::StringRef>("*") : std::nullopt;
}

}  // namespace

bool Nolint::covers(report::Check check) const {
  const std::optional<llvm::GlobPattern> pattern =
      llvm::expectedToStdOptional(llvm::GlobPattern::create(glob));
  return pattern && pattern->match(name_of(check));
}

bool Nolint::is_for_cldrift() const {
  const report::Names names = names_of(report::Check{});
  return nearest(glob, {names.begin(), names.end()}).has_value();
}

std::vector<Nolint> find_nolints(const ir::SourceFile& file) {
  std::vector<Nolint> found;
  if (file.text.find(word) == std::string::npos) return found;
  for (const frontend::RawToken& token : frontend::raw_tokens(file.text)) {
    const llvm::StringRef comment = token.kind == frontend::RawToken::Kind::comment ? token.text : "";
    for (std::size_t at = comment.find(word); at != llvm::StringRef::npos; at = comment.find(word, at + 1)) {
      llvm::StringRef after = comment.slice(at + word.size(), comment.find_first_of("\r\n", at));
      const bool is_for_next = after.consume_front("NEXTLINE");
      const std::optional<llvm::StringRef> globs =
          globs_of(comment.slice(comment.take_front(at).find_last_of("\r\n") + 1, at), after);
      if (!globs) continue;
      const report::Place place = repair::place_at(file, token.offset + static_cast<unsigned>(at));
      for (const llvm::StringRef glob : llvm::split(*globs, ','))
        found.push_back(
            {{file.path, place.line, place.column}, place.line + (is_for_next ? 1 : 0), glob.trim().str()});
    }
  }
  return found;
}

}  // namespace cldrift::driver
