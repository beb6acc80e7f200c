// Where a missing barrier may go.
#include <algorithm>

#include <fmt/core.h>
#include <llvm/ADT/StringRef.h>

#include "repair/remedies.h"

namespace cldrift::repair {
namespace {

// On a line of its own, as far in as the block's first statement, where the source keeps one statement a
// line. It never follows a directive, which may be about the next statement.
std::optional<Rewrite> insertion(const Syntax& syntax, const frontend::Block& block, unsigned gap,
                                 const std::string& call) {
  const llvm::StringRef text = syntax.files.at(block.lead.file).text;
  const auto line_up_to = [&](std::size_t end) {
    return text.slice(text.take_front(end).find_last_of("\r\n") + 1, end);
  };
  const llvm::StringRef before = line_up_to(gap);
  const auto insert = [&](unsigned at, const std::string& added) {
    return Rewrite{{block.lead.file, at, at}, {added}, gap};
  };
  if (!before.trim().empty()) return insert(gap, call + " ");
  if (line_up_to(text.take_front(gap).rtrim().size()).ltrim().starts_with("#")) return std::nullopt;
  const llvm::StringRef indent =
      line_up_to(block.lead.end).take_while([](char c) { return c == ' ' || c == '\t'; });
  return insert(gap - static_cast<unsigned>(before.size()),
                indent.str() + call + (text.contains("\r\n") ? "\r\n" : "\n"));
}

}  // namespace

std::vector<Step> barriers_between(const Syntax& syntax, const std::string& kernel,
                                   const std::vector<Point>& accesses, ir::Space space) {
  const std::string call =
      fmt::format("barrier({});", space == ir::Space::local ? "CLK_LOCAL_MEM_FENCE" : "CLK_GLOBAL_MEM_FENCE");
  std::vector<Step> steps;
  for (const frontend::Block& block : syntax.blocks) {
    if (block.function != kernel) continue;
    for (const unsigned gap : block.gaps) {
      const bool follows_access = std::ranges::any_of(accesses, [&](const Point& access) {
        return block.extent.contains(access) && access.offset < gap;
      });
      if (const std::optional<Rewrite> rewrite =
              follows_access ? insertion(syntax, block, gap, call) : std::nullopt)
        steps.push_back(
            {.message = fmt::format("add '{}'", call), .rewrite = rewrite, .keeps_arithmetic = true});
    }
  }
  return steps;
}

}  // namespace cldrift::repair
