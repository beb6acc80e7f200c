#include "devices/compare/inquest.h"

#include <algorithm>

#include <fmt/core.h>

#include "devices/compare/blame.h"
#include "devices/compare/culprits.h"
#include "report/summary.h"

namespace cldrift::devices {
namespace {

class Inquest : Evidence {
 public:
  explicit Inquest(Evidence evidence) : Evidence(std::move(evidence)) {}

  // From where the program is too far from itself, no kernel's pinning can be judged.
  void find_blame(const Measured& measured, report::Drift& drift) {
    keep_starts(measured);
    measuring.keeps = [this](const Records::KernelKey& key) {
      return !starts_.contains(key) && starts_.size() < max_explained;
    };
    const std::optional<report::Moment>& noise = measured.first_self_beyond;
    if (noise) measuring.horizon = noise->launch;
    const std::uint64_t first =
        (measured.first_beyond ? measured.first_beyond : measured.parting).value_or(report::Moment{}).launch;
    if (first >= measuring.horizon) {
      drift.blame_meaning = fmt::format(
          "none, since two runs on one platform are as far apart, from launch {} on", noise->launch);
      return;
    }
    const Blame blame = search(measured);
    for (const Records::KernelKey& key : blame.kernels) drift.blame.push_back(key.name);
    drift.is_blame_complete = blame.standing == Blame::Standing::exact && !noise;
    drift.blame_meaning =
        meaning_of(blame, !asked.tolerances.empty()) +
        (noise ? fmt::format(" (up to launch {}, where the program parts from itself)", noise->launch) : "");
    if (runner && runner->interruption() != 0) return;
    Culprits culprits(catalog, asked.command);
    drift.commands = culprits.commands_for(blame.kernels);
    for (const Records::KernelKey& key : blame.kernels) {
      try {
        if (starts_.contains(key) || key == blame.kernels[0])
          drift.lines.push_back(culprits.lines_of(starts_.try_emplace(key, Start{key}).first->second));
      } catch (const ir::InputError& error) {
        drift.notes.push_back(fmt::format("the lines of '{}' were not found: {}", key.name, error.what()));
      }
    }
  }

 private:
  void keep_starts(const Measured& measured) {
    for (const Start& start : measured.starts)
      if (!start.kept.empty()) starts_.try_emplace(start.kernel, start);
  }

  // On one device, each run is held against the one as written, until one fails. Two devices both run again.
  // Gives nothing if the runs are used up, or if a kernel cannot be pinned.
  std::optional<Measured> trial(const KernelKeys& pinned, const KernelKeys& suspects) {
    if (!std::ranges::includes(rewrites->written, pinned)) return std::nullopt;
    KernelKeys all = pinned;
    for (const Records::KernelKey& key : rewrites->written)
      if (asked.is_on_one_device() && !suspects.contains(key)) all.insert(key);
    if (asked.is_on_one_device() && std::ranges::includes(all, rewrites->written)) return Measured{};
    Measuring again = measuring;
    again.repeat.reset();
    again.runs.resize(asked.is_on_one_device() ? 1 : 0);
    Measured measured;
    for (Setup setup : std::span(setups).subspan(again.runs.size())) {
      if (runner->count() >= asked.max_runs || runner->interruption() != 0) return std::nullopt;
      const std::string name = std::exchange(
          setup.name,
          fmt::format("{}, with {} pinned", setup.name, report::counted(pinned.size(), "kernel")));
      Outcome outcome = runner->run(setup, rewrites->plan(setup.manner, all));
      if (runner->interruption() != 0) return std::nullopt;
      if (!outcome.failure.empty()) return Measured{.parting = report::Moment{}};
      catalog.add(*outcome.run.trace);
      again.runs.push_back({name, outcome.run.trace, outcome.run.replaced});
      if (again.runs.size() < 2) continue;
      measured = measure(again, catalog);
      keep_starts(measured);
      if (!measured.unreplaced.empty()) return std::nullopt;
      if (measured.fails()) break;
    }
    return measured;
  }

  Blame search(const Measured& measured) {
    std::vector<Records::KernelKey> suspects;
    for (const Start& start : measured.starts)
      if (start.launch < measuring.horizon) suspects.push_back(start.kernel);
    Blame starters{suspects};
    if (!runner || !measured.unreplaced.empty()) return starters;
    for (const Records::KernelKey& key : rewrites->with_choices)
      if (std::ranges::count(suspects, key) == 0) suspects.push_back(key);
    const Trial run = [&](const KernelKeys& pinned) {
      return trial(pinned, {suspects.begin(), suspects.end()});
    };
    if (asked.tolerances.empty() && asked.buffers.empty() && !starters.kernels.empty())
      return blame_for_any_gap(starters.kernels, run);
    if (suspects.empty()) return starters;
    measuring.stops_when_beyond = true;
    const Blame blame = blame_for_wide_gap(suspects, run);
    // A kernel's lines show only where nothing before it differs.
    if (!blame.kernels.empty() && !starts_.contains(blame.kernels[0])) {
      KernelKeys others(suspects.begin(), suspects.end());
      others.erase(blame.kernels[0]);
      measuring.keeps = [key = blame.kernels[0]](const Records::KernelKey& other) { return other == key; };
      run(others);
    }
    return blame.kernels.empty() ? starters : blame;
  }

  std::map<Records::KernelKey, Start> starts_;  // those with their bytes
};

}  // namespace

void find_blame(Evidence evidence, const Measured& measured, report::Drift& drift) {
  Inquest(std::move(evidence)).find_blame(measured, drift);
}

}  // namespace cldrift::devices
