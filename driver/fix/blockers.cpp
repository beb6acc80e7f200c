#include "driver/fix/blockers.h"

#include <algorithm>

#include <fmt/format.h>

#include "driver/inputs/device_builds.h"
#include "repair/advice.h"
#include "report/conditional.h"

namespace cldrift::driver {
namespace {

using fp_models::Freedom;
using report::Reason;

struct Blocker {
  report::Place place;
  std::string message;
  std::string_view cause;
};
using Blockers = std::vector<Blocker>;

// The order of work-items passes through many operations, and one of them stands for all.
Blockers choices_left(FixValidator& validator, const repair::Plan& plan) {
  const std::vector<repair::Culprit> culprits = validator.survey(plan).culprits;
  const std::vector<repair::Culprit> foremost = repair::foremost(culprits);
  Blockers blockers;
  for (const repair::Culprit& culprit : culprits)
    if (culprit.freedom != Freedom::schedule || culprit == foremost[0])
      blockers.push_back(
          {validator.place_of(culprit.point), repair::advice_on(culprit), name_of(culprit.freedom)});
  for (const frontend::OtherBuild& build : other_builds_of(validator.kernel(), validator.task()))
    if (build.kernel)
      blockers.push_back({report::place_of(build.places[0]),
                          fmt::format("{}, this kernel is other code", build.labels[1]),
                          name_of(Freedom::device_macros)});
  return blockers;
}

// A choice explains the findings that it causes, and the sites that wait for more effort.
Blockers blockers_of(FixValidator& validator, const report::Kernel& after, const repair::Plan& plan) {
  Blockers blockers = choices_left(validator, plan);
  const auto is_listed = [&](std::string_view cause) {
    return std::ranges::count(blockers, cause, &Blocker::cause) != 0;
  };
  for (const report::Finding& finding : after.findings)
    if (std::ranges::none_of(finding.causes, is_listed, &report::Cause::freedom))
      blockers.push_back({validator.unedited(finding.place, plan), finding.message, name_of(finding.check)});
  const bool is_explained = !blockers.empty();
  for (const report::Undecided& site : after.undecided)
    if (!is_explained || site.reason != Reason::budget)
      blockers.push_back({validator.unedited(site.place, plan), site.message, name_of(site.reason)});
  return blockers;
}

}  // namespace

std::vector<report::Note> verdict_of(FixValidator& validator, const report::Kernel& before,
                                     const report::Kernel& after, const repair::Plan& plan) {
  const report::Results results = results_if_stated(after);
  if (before.results == report::Results::identical && after.results == before.results) return {};
  if (results == report::Results::identical) {
    std::vector<report::Note> notes{
        {before.place,
         fmt::format("'{}' is {}proved identical{}", before.name,
                     results_if_stated(before) == results ? "" : "now ", proviso_of_results(after))}};
    for (const std::string& condition : after.results != results ? after.conditional->conditions : Words())
      notes.push_back({before.place, fmt::format("to state that, add '// cldrift: {}'", condition)});
    return notes;
  }
  std::vector<report::Note> notes(1);
  std::vector<std::string_view> causes;
  for (const auto& [place, message, cause] : blockers_of(validator, after, plan)) {
    const report::Note note{place, fmt::format("still blocks: {} [{}]", message, cause)};
    if (std::ranges::none_of(notes, [&](const report::Note& held) {
          return is_at(held.place, note.place) && held.message == note.message;
        }))
      notes.push_back(note);
    if (std::ranges::count(causes, cause) == 0) causes.push_back(cause);
  }
  notes[0] = {before.place,
              fmt::format("'{}' is not proved identical; its results are '{}'{} [{}]", before.name,
                          name_of(results), proviso_of_results(after), fmt::join(causes, ", "))};
  return notes;
}

}  // namespace cldrift::driver
