// The words and the table of a comparison, and its report as text.
#include "report/drift.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "report/escape.h"
#include "report/summary.h"

namespace cldrift::report {
namespace {

using Row = std::vector<std::string>;

constexpr std::size_t max_rows_in_text = 40;
constexpr std::size_t max_line_shown = 200;

std::string sentence(const Drift& drift, std::string_view heading, const Moment& moment) {
  const std::string step = drift.step_kernel.empty() ? "" : fmt::format(" (step {})", moment.step);
  return fmt::format("{}: launch {}{}, {}", heading, moment.launch, step, moment.what);
}

std::string aligned(const std::vector<Row>& rows) {
  std::vector<std::size_t> widths(rows[0].size());
  for (const Row& row : rows)
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  std::string text;
  for (const Row& row : rows)
    for (std::size_t i = 0; i < row.size(); ++i)
      text += i + 1 < row.size() ? fmt::format("{:{}}  ", row[i], widths[i]) : row[i] + "\n";
  return text;
}

}  // namespace

void Gap::include(const Gap& other) {
  absolute = std::max(absolute, other.absolute);
  relative = std::max(relative, other.relative);
  elements = std::max(elements, other.elements);
  lone_nans = std::max(lone_nans, other.lone_nans);
  is_beyond |= other.is_beyond;
  // Launches that do not differ say nothing of how far the others do.
  if (other.differs) measured = !differs || measured == other.measured ? other.measured : Measured::part;
  differs |= other.differs;
}

Names names_of(Drift::Verdict) {
  static constexpr std::array<std::string_view, 5> names{"identical", "within-tolerance", "differ",
                                                         "beyond-tolerance", "undecided"};
  return names;
}

std::string figure_of(const Gap& gap, double Gap::* measure) {
  const bool is_unknown = gap.measured != Gap::Measured::whole && gap.elements == 0;
  return is_unknown ? "?" : fmt::format("{:.2g}", gap.*measure);
}

std::vector<std::string> findings_of(const Drift& drift) {
  std::vector<std::string> all{fmt::format("compared {} of {}: {}", counted(drift.launches, "launch"),
                                           counted(drift.runs.size(), "run"), fmt::join(drift.runs, ", "))};
  if (drift.devices.size() == 1) all[0] += ", on " + drift.devices[0];
  if (drift.first_self_difference)
    all.push_back(
        sentence(drift, "the program differs from itself on one platform", *drift.first_self_difference));
  else
    all.emplace_back(drift.was_repeated
                         ? "two runs on one platform are identical"
                         : "no run was repeated, so the gaps include what changes from run to run");
  if (drift.first_difference) all.push_back(sentence(drift, "first difference", *drift.first_difference));
  if (drift.first_beyond_tolerance)
    all.push_back(sentence(drift, "first beyond the tolerance", *drift.first_beyond_tolerance));
  if (drift.first_lone_nan)
    all.push_back(sentence(drift, "first NaN on one side only", *drift.first_lone_nan));
  if (drift.parting) all.push_back(sentence(drift, "the hosts' launches part", *drift.parting));
  if (drift.unmeasured > 0)
    all.push_back(
        fmt::format("the run was sampled: the gaps of {} that differ were not measured, or only in part",
                    counted(drift.unmeasured, "launch")));
  for (const auto* more : {&drift.blind_spots, &drift.notes})
    all.insert(all.end(), more->begin(), more->end());
  return all;
}

std::string verdict_of(const Drift& drift) {
  const std::string tolerance = fmt::format("{}", fmt::join(drift.tolerances, " or "));
  switch (drift.verdict) {
    case Drift::Verdict::identical: return "the runs are identical";
    case Drift::Verdict::within_tolerance:
      return fmt::format("every gap {}is within {}", drift.unmeasured > 0 ? "in the sample " : "", tolerance);
    case Drift::Verdict::differ: return "the runs differ";
    case Drift::Verdict::beyond_tolerance: return "the runs are not within " + tolerance;
    case Drift::Verdict::undecided: break;
  }
  return tolerance.empty() ? "undecided: not all was compared"
                           : "undecided: the runs are not shown to be within " + tolerance;
}

std::string caption_of(const Drift& drift) {
  const std::string unit = drift.step_kernel.empty() ? "launch" : "step";
  return fmt::format("the widest {} gap on the way to each {}{}, and the widest of all",
                     drift.leads_with_relative ? "relative" : "absolute", unit,
                     drift.step_kernel.empty() ? "" : fmt::format(" (a launch of '{}')", drift.step_kernel));
}

std::vector<Row> table_of(const Drift& drift) {
  std::vector<Row> rows{{"result"}};
  for (const std::uint64_t checkpoint : drift.checkpoints) rows[0].push_back(fmt::to_string(checkpoint));
  rows[0].insert(rows[0].end(), {"absolute", "relative", "elements", "lone NaNs"});
  if (drift.first_self_difference) rows[0].emplace_back("by itself");
  const auto measure = drift.leads_with_relative ? &Gap::relative : &Gap::absolute;
  for (const Curve& curve : drift.curves) {
    Row& row = rows.emplace_back(Row{curve.buffer});
    for (const std::uint64_t checkpoint : drift.checkpoints)
      row.push_back(curve.by_step.contains(checkpoint) ? figure_of(curve.by_step.at(checkpoint), measure)
                                                       : "-");
    row.insert(row.end(), {figure_of(curve.widest, &Gap::absolute), figure_of(curve.widest, &Gap::relative),
                           fmt::to_string(curve.widest.elements), fmt::to_string(curve.widest.lone_nans)});
    Gap noise;
    for (const auto& [launch, gap] : curve.noise) noise.include(gap);
    if (drift.first_self_difference) row.push_back(figure_of(noise, measure));
  }
  return rows;
}

std::vector<Note> notes_of(const BlamedLines& lines) {
  const Observation& seen = lines.observation;
  std::vector<Note> notes{
      {seen.place, fmt::format("in launch {}, run '{}', {}", lines.launch, lines.run, seen.message)}};
  for (const Cause& cause : seen.causes)
    notes.push_back(
        {cause.place, fmt::format("this {} is {} [{}]", cause.subject, cause.effect, cause.freedom)});
  notes.insert(notes.end(), seen.notes.begin(), seen.notes.end());
  return notes;
}

std::string to_text(const Drift& drift) {
  std::string text;
  for (const std::string& finding : findings_of(drift)) text += finding + "\n";
  if (std::vector<Row> rows = table_of(drift); rows.size() > 1) {
    const std::size_t left_out = rows.size() - std::min(rows.size(), max_rows_in_text + 1);
    rows.resize(rows.size() - left_out);
    text += fmt::format("\n{}:\n{}", caption_of(drift), aligned(rows));
    if (left_out > 0) text += fmt::format("and {} more; --buffer picks some\n", left_out);
  }
  if (!drift.blame_meaning.empty()) text += fmt::format("\nblame: {}\n", drift.blame_meaning);
  for (const BlamedLines& lines : drift.lines) {
    unsigned shown = 0;
    for (const auto& [place, message] : notes_of(lines)) {
      text += fmt::format("{}:{}:{}: {}: {}\n", place.file, place.line, place.column,
                          shown == 0 ? "remark" : "note", message);
      if (std::exchange(shown, std::max(place.line, 1U)) != place.line)
        text += fmt::format("{:5} | {}\n", place.line, place.source_line.substr(0, max_line_shown));
    }
  }
  if (!drift.commands.empty())
    text += fmt::format("to pin them, run\n  {}\n", fmt::join(drift.commands, "\n  "));
  return escaped_lines(text + "\n" + verdict_of(drift) + "\n");
}

}  // namespace cldrift::report
