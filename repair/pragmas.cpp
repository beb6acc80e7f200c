// Where `FP_CONTRACT OFF` goes. It goes into blocks, never at file scope: there it would slow all that
// follows, and the next header that says ON would undo it.
#include <algorithm>
#include <set>

#include <fmt/core.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

#include "repair/remedies.h"

namespace cldrift::repair {
namespace {

using frontend::Block;
using Blocks = std::set<std::size_t>;

constexpr std::size_t max_pragmas_in_function = 2;
constexpr std::string_view pragma = "#pragma OPENCL FP_CONTRACT OFF";

// From the body of the function down to this block.
std::vector<std::size_t> path_to(const Syntax& syntax, std::size_t block) {
  std::vector<std::size_t> path{block};
  while (const std::optional<std::size_t> parent = syntax.blocks[path.back()].parent) path.push_back(*parent);
  std::ranges::reverse(path);
  return path;
}

// Of blocks in one function: those that no other contains or, if they are many, one around them all.
Blocks fewest(const Syntax& syntax, const Blocks& blocks) {
  Blocks outermost;
  std::vector<std::size_t> common = path_to(syntax, *blocks.begin());
  for (const std::size_t block : blocks) {
    const std::vector<std::size_t> path = path_to(syntax, block);
    outermost.insert(*std::ranges::find_if(path, [&](std::size_t each) { return blocks.contains(each); }));
    common.erase(std::ranges::mismatch(common, path).in1, common.end());
  }
  return outermost.size() > max_pragmas_in_function ? Blocks{common.back()} : outermost;
}

// The switch of the last pragma that leads the block, if it turns contraction on.
std::optional<Stretch> switch_in(const Syntax& syntax, const Block& block) {
  const llvm::StringRef lead = syntax.text(block.lead);
  llvm::SmallVector<llvm::StringRef> groups;
  if (!llvm::Regex(".*(#[ \t]*pragma[ \t]+|_Pragma[ (]+\")(OPENCL|STDC)[ \t]+FP_CONTRACT[ \t]+(ON|DEFAULT)")
           .match(lead, &groups))
    return std::nullopt;
  const auto begin = block.lead.begin + static_cast<unsigned>(groups[3].data() - lead.data());
  return Stretch{block.lead.file, begin, begin + static_cast<unsigned>(groups[3].size())};
}

Rewrite insertion(const Syntax& syntax, const Block& block) {
  const llvm::StringRef text = syntax.files.at(block.lead.file).text;
  const auto insert = [&](std::size_t at, const std::string& added) {
    const auto offset = static_cast<unsigned>(at);
    return Rewrite{{block.lead.file, offset, offset}, {added}, block.lead.begin - 1};
  };
  if (block.in_macro) return insert(block.lead.begin, " _Pragma(\"OPENCL FP_CONTRACT OFF\")");
  const std::size_t line_end = text.find_first_of("\r\n", block.lead.begin);
  const std::string newline = text.contains("\r\n") ? "\r\n" : "\n";
  const std::size_t first_line = text.take_front(block.lead.end).find_last_of("\r\n") + 1;
  const llvm::StringRef before_first = text.slice(first_line, block.lead.end);
  const std::string indent = before_first.take_while([](char c) { return c == ' ' || c == '\t'; }).str();
  const std::string line = fmt::format("{}{}{}", indent, pragma, newline);
  const llvm::StringRef rest = text.slice(block.lead.begin, line_end).trim();
  const bool ends_line = rest.empty() || rest.starts_with("//") ||
                         (rest.starts_with("/*") && rest.find("*/") == rest.size() - 2);
  // A macro or an included file before the first statement may turn contraction on, so the pragma follows
  // them. It must not land in one arm of a condition, though.
  const llvm::StringRef lead = syntax.text(block.lead);
  const bool follows =
      llvm::Regex("^[ \t]*(#[ \t]*include|[A-Za-z_][A-Za-z_0-9]*[ \t\r]*$)", llvm::Regex::Newline)
          .match(lead) &&
      !llvm::Regex("#[ \t]*if").match(lead);
  if (follows && before_first == indent) return insert(first_line, line);
  if (ends_line) return insert(line_end + newline.size(), line);
  return insert(block.lead.begin, newline + line + indent);
}

Step step_for(const Syntax& syntax, const Block& block) {
  const std::string where = fmt::format("{}'{}'", block.parent ? "a block of " : "", block.function);
  if (const std::optional<Stretch> on = switch_in(syntax, block))
    return {.message = "turn FP_CONTRACT OFF in " + where,
            .rewrite = Rewrite{*on, {"OFF"}, on->begin},
            .keeps_arithmetic = true};
  return {.message = fmt::format("add '{}' to {}", pragma, where),
          .rewrite = insertion(syntax, block),
          .keeps_arithmetic = true};
}

}  // namespace

std::vector<Step> pragmas_for(const Syntax& syntax, const std::vector<Point>& points, Style style) {
  std::map<std::size_t, Blocks> by_function;
  Blocks chosen;
  for (const Point& point : points) {
    // One macro can define several functions, which then all hold the point.
    std::map<std::size_t, std::size_t> innermost;
    for (std::size_t block = 0; block < syntax.blocks.size(); ++block)
      if (syntax.blocks[block].extent.contains(point)) innermost[path_to(syntax, block)[0]] = block;
    for (const auto& [function, block] : innermost) {
      // A block that says ON overrides all around it.
      const std::vector<std::size_t> path = path_to(syntax, block);
      const auto says_on = std::find_if(path.rbegin(), path.rend(), [&](std::size_t each) {
        return switch_in(syntax, syntax.blocks[each]).has_value();
      });
      if (says_on != path.rend())
        chosen.insert(style.whole_functions ? *says_on : block);
      else
        by_function[function].insert(style.whole_functions ? function : block);
    }
  }
  for (const auto& [function, blocks] : by_function) chosen.merge(fewest(syntax, blocks));
  std::vector<Step> steps;
  steps.reserve(chosen.size());
  for (const std::size_t block : chosen) steps.push_back(step_for(syntax, syntax.blocks[block]));
  return steps;
}

}  // namespace cldrift::repair
