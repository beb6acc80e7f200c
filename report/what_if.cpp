#include "report/what_if.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "report/conditional.h"
#include "report/summary.h"

namespace cldrift::report {
namespace {

constexpr std::size_t option_width = 31;

std::string growth(double before, double after) {
  if (before == 0 || !std::isfinite(after)) return "";
  return fmt::format(", {:.3g} times as wide", after / before);
}

std::string gap_change(const Output& before, const Output& after, const std::string& inputs) {
  std::vector<std::string> parts;
  if (after.witnessed_gap > before.witnessed_gap)
    parts.push_back(fmt::format("the widest gap seen in '{}' goes from {} to {}{}", after.name,
                                three_digits(before.witnessed_gap, ir::Rounding::down),
                                three_digits(after.witnessed_gap, ir::Rounding::down),
                                growth(before.witnessed_gap, after.witnessed_gap)));
  if (after.proved_gap > before.proved_gap)
    parts.push_back(fmt::format(
        "the proved bound of {}{} {}", three_digits(before.proved_gap, ir::Rounding::up),
        parts.empty() ? fmt::format(" on '{}'", after.name) : "",
        std::isfinite(after.proved_gap) ? "becomes " + three_digits(after.proved_gap, ir::Rounding::up)
                                        : "is lost"));
  return fmt::format("{}{}", inputs.empty() ? "" : fmt::format("with unranged floats in {}, ", inputs),
                     fmt::join(parts, "; "));
}

}  // namespace

std::string summary_of(const WhatIf& entry, const Kernel& kernel) {
  std::vector<std::string> parts;
  if (!entry.warnings.empty()) parts.push_back("adds " + counted(entry.warnings.size(), "warning"));
  if (!entry.guards.empty()) parts.push_back("removes " + counted(entry.guards.size(), "guard"));
  for (std::size_t i = 0; i < std::min(entry.widened.size(), entry.as_built.size()); ++i)
    parts.push_back(fmt::format("{} '{}'",
                                entry.widened[i].witnessed_gap > entry.as_built[i].witnessed_gap
                                    ? "widens the gap in"
                                    : "loosens the bound on",
                                entry.widened[i].name));
  // A verdict that waits for a condition is `undecided` with the option too, unless there is a witness.
  if (control_if_stated(kernel) == Control::stable && entry.control != kernel.control &&
      entry.control != Control::stable)
    parts.push_back(
        fmt::format("control flow: stable{} -> {}", proviso_of_control(kernel), name_of(entry.control)));
  if (results_if_stated(kernel) < Results::differ && entry.results != kernel.results)
    parts.push_back(fmt::format("results: {}{} -> {}", name_of(results_if_stated(kernel)),
                                proviso_of_results(kernel), name_of(entry.results)));
  if (parts.empty()) return entry.permits_more ? "no change found" : "permits nothing new";
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::vector<Note> details_of(const WhatIf& entry, const Kernel& kernel) {
  std::vector<Note> notes = entry.warnings;
  for (const Note& guard : entry.guards) notes.push_back({guard.place, "lost guard: " + guard.message});
  for (std::size_t i = 0; i < std::min(entry.widened.size(), entry.as_built.size()); ++i)
    notes.push_back({kernel.place, gap_change(entry.as_built[i], entry.widened[i], entry.inputs)});
  return notes;
}

std::string what_if_table(const Report& report) {
  struct Harm {
    std::string option;
    std::size_t kernels = 0;
    std::size_t warned = 0;
    std::size_t widened = 0;
  };
  std::vector<Harm> harms;
  std::string text;
  for (const File& file : report.files) {
    for (const Kernel& kernel : file.kernels) {
      if (kernel.what_if.empty()) continue;
      text += fmt::format("{}:{} {}, if also built with\n", kernel.place.file, kernel.place.line,
                          label_of(file, kernel));
      for (const WhatIf& entry : kernel.what_if) {
        text += fmt::format("  {:<{}} {}\n", entry.option, option_width, summary_of(entry, kernel));
        for (const auto& [place, message] : details_of(entry, kernel))
          text += fmt::format("      {}:{}:{}: {}\n", place.file, place.line, place.column, message);
        auto found = std::ranges::find(harms, entry.option, &Harm::option);
        Harm& harm = found != harms.end() ? *found : harms.emplace_back(Harm{entry.option});
        ++harm.kernels;
        harm.warned += entry.warnings.empty() && entry.guards.empty() ? 0 : 1;
        harm.widened += entry.widened.empty() ? 0 : 1;
      }
    }
  }
  if (text.empty()) return text;
  if (report.kernel_count() == 1) return text + "\n";
  text += "over all kernels\n";
  for (const Harm& harm : harms)
    text +=
        fmt::format("  {:<{}} of {}, {} get a warning or lose a guard, and {} a wider gap or bound\n",
                    harm.option, option_width, counted(harm.kernels, "kernel"), harm.warned, harm.widened);
  return text + "\n";
}

}  // namespace cldrift::report
