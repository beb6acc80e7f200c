#include "report/summary.h"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/format.h>

#include "report/conditional.h"
#include "report/escape.h"

namespace cldrift::report {
namespace {

using Colour = fmt::terminal_color;

constexpr std::size_t max_small_files = 5;
constexpr std::size_t max_small_kernels = 20;

// The freedoms behind the findings, in the order that they first appear.
std::vector<std::string> freedoms_of(const Kernel& kernel) {
  std::vector<std::string> names;
  for (const Finding& finding : kernel.findings)
    for (const Cause& cause : finding.causes)
      if (std::ranges::count(names, cause.freedom) == 0) names.push_back(cause.freedom);
  return names;
}

std::string verdict(const TextStyle& style, std::string_view name, std::size_t width) {
  const Colour good_or_bad = name == "flips" || name == "differ" ? Colour::red : Colour::green;
  return style.painted(name,
                       fg(name == "undecided" || name.find(" if") != std::string_view::npos ? Colour::yellow
                                                                                            : good_or_bad)) +
         std::string(std::max(width, name.size()) - name.size(), ' ');
}

std::string kernel_table(const Report& report, const TextStyle& style) {
  const auto where = [](const Kernel& kernel) {
    return fmt::format("{}:{}", escaped(kernel.place.file), kernel.place.line);
  };
  std::size_t place_width = 0;
  std::size_t name_width = 0;
  for (const File& file : report.files) {
    for (const Kernel& kernel : file.kernels) {
      place_width = std::max(place_width, where(kernel).size());
      name_width = std::max(name_width, escaped(label_of(file, kernel)).size());
    }
  }
  std::string text =
      style.painted(fmt::format("{:<{}}   control flow   results", "kernel", place_width + 1 + name_width),
                    fmt::emphasis::bold) +
      "\n";
  for (const File& file : report.files) {
    for (const Kernel& kernel : file.kernels) {
      const Conditional best = verdicts_if_stated(kernel);
      const bool results_wait = best.results != kernel.results;
      text += fmt::format(
          "{:<{}} {:<{}}   {}{}", where(kernel), place_width, escaped(label_of(file, kernel)), name_width,
          verdict(style, best.control != kernel.control ? "stable if ..." : name_of(kernel.control), 15),
          verdict(style, fmt::format("{}{}", name_of(best.results), results_wait ? " if" : ""), 0));
      if (kernel.results == Results::differ)
        text += fmt::format(" ({})", fmt::join(freedoms_of(kernel), ", "));
      if (kernel.conditional)
        text += (results_wait ? " " : "; stable if ") + escaped(in_words(best.conditions));
      text += '\n';
    }
  }
  return text;
}

// Each column counts kernels.
std::string file_table(const Report& report, const TextStyle& style) {
  constexpr std::string_view row = "{:<{}} {:>8} {:>7} {:>6} {:>10} {:>11} {:>7} {:>10} {:>13}";
  std::size_t width = 0;
  for (const File& file : report.files) width = std::max(width, escaped(label_of(file)).size());
  using Counts = std::array<unsigned, 8>;
  const auto line = [&](const std::string& label, const Counts& n) {
    return fmt::format(row, label, width, n[0], n[1], n[2], n[3], n[4], n[5], n[6], n[7]) + "\n";
  };
  std::string text = style.painted(fmt::format(row, "file", width, "kernels", "stable", "flips", "identical",
                                               "within-tol.", "differ", "undecided", "on condition"),
                                   fmt::emphasis::bold) +
                     "\n";
  Counts total{};
  for (const File& file : report.files) {
    Counts counts{};
    for (const Kernel& kernel : file.kernels) {
      const Conditional best = verdicts_if_stated(kernel);
      const std::array holds{true,
                             kernel.control == Control::stable,
                             kernel.control == Control::flips,
                             kernel.results == Results::identical,
                             kernel.results == Results::within_tolerance,
                             kernel.results == Results::differ,
                             best.control == Control::undecided || best.results == Results::undecided,
                             kernel.conditional.has_value()};
      for (Counts* sum : {&counts, &total}) std::ranges::transform(*sum, holds, sum->begin(), std::plus());
    }
    if (!file.kernels.empty()) text += line(escaped(label_of(file)), counts);
  }
  return text + line("all", total);
}

// The most common options come last, in the line of totals. Each other set gets a line before that.
std::pair<std::string, std::string> options_assumed(const Report& report) {
  std::map<std::vector<std::string>, std::vector<std::string>> files;
  for (const File& file : report.files)
    if (!file.kernels.empty() || !file.errors.empty())
      files[file.build_options].push_back(escaped(label_of(file)));
  if (files.empty()) files[report.build_options];
  const auto with = [](const std::vector<std::string>& options) {
    return options.empty() ? "checked with no build options"
                           : escaped(fmt::format("checked with {}", fmt::join(options, " ")));
  };
  const auto usual =
      std::ranges::max_element(files, {}, [](const auto& entry) { return entry.second.size(); });
  std::string text;
  for (const auto& [options, labels] : files)
    if (options != usual->first)
      text += fmt::format("{}{} {}\n", labels[0],
                          labels.size() > 1 ? " and " + counted(labels.size() - 1, "other file") : "",
                          with(options));
  return {text, (text.empty() ? "" : "the rest ") + with(usual->first)};
}

std::string totals(const Report& report, const TextStyle& style, const Tally& tally) {
  const auto [other_options, usual_options] = options_assumed(report);
  std::string text = other_options + counted(tally.warnings, "warning");
  if (tally.remarks > 0) text += "; " + counted(tally.remarks, "lesser finding");
  std::set<std::string> broken;
  for (const File& file : report.files)
    if (!file.errors.empty()) broken.insert(file.path);
  if (!broken.empty()) text += fmt::format("; {} with errors", counted(broken.size(), "file"));
  if (const std::size_t skipped = report.all_skipped().size(); skipped > 0)
    text += fmt::format("; {} skipped{}", skipped, style.all ? "" : " (--all lists them)");
  if (tally.failures > 0)
    text += fmt::format("; {} the gate",
                        counted(tally.failures, "error") + (tally.failures == 1 ? " fails" : " fail"));
  std::vector<std::string> hidden;
  if (tally.medium > 0) hidden.push_back(counted(tally.medium, "medium finding"));
  if (tally.low > 0) hidden.push_back(counted(tally.low, "low finding"));
  if (tally.silenced > 0) hidden.push_back(counted(tally.silenced, "silenced finding"));
  if (tally.sites > 0) hidden.push_back(counted(tally.sites, "undecided site"));
  if (tally.shortened > 0) hidden.push_back("the details of " + counted(tally.shortened, "finding"));
  const bool is_one = tally.medium + tally.low + tally.silenced + tally.sites == 1 && tally.shortened == 0;
  if (!hidden.empty())
    text += fmt::format("; {}{}{} {} {}", fmt::join(hidden.begin(), hidden.end() - 1, ", "),
                        hidden.size() > 1 ? " and " : "", hidden.back(), is_one ? "is" : "are",
                        style.all ? "below --severity" : "shown by --all");
  return fmt::format("{}; {}\n", text, usual_options);
}

}  // namespace

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : (noun.ends_with("ch") ? "es" : "s"));
}

std::string three_digits(double value, ir::Rounding rounding) {
  std::string nearest = fmt::format("{:.3g}", value);
  const double shown = std::strtod(nearest.c_str(), nullptr);
  if (rounding == ir::Rounding::up ? shown >= value : shown <= value) return nearest;
  return fmt::format("{:.3g}",
                     shown + std::copysign(std::pow(10.0, std::floor(std::log10(value)) - 2), value - shown));
}

std::string label_of(const File& file) {
  return file.variant.empty() ? file.path : fmt::format("{} ({})", file.path, file.variant);
}

std::string label_of(const File& file, const Kernel& kernel) {
  return file.variant.empty() ? kernel.name : fmt::format("{} ({})", kernel.name, file.variant);
}

bool has_proof(const Report& report) {
  return std::ranges::any_of(report.files, [](const File& file) {
    return std::ranges::any_of(file.kernels, [](const Kernel& kernel) {
      return kernel.control == Control::stable || kernel.results < Results::differ || kernel.conditional;
    });
  });
}

bool is_large(const Report& report) {
  const auto has_output = [](const File& file) { return !file.kernels.empty() || !file.errors.empty(); };
  return std::cmp_greater(std::ranges::count_if(report.files, has_output), max_small_files) ||
         report.kernel_count() > max_small_kernels;
}

std::string summary(const Report& report, const TextStyle& style, const Tally& tally) {
  const bool by_file = is_large(report) && !style.all && report.files.size() > 1;
  if (report.kernel_count() == 0) return "no kernel was checked\n" + totals(report, style, tally);
  return (by_file ? file_table(report, style) : kernel_table(report, style)) +
         (has_proof(report) ? std::string(ground_rules) + "\n" : "") + totals(report, style, tally);
}

std::string how_often(const Finding& finding) {
  if (const unsigned tries = finding.on_random.tries + finding.on_plain.tries;
      tries > 0 && finding.on_random.hits + finding.on_plain.hits == 0)
    return fmt::format("this is rare: the search aimed for it, after {} other inputs had not shown it",
                       tries);
  std::vector<std::string> shares;
  for (const auto& [frequency, kind] :
       {std::pair(finding.on_random, "random"), std::pair(finding.on_plain, "plain")})
    if (frequency.tries > 0)
      shares.push_back(fmt::format("{} of {} {} inputs", frequency.hits, frequency.tries, kind));
  return shares.empty() ? "" : fmt::format("seen on {}", fmt::join(shares, " and "));
}

std::vector<GapRemark> remarks_on(const Output& output) {
  std::vector<GapRemark> remarks;
  const auto add = [&](std::string_view measure, double witnessed, double proved) {
    const bool is_bounded = std::isfinite(proved);
    const std::string bound =
        "is proved to be at most " + three_digits(is_bounded ? proved : 0, ir::Rounding::up);
    const std::string seen = "reaches " + three_digits(witnessed, ir::Rounding::down);
    remarks.push_back({measure,
                       witnessed == 0
                           ? (is_bounded ? bound : "was not seen above 0, but has no proved bound")
                           : fmt::format("{}, and {}", seen, is_bounded ? bound : "no bound is proved"),
                       output.was_asked && is_bounded});
  };
  if (output.proved_gap == 0) return remarks;
  if (output.relative) {
    add("relative gap", output.relative->witnessed_gap, output.relative->proved_gap);
    remarks.back().is_telling |= output.relative->witnessed_gap > 0 || std::isfinite(output.proved_gap);
  }
  add("gap", output.witnessed_gap, output.proved_gap);
  return remarks;
}

}  // namespace cldrift::report
