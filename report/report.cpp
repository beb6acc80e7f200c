#include "report/report.h"

#include <algorithm>

namespace cldrift::report {
namespace {

template <class Enum>
std::string_view pick(Enum value, std::initializer_list<std::string_view> names) {
  return names.begin()[static_cast<std::size_t>(value)];
}

}  // namespace

std::string_view name_of(Control control) { return pick(control, {"stable", "flips", "undecided"}); }
std::string_view name_of(Results results) {
  return pick(results, {"identical", "within-tolerance", "differ", "undecided"});
}
std::string_view name_of(Severity severity) { return pick(severity, {"low", "medium", "high"}); }
std::string_view name_of(Reason reason) {
  return pick(reason, {"unsupported", "budget", "imprecise", "vacuous"});
}
std::string_view name_of(Engine engine) { return pick(engine, {"search", "bounds", "z3", "cvc5"}); }
std::string_view name_of(Repair repair) { return pick(repair, {"proved", "witness-gone", "advice"}); }
std::string_view name_of(Check check) {
  return pick(check, {"branch-flip", "loop-count", "index-flip", "barrier-divergence", "nonfinite-flip",
                      "lost-compensation", "result-drift", "order-dependence"});
}

Place place_of(const ir::Span& span) {
  const std::string& text = span.file->text;
  const std::size_t start = span.point - (span.column - 1);
  const std::size_t end = std::min(text.find_first_of("\r\n", start), text.size());
  const auto column_at = [&](std::size_t offset) {
    return static_cast<unsigned>(std::clamp(offset, start, end) - start + 1);
  };
  return {span.file->path,       span.line,          span.column, text.substr(start, end - start),
          column_at(span.begin), column_at(span.end)};
}

bool Report::has_errors() const {
  return std::ranges::any_of(files, [](const File& file) { return !file.errors.empty(); });
}

}  // namespace cldrift::report
