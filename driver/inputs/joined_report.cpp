#include "driver/inputs/joined_report.h"

#include <algorithm>
#include <limits>
#include <tuple>

#include <fmt/core.h>

#include "report/conditional.h"

namespace cldrift::driver {
namespace {

using report::Control;
using report::Finding;
using report::Results;

Control joined(Control a, Control b) {
  return a == Control::flips || b == Control::flips ? Control::flips : std::max(a, b);
}
Results joined(Results a, Results b) {
  return a == Results::differ || b == Results::differ ? Results::differ : std::max(a, b);
}

void add_new(std::vector<std::string>& words, const std::vector<std::string>& more) {
  for (const std::string& word : more)
    if (std::ranges::count(words, word) == 0) words.push_back(word);
}

// It stays only while a verdict waits.
void set_conditional(report::Kernel& report, report::Conditional conditional) {
  report.conditional.reset();
  if (conditional.control != report.control || conditional.results != report.results)
    report.conditional = std::move(conditional);
  else
    std::erase_if(report.undecided,
                  [](const report::Undecided& site) { return site.reason == report::Reason::condition; });
}

bool is_between_builds(const Finding& finding) {
  return !finding.causes.empty() && finding.causes[0].freedom == "device-macros";
}

void add_finding(report::Kernel& report, Finding finding) {
  const auto is_at_place = [&](const report::Occurrence& held) {
    return held.check == finding.check && is_at(held.place, finding.place);
  };
  const auto same = std::ranges::find_if(report.findings, [&](const Finding& held) {
    return is_between_builds(held) == is_between_builds(finding) &&
           (is_at_place(held) || std::ranges::any_of(held.repeats, is_at_place));
  });
  if (same != report.findings.end() && finding.severity <= same->severity) return;
  if (same != report.findings.end() && is_at_place(*same)) {
    finding.id = same->id;
    *same = std::move(finding);
    return;
  }
  // Two arms may spell an operation alike.
  while (std::ranges::count(report.findings, finding.id, &Finding::id) != 0)
    finding.id = fmt::format("{:08x}", (std::stoul(finding.id, nullptr, 16) + 1) & 0xffffffff);
  ++report.sites.witnessed;
  ++report.sites.by_engine[finding.engine];
  report.findings.push_back(std::move(finding));
}

void add_undecided(report::Kernel& report, report::Undecided site) {
  if (std::ranges::any_of(report.undecided, [&](const report::Undecided& held) {
        return is_at(held.place, site.place) && held.reason == site.reason;
      }))
    return;
  report.sites.undecided += site.reason != report::Reason::condition ? 1 : 0;
  report.undecided.insert(
      site.reason == report::Reason::unsupported ? report.undecided.begin() : report.undecided.end(),
      std::move(site));
}

void add_output(report::Kernel& report, const report::Output& output) {
  const auto same = std::ranges::find(report.outputs, output.name, &report::Output::name);
  if (same == report.outputs.end()) return report.outputs.push_back(output);
  same->proved_gap = std::max(same->proved_gap, output.proved_gap);
  same->witnessed_gap = std::max(same->witnessed_gap, output.witnessed_gap);
  if (!same->relative) return;
  const report::Output::Relative other =
      output.relative.value_or(report::Output::Relative{std::numeric_limits<double>::infinity()});
  same->relative = {std::max(same->relative->proved_gap, other.proved_gap),
                    std::max(same->relative->witnessed_gap, other.witnessed_gap)};
}

}  // namespace

void join(report::Kernel& report, report::Kernel other, const std::string& label) {
  report::Conditional conditional = verdicts_if_stated(report);
  const report::Conditional more = verdicts_if_stated(other);
  conditional.control = joined(conditional.control, more.control);
  conditional.results = joined(conditional.results, more.results);
  add_new(conditional.conditions, more.conditions);
  report.control = joined(report.control, other.control);
  report.results = joined(report.results, other.results);
  add_new(report.assumes, other.assumes);
  if (report.open_races && other.open_races) {
    std::vector<std::string> both;
    std::ranges::set_union(*report.open_races, *other.open_races, std::back_inserter(both));
    report.open_races = std::move(both);
  }
  for (const report::Output& output : other.outputs) add_output(report, output);
  for (Finding& finding : other.findings) add_finding(report, std::move(finding));
  std::ranges::stable_sort(report.findings, {}, [](const Finding& finding) {
    return std::tie(finding.place.file, finding.place.line, finding.place.column, finding.check);
  });
  for (report::Undecided& site : other.undecided) {
    site.message = fmt::format("{}, {}", label, site.message);
    add_undecided(report, std::move(site));
  }
  set_conditional(report, std::move(conditional));
  if (other.observation && report.observation && other.observation->verdict < report.observation->verdict) {
    report.observation = std::move(other.observation);
    report.observation->notes.push_back({report.place, "that is in the kernel as built " + label});
  }
}

void withhold_proofs(report::Kernel& report, Withheld withheld, report::Undecided why) {
  report::Conditional conditional = verdicts_if_stated(report);
  const Control control = withheld == Withheld::both ? Control::undecided : Control::stable;
  conditional.control = joined(conditional.control, control);
  conditional.results = joined(conditional.results, Results::undecided);
  report.control = joined(report.control, control);
  report.results = joined(report.results, Results::undecided);
  for (report::Output& output : report.outputs) {
    output.proved_gap = std::numeric_limits<double>::infinity();
    if (output.relative) output.relative->proved_gap = output.proved_gap;
  }
  if (report.results == Results::undecided || (withheld == Withheld::both && report.control == control) ||
      why.reason == report::Reason::unsupported)
    add_undecided(report, std::move(why));
  set_conditional(report, std::move(conditional));
}

}  // namespace cldrift::driver
