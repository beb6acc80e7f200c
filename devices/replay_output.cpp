// A replay as text and as JSON.
#include <algorithm>

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include "devices/replay.h"
#include "support/json.h"

namespace cldrift::devices {
namespace {

using support::Json;

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

struct Totals {
  std::map<std::string, unsigned> verdicts;
  std::string profile;
  // Of the witnesses on which the profiles differ by contraction alone, and which ran here.
  unsigned contraction_cases = 0;
  unsigned reproduced = 0;
};

Totals totals_of(const Replay& replay, std::size_t device) {
  Totals totals;
  for (const Replayed& witness : replay.witnesses) {
    std::optional<bool> reproduced;
    for (const DeviceRun& run : witness.runs) {
      if (run.device != device) continue;
      ++totals.verdicts[run.verdict];
      if (!run.profile.empty()) totals.profile = run.profile;
      if (witness.by_contraction && run.contracts && run.as_profile)
        reproduced = reproduced.value_or(true) && *run.as_profile;
    }
    totals.contraction_cases += reproduced ? 1 : 0;
    totals.reproduced += reproduced.value_or(false) ? 1 : 0;
  }
  return totals;
}

// Of a build log, the first error.
std::string line_of(llvm::StringRef message) {
  for (const llvm::StringRef line : llvm::split(message, '\n'))
    if (line.contains("error:")) return line.str();
  return message.split('\n').first.str();
}

std::string words_for(const DeviceRun& run) {
  static const std::map<std::string, std::string> phrases{
      {"matches", "matches "},
      {"inside", "inside the envelope: "},
      {"unbounded", "inside the envelope, which has no bound here: "},
      {"outside", "OUTSIDE the envelope: "},
      {"not-built", "does not build: "}};
  const auto phrase = phrases.find(run.verdict);
  return (phrase != phrases.end() ? phrase->second : run.verdict + ": ") + line_of(run.message) +
         (run.known_fault ? "\n    known driver fault: " + *run.known_fault : "");
}

}  // namespace

std::string to_text(const Replay& replay) {
  std::string text;
  for (const auto& [kernel, finding, by_contraction, runs] : replay.witnesses) {
    text +=
        fmt::format("{}:{}:{}: {} ({}) [{}]\n", finding.place.file, finding.place.line, finding.place.column,
                    finding.message, name_of(finding.severity), name_of(finding.check));
    const bool sizes_differ = std::ranges::any_of(
        runs, [&, &all = runs](const DeviceRun& run) { return run.local_size != all[0].local_size; });
    for (const DeviceRun& run : runs)
      text += fmt::format("  device {}{}{}: {}\n", run.device + 1,
                          sizes_differ ? fmt::format(", groups of {}", fmt::join(run.local_size, "x")) : "",
                          run.contracts ? "" : ", contraction off", words_for(run));
  }
  for (std::size_t i = 0; i < replay.devices.size(); ++i) {
    const auto& [name, platform, driver] = replay.devices[i];
    const Totals totals = totals_of(replay, i);
    Words counts;
    for (const auto& [verdict, count] : totals.verdicts)
      if (verdict != "outside")
        counts.insert(verdict == "matches" ? counts.begin() : counts.end(),
                      fmt::format("{} {}", count, verdict == "matches" && count != 1 ? "match" : verdict));
    counts.push_back(
        fmt::format("{} outside", totals.verdicts.contains("outside") ? totals.verdicts.at("outside") : 0));
    text += fmt::format("\ndevice {}: {} ({} {})\n  runs: {}\n", i + 1, name, platform, driver,
                        fmt::join(counts, ", "));
    if (totals.contraction_cases > 0)
      text += fmt::format(
          "  where the profiles differ by contraction alone, {} of {} witnesses give the bits that {} "
          "predicts\n",
          totals.reproduced, totals.contraction_cases, totals.profile);
  }
  return text;
}

std::string to_json(const Replay& replay) {
  Json devices = Json::array();
  for (std::size_t i = 0; i < replay.devices.size(); ++i) {
    const auto& [name, platform, driver] = replay.devices[i];
    const Totals totals = totals_of(replay, i);
    Json verdicts = Json::object();
    for (const auto& [verdict, count] : totals.verdicts) verdicts[verdict] = count;
    devices.push_back(Json{{"name", name},
                           {"platform", platform},
                           {"driver", driver},
                           {"profile", totals.profile},
                           {"verdicts", std::move(verdicts)},
                           {"by_contraction", totals.contraction_cases},
                           {"reproduced", totals.reproduced}});
  }
  Json witnesses = Json::array();
  for (const auto& [kernel, finding, by_contraction, all] : replay.witnesses) {
    Json runs = Json::array();
    for (const DeviceRun& run : all)
      runs.push_back(Json{{"device", run.device},
                          {"contraction", run.contracts},
                          {"local_size", run.local_size},
                          {"verdict", run.verdict},
                          {"message", run.message},
                          {"matched_run", or_null(run.matched_run)},
                          {"as_profile", or_null(run.as_profile)},
                          {"known_fault", or_null(run.known_fault)}});
    witnesses.push_back(Json{{"id", finding.id},
                             {"kernel", kernel},
                             {"check", std::string(name_of(finding.check))},
                             {"file", finding.place.file},
                             {"line", finding.place.line},
                             {"column", finding.place.column},
                             {"by_contraction", by_contraction},
                             {"runs", std::move(runs)}});
  }
  return support::indented(
      Json{{"replay", 1}, {"devices", std::move(devices)}, {"witnesses", std::move(witnesses)}});
}

}  // namespace cldrift::devices
