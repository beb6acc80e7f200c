#include "report/text.h"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/format.h>

#include "report/conditional.h"
#include "report/escape.h"
#include "report/faults.h"
#include "report/missing.h"
#include "report/summary.h"
#include "report/what_if.h"

namespace cldrift::report {
namespace {

using Colour = fmt::terminal_color;

constexpr std::size_t max_causes_shown = 4;
constexpr std::size_t max_line_shown = 400;
constexpr std::size_t max_names_shown = 4;

std::string some_of(const std::vector<std::string>& names) {
  const std::size_t shown = std::min(names.size(), max_names_shown);
  return fmt::format("{}{}", fmt::join(names.begin(), names.begin() + shown, ", "),
                     names.size() > shown ? fmt::format(" and {} more", names.size() - shown) : "");
}

std::string in_variant(const std::string& text, const File& file) {
  return file.variant.empty() ? text : fmt::format("{} (in the variant '{}')", text, file.variant);
}

class Printer {
 public:
  Printer(const Report& report, TextStyle style)
      : report_(report), style_(style), is_brief_(is_large(report) && !style.all), faults_(report, style) {}

  std::string print() {
    for (const File& file : report_.files) {
      print_errors(file);
      for (const Kernel& kernel : file.kernels) print_kernel(file, kernel);
    }
    const std::vector<Note> notices = report_.all_notices();
    for (const Note& notice : notices) line(notice.place, "remark", notice.message);
    for (const Note& skipped : style_.all ? report_.all_skipped() : std::vector<Note>())
      if (std::ranges::count(notices, skipped.message, &Note::message) == 0)
        line(skipped.place, "remark", "skipped: " + skipped.message);
    print_lacks();
    if (!text_.empty()) text_ += '\n';
    return text_ + escaped_lines(what_if_table(report_)) + summary(report_, style_, tally_);
  }

  // These have no notes, so each place of a fault gets a line.
  std::string print_problems() {
    std::set<std::tuple<Check, std::string, unsigned>> places;
    for (const File& file : report_.files) {
      print_errors(file);
      for (const Kernel& kernel : file.kernels) {
        for (const Finding& finding : kernel.findings)
          if (finding.fails_gate &&
              places.emplace(finding.check, line_of(finding.place), finding.place.column).second)
            headline(finding);
        print_failures(file, kernel);
      }
    }
    print_lacks();
    return std::move(text_);
  }

 private:
  std::string painted(std::string_view text, fmt::text_style style) const {
    return style_.painted(text, style);
  }

  void line(const Place& place, std::string_view level, std::string_view message) {
    const bool warns = level == "warning" || level == "error";
    const Colour colour = level == "error" ? Colour::red : (warns ? Colour::magenta : Colour::cyan);
    text_ += fmt::format(
        "{} {} {}\n",
        painted(fmt::format("{}:{}:{}:", escaped(place.file), place.line, place.column), fmt::emphasis::bold),
        painted(fmt::format("{}:", level), fmt::emphasis::bold | fg(colour)),
        warns ? painted(escaped(message), fmt::emphasis::bold) : escaped(message));
  }

  // Tabs stay tabs in the marker line, and a character of several bytes takes one column.
  void excerpt(const Place& place) {
    if (place.source_line.size() > max_line_shown) return;
    const auto column_of = [&](unsigned column) {
      return escaped(std::string_view(place.source_line).substr(0, std::max(column, 1U) - 1)).size() + 1;
    };
    const std::string shown = escaped(place.source_line);
    const std::size_t first = column_of(place.first_column);
    const std::size_t point = column_of(place.column);
    const std::size_t end = std::min(std::max(column_of(place.end_column), point + 1), shown.size() + 1);
    std::string indent;
    std::string marker;
    for (std::size_t column = 1; column < end; ++column) {
      const char byte = shown[column - 1];
      if ((byte & 0xc0) == 0x80) continue;
      if (column < first)
        indent += byte == '\t' ? '\t' : ' ';
      else
        marker += column == point ? '^' : '~';
    }
    text_ += fmt::format("{:5} | {}\n      | {}{}\n", place.line, shown, indent,
                         painted(marker, fmt::emphasis::bold | fg(Colour::green)));
  }

  // In a large audit, a file that lacks something is only listed under that, since its other errors may
  // follow from it.
  void print_errors(const File& file) {
    if (is_brief_ && !lacks_of({&file, 1}).empty()) return;
    for (const Error& error : file.errors) {
      std::string rendered = error.rendered;
      // A line break in a file's name is none of the message's own.
      for (std::size_t at = 0; error.file.find('\n') != std::string::npos &&
                               (at = rendered.find(error.file, at)) != std::string::npos;)
        rendered.replace(at, error.file.size(), escaped(error.file));
      text_ += escaped_lines(rendered);
    }
    if (!file.errors.empty() && !file.variant.empty())
      text_ += fmt::format("{}: note: in the variant '{}'\n", escaped(file.path), escaped(file.variant));
  }

  void print_lacks() {
    const std::vector<Lack> lacks = lacks_of(report_.files);
    for (const Lack& lack : lacks) {
      text_ += fmt::format("cldrift: {} the {} '{}' is missing in {}; {}\n",
                           painted(is_brief_ ? "error:" : "note:",
                                   fmt::emphasis::bold | fg(is_brief_ ? Colour::red : Colour::cyan)),
                           name_of(lack.kind), escaped(lack.name), escaped(some_of(lack.files)),
                           escaped(lack.remedy()));
    }
    if (!lacks.empty())
      text_ +=
          "cldrift: note: `cldrift init` writes a cldrift.toml to hold these, and `cldrift capture` records "
          "what a host supplies\n";
  }

  void headline(const Finding& finding) {
    const bool warns = finding.severity != Severity::low && !finding.silenced;
    line(finding.place, finding.fails_gate ? "error" : (warns ? "warning" : "remark"),
         fmt::format("{} ({}{}{}) [{}]", finding.message, name_of(finding.severity),
                     finding.silenced ? ", silenced: " : "",
                     finding.silenced ? name_of(*finding.silenced) : "", name_of(finding.check)));
    ++(finding.fails_gate ? tally_.failures : (warns ? tally_.warnings : tally_.remarks));
  }

  void list_other_places(const Finding& finding) {
    std::vector<std::string> lines{line_of(finding.place)};
    const auto add = [&](const Occurrence& at) {
      if (std::ranges::count(lines, line_of(at.place)) == 0) lines.push_back(line_of(at.place));
    };
    std::ranges::for_each(finding.repeats, add);
    for (const Finding* other : faults_.of(finding).others) {
      add(*other);
      std::ranges::for_each(other->repeats, add);
    }
    if (lines.size() > 1)
      line(finding.place, "note",
           fmt::format("the same fault is also at {}", fmt::join(lines.begin() + 1, lines.end(), ", ")));
  }

  void print_finding(const File& file, const Finding& finding) {
    headline(finding);
    if (is_brief_ && finding.severity < Severity::high && !finding.fails_gate) {
      ++tally_.shortened;
      return list_other_places(finding);
    }
    excerpt(finding.place);
    if (const std::vector<std::string>& kernels = faults_.of(finding).kernels;
        kernels.size() > 1 || !file.variant.empty())
      line(finding.place, "note", "found in " + some_of(kernels));
    for (const Note& note : finding.notes) line(note.place, "note", note.message);
    std::set<std::string> lines{line_of(finding.place)};
    for (const Note& note : finding.notes) lines.insert(line_of(note.place));
    // One line may race on several objects.
    std::set<std::string> races{finding.message};
    const auto is_news = [&](const Finding& other, const Place& place, const std::string& message) {
      const bool is_other_race = other.check == Check::order_dependence && races.insert(message).second;
      return lines.insert(line_of(place)).second || is_other_race;
    };
    for (const Finding* other : faults_.of(finding).others) {
      if (is_news(*other, other->place, other->message))
        line(other->place, "note",
             other->check == Check::order_dependence && other->message != finding.message
                 ? "here too, " + other->message
                 : "the same fault is here too");
      for (const Note& note : other->notes)
        if (std::ranges::any_of(other->repeats,
                                [&](const Occurrence& repeat) { return is_at(repeat.place, note.place); }) &&
            !is_at(note.place, other->place) && is_news(*other, note.place, note.message))
          line(note.place, "note", note.message);
    }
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
    if (const std::string seen = how_often(finding); finding.check != Check::result_drift && !seen.empty())
      line(finding.place, "note", seen);
    for (const Fix& fix : finding.fixes) line(fix.place, "note", fix.heading());
  }

  void print_failures(const File& file, const Kernel& kernel) {
    for (const std::string& failure : kernel.failures) line(kernel.place, "error", in_variant(failure, file));
    tally_.failures += kernel.failures.size();
  }

  void print_observation(const Observation& observation) {
    const bool is_outside = observation.verdict == Observation::Verdict::outside;
    line(observation.place, is_outside ? "warning" : "remark", observation.message + " [observed]");
    if (!observation.element.empty()) excerpt(observation.place);
    for (const Cause& cause : observation.causes)
      line(cause.place, "note",
           fmt::format("this {} is {} [{}]", cause.subject, cause.effect, cause.freedom));
    for (const Note& note : observation.notes) line(note.place, "note", note.message);
  }

  void print_kernel(const File& file, const Kernel& kernel) {
    for (const Finding& finding : kernel.findings) {
      if (!style_.shows(finding))
        ++(finding.silenced ? tally_.silenced
                            : (finding.severity == Severity::low ? tally_.low : tally_.medium));
      else if (faults_.of(finding).worst == &finding)
        print_finding(file, finding);
    }
    print_failures(file, kernel);
    if (kernel.observation) print_observation(*kernel.observation);
    const auto remark = [&](const Place& place, const std::string& text) {
      line(place, "remark", in_variant(text, file));
    };
    const bool is_terse = is_brief_ && kernel.failures.empty();
    // An undecided verdict comes with a reason; the other open sites wait for --all.
    const Conditional best = verdicts_if_stated(kernel);
    const bool open = best.control == Control::undecided || best.results == Results::undecided;
    for (const Undecided& site : kernel.undecided) {
      if (site.reason == Reason::condition && !style_.all) continue;
      if (style_.all || (open && !is_terse && &site == kernel.undecided.data()))
        line(site.place, "remark",
             fmt::format("undecided: {} [{}]", in_variant(site.message, file), name_of(site.reason)));
      else
        ++tally_.sites;
    }
    if (is_terse) return;
    if (kernel.conditional)
      remark(kernel.place, fmt::format("'{}' has a proof if {}; to state that, {}", kernel.name,
                                       in_words(best.conditions), how_to_state(best.conditions)));
    for (const Output& output : kernel.outputs)
      for (const GapRemark& gap : remarks_on(output))
        if (gap.is_telling || style_.all)
          remark(kernel.place, fmt::format("the {} in '{}' {}", gap.measure, output.name, gap.text));
    for (const std::string& hint : kernel.hints)
      remark(kernel.place, fmt::format("'{}' is {}", kernel.name, hint));
    if (style_.all && !kernel.ranges.empty())
      remark(kernel.place,
             fmt::format("the ranges in force for '{}' are {}", kernel.name, fmt::join(kernel.ranges, ", ")));
    if (style_.all && !kernel.assumes.empty())
      remark(kernel.place,
             fmt::format("what is proved of '{}' assumes {}", kernel.name, fmt::join(kernel.assumes, ", ")));
  }

  const Report& report_;
  TextStyle style_;
  bool is_brief_;
  Faults faults_;
  std::string text_;
  Tally tally_;
};

}  // namespace

std::string to_text(const Report& report, TextStyle style) { return Printer(report, style).print(); }

std::string problems(const Report& report) { return Printer(report, {}).print_problems(); }

}  // namespace cldrift::report
