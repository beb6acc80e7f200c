#include "report/text.h"

#include <algorithm>
#include <cmath>

#include <fmt/color.h>
#include <fmt/format.h>

namespace cldrift::report {
namespace {

using Colour = fmt::terminal_color;

constexpr std::size_t max_causes_shown = 4;
constexpr std::size_t max_line_shown = 400;

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

// Rounded so that what is said of it stays true.
std::string three_digits(double value, ir::Rounding rounding) {
  std::string nearest = fmt::format("{:.3g}", value);
  const double shown = std::strtod(nearest.c_str(), nullptr);
  if (rounding == ir::Rounding::up ? shown >= value : shown <= value) return nearest;
  return fmt::format("{:.3g}",
                     shown + std::copysign(std::pow(10.0, std::floor(std::log10(value)) - 2), value - shown));
}

// The freedoms behind the findings, in the order that they first appear.
std::vector<std::string> freedoms_of(const Kernel& kernel) {
  std::vector<std::string> names;
  for (const Finding& finding : kernel.findings)
    for (const Cause& cause : finding.causes)
      if (std::ranges::count(names, cause.freedom) == 0) names.push_back(cause.freedom);
  return names;
}

class Printer {
 public:
  Printer(const Report& report, TextStyle style) : report_(report), style_(style) {}

  std::string print() {
    for (const File& file : report_.files) {
      for (const Error& error : file.errors) text_ += error.rendered;
      errors_ += file.errors.size();
      for (const Kernel& kernel : file.kernels) print_kernel(kernel);
    }
    if (!text_.empty()) text_ += '\n';
    print_table();
    print_totals();
    return std::move(text_);
  }

 private:
  std::string painted(std::string_view text, fmt::text_style style) const {
    return style_.colour ? fmt::format(style, "{}", text) : std::string(text);
  }

  void line(const Place& place, std::string_view level, std::string_view message) {
    const bool warns = level == "warning";
    text_ += fmt::format(
        "{} {} {}\n",
        painted(fmt::format("{}:{}:{}:", place.file, place.line, place.column), fmt::emphasis::bold),
        painted(fmt::format("{}:", level), fmt::emphasis::bold | fg(warns ? Colour::magenta : Colour::cyan)),
        warns ? painted(message, fmt::emphasis::bold) : std::string(message));
  }

  // Tabs stay tabs in the marker line, and a character of several bytes takes one column.
  void excerpt(const Place& place) {
    if (place.source_line.size() > max_line_shown) return;
    std::string indent;
    std::string marker;
    for (unsigned column = 1;
         column < std::max(place.end_column, place.column + 1) && column <= place.source_line.size();
         ++column) {
      const char byte = place.source_line[column - 1];
      if ((byte & 0xc0) == 0x80) continue;
      if (column < place.first_column)
        indent += byte == '\t' ? '\t' : ' ';
      else
        marker += column == place.column ? '^' : '~';
    }
    text_ += fmt::format("{:5} | {}\n      | {}{}\n", place.line, place.source_line, indent,
                         painted(marker, fmt::emphasis::bold | fg(Colour::green)));
  }

  void print_finding(const Finding& finding) {
    line(finding.place, finding.severity == Severity::low ? "remark" : "warning",
         fmt::format("{} ({}) [{}]", finding.message, name_of(finding.severity), name_of(finding.check)));
    excerpt(finding.place);
    for (const Note& note : finding.notes) line(note.place, "note", note.message);
    for (std::size_t i = 0; i < std::min(finding.causes.size(), max_causes_shown); ++i) {
      const Cause& cause = finding.causes[i];
      line(cause.place, "note", fmt::format("{} [{}]", cause.message(), cause.freedom));
      if (!cause.calls.empty() && cause.place.file != finding.place.file)
        line(cause.calls.back(), "note", "which is reached through this call");
    }
    if (finding.causes.size() > max_causes_shown)
      line(finding.place, "note",
           fmt::format("--format json lists {} more",
                       counted(finding.causes.size() - max_causes_shown, "cause")));
    if (finding.check != Check::result_drift && finding.on_random.tries + finding.on_plain.tries > 0)
      line(finding.place, "note",
           fmt::format("seen on {} of {} random inputs and {} of {} plain ones", finding.on_random.hits,
                       finding.on_random.tries, finding.on_plain.hits, finding.on_plain.tries));
    for (const Fix& fix : finding.fixes) line(fix.place, "note", fix.heading());
  }

  void print_kernel(const Kernel& kernel) {
    for (const Finding& finding : kernel.findings) {
      ++(finding.severity == Severity::low ? low_ : warnings_);
      if (finding.severity != Severity::low || style_.all) print_finding(finding);
    }
    // An undecided verdict always comes with a reason; the other open sites wait for --all.
    const bool open = kernel.control == Control::undecided || kernel.results == Results::undecided;
    for (const Undecided& site : kernel.undecided) {
      if (style_.all || (open && &site == kernel.undecided.data()))
        line(site.place, "remark", fmt::format("undecided: {} [{}]", site.message, name_of(site.reason)));
      else
        ++hidden_sites_;
    }
    for (const Output& output : kernel.outputs) {
      const bool bounded = std::isfinite(output.proved_gap);
      if (output.proved_gap > 0 && ((bounded && output.was_asked) || style_.all))
        line(kernel.place, "remark",
             fmt::format("the gap in '{}' reaches {}, and {}", output.name,
                         three_digits(output.witnessed_gap, ir::Rounding::down),
                         bounded ? fmt::format("is proved to be at most {}",
                                               three_digits(output.proved_gap, ir::Rounding::up))
                                 : "no bound is proved"));
    }
    for (const std::string& hint : kernel.hints)
      line(kernel.place, "remark", fmt::format("'{}' is {}", kernel.name, hint));
    if (style_.all && !kernel.assumes.empty())
      line(kernel.place, "remark",
           fmt::format("what is proved of '{}' assumes {}", kernel.name, fmt::join(kernel.assumes, ", ")));
  }

  std::string verdict(std::string_view name, std::size_t width) const {
    const Colour good_or_bad = name == "flips" || name == "differ" ? Colour::red : Colour::green;
    return painted(name, fg(name == "undecided" ? Colour::yellow : good_or_bad)) +
           std::string(std::max(width, name.size()) - name.size(), ' ');
  }

  void print_table() {
    const auto where = [](const Kernel& kernel) {
      return fmt::format("{}:{}", kernel.place.file, kernel.place.line);
    };
    std::vector<const Kernel*> kernels;
    std::size_t place_width = 0;
    std::size_t name_width = 0;
    for (const File& file : report_.files) {
      for (const Kernel& kernel : file.kernels) {
        kernels.push_back(&kernel);
        place_width = std::max(place_width, where(kernel).size());
        name_width = std::max(name_width, kernel.name.size());
      }
    }
    if (kernels.empty()) {
      text_ += "no kernel was checked\n";
      return;
    }
    text_ += painted(fmt::format("{:<{}}   control flow   results", "kernel", place_width + 1 + name_width),
                     fmt::emphasis::bold) +
             "\n";
    for (const Kernel* kernel : kernels) {
      text_ += fmt::format("{:<{}} {:<{}}   {}{}", where(*kernel), place_width, kernel->name, name_width,
                           verdict(name_of(kernel->control), 15), verdict(name_of(kernel->results), 0));
      if (kernel->results == Results::differ)
        text_ += fmt::format(" ({})", fmt::join(freedoms_of(*kernel), ", "));
      text_ += '\n';
    }
  }

  void print_totals() {
    const std::vector<std::string>& options = report_.build_options;
    text_ += options.empty() ? "checked with no build options"
                             : fmt::format("checked with {}", fmt::join(options, " "));
    if (errors_ > 0) text_ += "; " + counted(errors_, "error");
    text_ += "; " + counted(warnings_, "warning");
    std::vector<std::string> hidden;
    if (low_ > 0) hidden.push_back(counted(low_, "low finding"));
    if (hidden_sites_ > 0) hidden.push_back(counted(hidden_sites_, "undecided site"));
    if (!hidden.empty()) text_ += fmt::format("; {}", fmt::join(hidden, " and "));
    if (!hidden.empty() && !style_.all)
      text_ += fmt::format(" {} shown by --all", low_ + hidden_sites_ == 1 ? "is" : "are");
    text_ += '\n';
  }

  const Report& report_;
  TextStyle style_;
  std::string text_;
  std::size_t errors_ = 0;
  std::size_t warnings_ = 0;
  std::size_t low_ = 0;
  std::size_t hidden_sites_ = 0;
};

}  // namespace

std::string to_text(const Report& report, TextStyle style) { return Printer(report, style).print(); }

}  // namespace cldrift::report
