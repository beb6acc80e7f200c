#include "report/faults.h"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <set>

#include <fmt/format.h>

#include "report/summary.h"

namespace cldrift::report {
namespace {

constexpr std::size_t shortest_copy = 16;  // of patterns; two files may have a shorter line by chance
constexpr std::size_t shortest_expression = 24;
constexpr std::size_t shortest_like_expression = 12;  // of one whose operations are alike too

// Copies of a line may differ in their blanks, their numbers and their precision.
std::string pattern_of(const std::string& line) {
  std::string pattern;
  bool is_in_name = false;
  for (const unsigned char c : line) {
    is_in_name = std::isalpha(c) != 0 || c == '_' || (is_in_name && std::isdigit(c) != 0);
    if (is_in_name || (std::isspace(c) == 0 && std::isdigit(c) == 0)) pattern += static_cast<char>(c);
  }
  for (const std::string_view type : {"float", "double", "half"})
    for (std::size_t at = 0; (at = pattern.find(type, at)) != std::string::npos;)
      pattern.erase(at, type.size());
  return pattern;
}

std::string expression_at(const Place& place) {
  if (place.first_column == 0 || place.first_column >= place.end_column ||
      place.first_column > place.source_line.size())
    return "";
  std::string expression =
      pattern_of(place.source_line.substr(place.first_column - 1, place.end_column - place.first_column));
  std::erase_if(expression, [](unsigned char c) { return std::isdigit(c) != 0; });
  return expression;
}

// Only the names of functions stay.
std::string without_variables(const std::string& expression) {
  std::string skeleton;
  std::string name;
  for (const unsigned char c : expression + ';') {
    if (std::isalpha(c) != 0 || c == '_') {
      name += static_cast<char>(c);
      continue;
    }
    if (!name.empty()) skeleton += c == '(' ? name : "_";
    name.clear();
    skeleton += static_cast<char>(c);
  }
  return skeleton;
}

// Two findings with a mark in common are one fault.
std::vector<std::string> marks_of(const Finding& finding, const Kernel& kernel) {
  const auto mark_at = [](const Occurrence& at) {
    return fmt::format("{} at {}:{}", name_of(at.check), line_of(at.place), at.place.column);
  };
  std::vector<std::string> marks{mark_at(finding)};
  if (finding.silenced || finding.severity == Severity::low) return marks;
  std::set<std::string_view> freedoms;
  for (const Cause& cause : finding.causes) freedoms.insert(cause.freedom);
  const auto mark_copies = [&](const Occurrence& at) {
    const std::string text = pattern_of(at.place.source_line);
    if (text.size() >= shortest_copy)
      marks.push_back(fmt::format("{} on {} by {}", name_of(at.check), text, fmt::join(freedoms, " ")));
  };
  mark_copies(finding);
  for (const Occurrence& repeat : finding.repeats) {
    marks.push_back(mark_at(repeat));
    if (repeat.check == finding.check) mark_copies(repeat);
  }
  // A long expression is a copy in any line, also where its names are numbered.
  const Place& place = finding.place;
  const std::string expression = expression_at(place);
  if (expression.size() >= shortest_like_expression)
    marks.push_back(fmt::format("{} of {} by {} {}", name_of(finding.check), expression,
                                fmt::join(freedoms, " "),
                                expression.size() >= shortest_expression ? "" : finding.traits.shape));
  // Within a file, a copy may have other variables.
  if (const std::string skeleton = without_variables(expression); skeleton.size() >= shortest_expression)
    marks.push_back(fmt::format("{} of {} by {} in {}", name_of(finding.check), skeleton,
                                fmt::join(freedoms, " "), place.file));
  // Like operations on neighbouring lines of a helper are one fault, whichever kernels reach them.
  if (!finding.traits.shape.empty() && finding.check == Check::nonfinite_flip &&
      (place.file != kernel.place.file || place.line < kernel.place.line))
    for (const unsigned line : {place.line, place.line + 1})
      marks.push_back(fmt::format("{} near {}:{}", finding.traits.shape, place.file, line));
  // A shorter line is a copy only in its own file or in a kernel of the same name, and letter for letter.
  std::string text = finding.place.source_line;
  std::erase_if(text, [](unsigned char c) { return std::isspace(c) != 0; });
  const std::string short_line =
      fmt::format("{} on {} by {}", name_of(finding.check), text, fmt::join(freedoms, " "));
  marks.push_back(fmt::format("{} in {}", short_line, finding.place.file));
  marks.push_back(fmt::format("{} of {}", short_line, kernel.name));
  // The races of a kernel that no barrier mends come of how it shares out its work.
  if (finding.check == Check::order_dependence && finding.severity == Severity::high &&
      std::ranges::all_of(finding.fixes, [](const Fix& fix) { return fix.edits.empty(); }))
    marks.push_back(fmt::format("races of {} in {}", kernel.name, kernel.place.file));
  // All that is found in a kernel which a macro makes has the place of that macro.
  if (const std::string& line = finding.place.source_line; is_at(finding.place, kernel.place))
    marks.push_back(fmt::format("{} in {}", name_of(finding.check), line.substr(0, line.find('('))));
  // One build option takes away all the tests for NaN in a file.
  if (is_flip(finding.check) && !finding.causes.empty() &&
      std::ranges::count(finding.causes, "finite-math", &Cause::freedom) == std::ssize(finding.causes))
    marks.push_back("finite-math in " + finding.place.file);
  return marks;
}

}  // namespace

std::string line_of(const Place& place) {
  return fmt::format("{}:{}", std::filesystem::path(place.file).lexically_normal().string(), place.line);
}

// The weightiest come first, so that each fault is told of by its worst finding.
Faults::Faults(const Report& report, Selection selection) {
  std::vector<std::pair<const Finding*, std::string>> shown;
  std::map<const Finding*, std::vector<std::string>> marks_by_finding;
  for (const File& file : report.files)
    for (const Kernel& kernel : file.kernels)
      for (const Finding& finding : kernel.findings)
        if (selection.shows(finding)) {
          shown.emplace_back(&finding, label_of(file, kernel));
          marks_by_finding[&finding] = marks_of(finding, kernel);
        }
  auto by_weight = shown;
  std::ranges::stable_sort(by_weight, std::greater(), [](const auto& entry) {
    return std::tuple(entry.first->fails_gate, !entry.first->silenced, entry.first->severity);
  });
  std::map<std::string, std::size_t> marked;
  for (const auto& [finding, kernel] : by_weight) {
    const std::vector<std::string>& marks = marks_by_finding.at(finding);
    const auto known =
        std::ranges::find_if(marks, [&](const std::string& mark) { return marked.contains(mark); });
    const std::size_t index = index_[finding] = known != marks.end() ? marked[*known] : faults_.size();
    if (index == faults_.size())
      faults_.push_back({finding});
    else
      faults_[index].others.push_back(finding);
    for (const std::string& mark : marks) marked.emplace(mark, index);
  }
  for (const auto& [finding, kernel] : shown)
    if (std::vector<std::string>& kernels = faults_[index_[finding]].kernels;
        kernels.empty() || kernels.back() != kernel)
      kernels.push_back(kernel);
}

}  // namespace cldrift::report
