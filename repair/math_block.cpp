#include "repair/math_block.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "frontend/math_copies.h"
#include "frontend/sources.h"

namespace cldrift::repair {
namespace {

using frontend::RawToken;
using Tokens = std::span<const RawToken>;

constexpr std::string_view opening =
    "// clang-format off\n"
    "// Begin of cldrift_math.h: functions that give the same bits on every device.\n"
    "// `cldrift fix` updates this block. Do not edit it.\n";
constexpr std::string_view opencl_test = "#if defined(__OPENCL_VERSION__) || defined(__OPENCL_C_VERSION__)";
constexpr std::string_view end_mark = "// End of cldrift_math.h.";
constexpr std::string_view closing = "\n// clang-format on\n";

bool is_comment(const RawToken& token) { return token.kind == RawToken::Kind::comment; }

// The first token of the next line, after a directive.
Tokens after_directive(Tokens tokens) {
  const auto next = std::ranges::find_if(tokens.subspan(1), [](const RawToken& token) {
    return token.starts_directive || token.directive.empty();
  });
  return {next, tokens.end()};
}

// What follows `#pragma once` or the opening of an include guard; or all, if the file starts with neither.
Tokens inside_guard(Tokens tokens) {
  std::vector<RawToken> code(tokens.begin(), tokens.end());
  std::erase_if(code, is_comment);
  const auto from = [&](const RawToken& first) {
    return Tokens(std::ranges::find(tokens, first.offset, &RawToken::offset), tokens.end());
  };
  if (code.size() > 3 && code[0].directive == "pragma" && code[2].text == "once")
    return after_directive(from(code[0]));
  if (code.size() < 7 || code[0].directive != "ifndef" || code[3].directive != "define" ||
      code[2].text != code[5].text)
    return tokens;
  int depth = 0;
  for (const RawToken& token : Tokens(code).first(code.size() - 2)) {
    depth += token.opens_conditional() ? 1 : (token.closes_conditional() ? -1 : 0);
    if (depth == 0 || (depth == 1 && token.divides_conditional())) return tokens;
  }
  return after_directive(from(code[3]));
}

// Before every macro that could alter the library, and after the comments that speak of the whole file. That
// is never before the first token, since a raw string may wrap the text.
unsigned start_of_code(Tokens all, llvm::StringRef text) {
  const Tokens tokens = inside_guard(all);
  unsigned start = tokens[0].offset;
  for (std::size_t i = 0; i + 1 < tokens.size() && is_comment(tokens[i]); ++i) {
    if (llvm::StringRef(tokens[i].text).contains("cldrift:") ||
        llvm::StringRef(tokens[i].text).contains("NOLINT"))
      break;
    const llvm::StringRef gap = text.slice(tokens[i].end(), tokens[i + 1].offset);
    if (tokens[i + 1].starts_directive || std::max(gap.count('\n'), gap.count('\r')) > 1)
      start = tokens[i + 1].offset;
  }
  return start;
}

// In every build.
bool includes_header(Tokens tokens, std::string_view text) {
  int depth = 0;
  unsigned opened = 0;
  return std::ranges::any_of(inside_guard(tokens), [&](const RawToken& token) {
    if (token.opens_conditional() || token.divides_conditional()) opened = token.offset;
    depth += token.opens_conditional() ? 1 : (token.closes_conditional() ? -1 : 0);
    const bool is_sure = depth == 0 || (depth == 1 && text.substr(opened).starts_with(opencl_test));
    return is_sure && token.directive == "include" && !is_comment(token) &&
           token.text.find(math::header_name.substr(0, math::header_name.find('.'))) !=
               std::string_view::npos;
  });
}

// A host's own code, or a CUDA kernel, may share a header with the kernels.
bool may_be_other_language(const std::string& path, llvm::StringRef text) {
  return !path.ends_with(".cl") || text.contains("__OPENCL") || text.contains("__cplusplus") ||
         text.contains("__CUDA");
}

// There the edited calls stand for what they were.
std::string for_opencl_only(const std::string& text, const Words& sections) {
  std::set<std::string> stand_ins;
  for (const std::string& section : sections) {
    const std::string stem = section.substr(0, section.find('.'));
    if (stem.starts_with("divide"))
      stand_ins.insert(stem == "divide" ? "cldrift_divide(a, b) ((a) / (b))"
                                        : "CLDRIFT_DIVIDE(a, b) ((a) / (b))");
    else if (stem != "read_imagef")
      for (const std::string& name : stem == "limits" ? Words{"min", "max", "clamp"} : Words{stem})
        stand_ins.insert(fmt::format("{0}{1} {1}", math::prefix, name));
  }
  std::string others;
  for (const std::string& stand_in : stand_ins) others += fmt::format("#define {}\n", stand_in);
  return fmt::format("{}\n{}#else\n{}#endif\n", opencl_test, text, others);
}

using Sections = std::set<const math::Section*>;

// It follows a section's `#endif`, and tells a copy that is out of date from one that was edited.
std::string stamp_of(std::string_view section) {
  return fmt::format(" // {:08x}", frontend::checksum_of(section));
}

// Those that `held` lacks of these and all that they need. It then holds them.
std::string sections_for(Words names, Sections& held) {
  std::string text;
  for (const math::Section* section : math::closure_of(std::move(names)))
    if (held.insert(section).second)
      text += llvm::StringRef(section->text).rtrim().str() + stamp_of(section->text) + "\n";
  return text;
}

// Where its checksum ends. Nothing if it has none that fits, since it was edited.
std::optional<unsigned> end_of_stamp(std::string_view text, const frontend::MathCopy& copy) {
  const std::string stamp = stamp_of(text.substr(copy.begin, copy.end - copy.begin));
  llvm::StringRef rest = llvm::StringRef(text.substr(copy.end)).ltrim(" \t");
  if (!rest.consume_front(llvm::StringRef(stamp).ltrim())) return std::nullopt;
  return static_cast<unsigned>(text.size() - rest.size());
}

std::string with_line_ends_of(std::string_view text, const std::string& added) {
  return text.find("\r\n") != std::string::npos ? llvm::join(llvm::split(added, '\n'), "\r\n") : added;
}

}  // namespace

std::optional<Rewrite> math_block_for(std::span<const Step* const> steps, std::string_view saved) {
  Words names;
  bool includes = false;
  for (const Step* step : steps) {
    names.insert(names.end(), step->sections.begin(), step->sections.end());
    includes |= step->includes_math;
  }
  if (names.empty()) return std::nullopt;
  const std::string text = frontend::as_compiled(saved);
  const std::vector<RawToken> tokens = frontend::raw_tokens(text);
  if (includes_header(tokens, text)) return std::nullopt;
  const auto end =
      std::ranges::find_if(tokens, [](const RawToken& token) { return token.text.starts_with(end_mark); });
  const bool extends = end != tokens.end() && !includes;
  const unsigned at = extends ? end->offset : start_of_code(tokens, text);
  const std::string& file = steps[0]->rewrite->text.file;
  // A section that the block lacks goes to its end, since none before it can need that one.
  Sections held;
  for (const frontend::MathCopy& copy :
       frontend::math_copies_in(std::string_view(text).substr(0, extends ? at : 0)))
    held.insert(copy.section);
  std::string added =
      includes ? fmt::format("#include \"{}\"\n", math::header_name) : sections_for(names, held);
  if (added.empty()) return std::nullopt;
  if (may_be_other_language(file, text)) added = for_opencl_only(added, names);
  if (!extends)
    added = includes ? added + "\n" : fmt::format("{}{}{}{}\n", opening, added, end_mark, closing);
  if (at > 0 && text[at - 1] != '\n' && text[at - 1] != '\r') added.insert(0, "\n");
  return Rewrite{{file, at, at}, {with_line_ends_of(text, added)}, at};
}

Renewal renewal_of(const std::string& identity, std::string_view text) {
  Renewal renewal;
  Sections held;
  for (const frontend::MathCopy& copy : frontend::math_copies_in(text)) {
    held.insert(copy.section);
    if (!copy.is_altered) continue;
    const std::optional<unsigned> end = end_of_stamp(text, copy);
    if (!end) {
      renewal.edited = renewal.edited.value_or(Point{identity, copy.begin});
      continue;
    }
    held.erase(copy.section);
    std::string renewed = sections_for({std::string(copy.section->name)}, held);
    renewed.pop_back();  // the end of its last line stays
    const Stretch old{identity, copy.begin, *end};
    renewal.steps.push_back({.message = "bring the portable functions up to date",
                             .rewrite = Rewrite{old, {with_line_ends_of(text, renewed)}, copy.begin},
                             .keeps_arithmetic = true});
  }
  return renewal;
}

Sections edited_sections_in(std::string_view text) {
  Sections edited;
  for (const frontend::MathCopy& copy : frontend::math_copies_in(text))
    if (copy.is_altered && !end_of_stamp(text, copy)) edited.insert(copy.section);
  return edited;
}

std::vector<std::string_view> copied_lines_in(std::string_view saved) {
  const llvm::StringRef last_of_opening = llvm::StringRef(opening).rtrim().rsplit('\n').second;
  std::vector<std::string_view> blocks;
  for (llvm::StringRef rest = saved; rest.contains(last_of_opening);) {
    rest = rest.split(last_of_opening).second.split('\n').second;
    if (!rest.contains(end_mark)) break;
    blocks.push_back(rest.take_front(rest.take_front(rest.find(end_mark)).rfind('\n') + 1));
    rest = rest.split(end_mark).second;
  }
  return blocks;
}

}  // namespace cldrift::repair
