#include "devices/compare/compare.h"

#include <algorithm>

#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>

#include "devices/compare/curves.h"
#include "devices/compare/inquest.h"
#include "driver/project/options.h"

namespace cldrift::devices {
namespace {

using report::Drift;
using Verdict = Drift::Verdict;

constexpr std::size_t max_log_shown = 600;

class Comparison {
 public:
  explicit Comparison(const Comparing& asked) : asked_(asked) {
    std::ranges::transform(asked.tolerances, std::back_inserter(measuring_.tolerances), ir::parse_tolerance);
    measuring_.buffers = asked.buffers;
    drift_.tolerances = asked.tolerances;
    drift_.leads_with_relative = std::ranges::any_of(
        measuring_.tolerances,
        [](const ir::ToleranceRequest& each) { return each.tolerance.kind != ir::Tolerance::Kind::abs; });
  }

  Compared run() {
    if (asked_.records.empty())
      make_runs();
    else
      read_records();
    if (measuring_.runs.empty() || measuring_.runs[0].trace->launches == 0) return finished();
    const Measured measured = measure_all();
    judge(measured);
    if (drift_.errors.empty() && !asked_.skips_blame &&
        (measured.fails() || drift_.verdict == Verdict::differ))
      find_blame({asked_, runner_ ? &*runner_ : nullptr, rewrites_ ? &*rewrites_ : nullptr, catalog_, setups_,
                  measuring_},
                 measured, drift_);
    return finished();
  }

 private:
  Compared finished() {
    const int interruption = runner_ ? runner_->interruption() : 0;
    if (interruption != 0 && drift_.errors.empty())
      drift_.errors.emplace_back("interrupted while the blame was sought");
    return {std::move(drift_), interruption};
  }

  // Two records of one device show what changes by itself, if there is a third to compare them with.
  void read_records() {
    std::vector<Run>& runs = measuring_.runs;
    for (const std::string& folder : asked_.records) {
      const Run run{folder, std::make_shared<Trace>(folder)};
      const Trace& trace = *run.trace;
      if (trace.launches == 0)
        throw ir::InputError(
            fmt::format("{} holds no launch; it has to be a folder that CLDRIFT_TRACE named", folder));
      for (const std::string& flaw : trace.flaws)
        drift_.errors.push_back(fmt::format("the record in {} is not whole: {}", folder, flaw));
      if (!trace.has_ended || trace.status != 0)
        drift_.errors.push_back(fmt::format(
            "the program of {} {}", folder,
            trace.has_ended ? fmt::format("ended with status {}", trace.status) : "did not run to its end"));
      catalog_.add(trace);
      const auto alike =
          std::ranges::find(runs, trace.devices, [](const Run& each) { return each.trace->devices; });
      if (alike != runs.end() && !measuring_.repeat && asked_.records.size() > 2) {
        measuring_.repeat = run;
        measuring_.repeated = alike - runs.begin();
      } else {
        runs.push_back(run);
      }
    }
  }

  // Gives nothing once one has failed. A run that fails is still measured as far as it came.
  std::optional<Run> make(const Setup& setup) {
    if (!drift_.errors.empty()) return std::nullopt;
    Outcome outcome = runner_->run(
        setup, setup.manner == Manner::as_built ? Rewrites::Plan{} : rewrites_->plan(setup.manner, {}));
    if (!outcome.failure.empty()) drift_.errors.push_back(outcome.failure);
    catalog_.add(*outcome.run.trace);
    return std::move(outcome.run);
  }

  void add_run(const Setup& setup) {
    const std::optional<Run> run = make(setup);
    if (!run) return;
    // The host's own build comes last, though it runs first.
    const std::size_t place = setups_.size() - (asked_.is_on_one_device() && !setups_.empty() ? 1 : 0);
    setups_.insert(setups_.begin() + place, setup);
    measuring_.runs.insert(measuring_.runs.begin() + place, *run);
  }

  void make_runs() {
    std::vector<Setup> own;
    std::set<std::string> devices;
    for (const std::string& text : asked_.devices) {
      own.push_back({text, text});
      devices.insert(device_named(text));
    }
    if (devices.size() < own.size())
      throw ir::InputError(
          fmt::format("'{}' and '{}' are one device; name it once to compare permitted platforms on it",
                      own[0].device, own[1].device));
    if (asked_.is_on_one_device())
      own = {{std::string(name_of(Manner::as_built)), own.empty() ? "" : own[0].device}};
    runner_.emplace(asked_.command, asked_.mebibytes, asked_.announce);
    add_run(own[0]);
    if (!drift_.errors.empty()) return;
    const Measured survey = measure(measuring_, catalog_);
    check_names(survey);
    if (survey.lacks_const_results) {
      runner_->takes_const_results = true;
      measuring_.runs.clear();
      setups_.clear();
      add_run(own[0]);
    }
    measuring_.repeat = make({own[0].name + ", again", own[0].device});
    rewrites_.emplace(catalog_, runner_->scratch());
    for (const Setup& setup : std::span(own).subspan(1)) add_run(setup);
    if (!asked_.is_on_one_device()) return;
    for (const Manner manner : {Manner::as_written, Manner::fused, Manner::approximate})
      if (rewrites_->changes(manner)) add_run({std::string(name_of(manner)), own[0].device, manner});
    measuring_.repeated = measuring_.runs.size() - 1;
    for (const std::string& function : rewrites_->unmoved)
      drift_.blind_spots.push_back(fmt::format(
          "{} was computed alike in every run; only a second device shows how it drifts", function));
    for (const auto& [key, why] : rewrites_->unwritten)
      drift_.blind_spots.push_back(fmt::format("'{}' ran as built in every run: {}", key.name, why));
  }

  // A slip in a name must not pass for a result without a gap.
  void check_names(const Measured& measured) const {
    const Curves checked(*measuring_.runs[0].trace, asked_.step_kernel);
    Words names = asked_.buffers;
    for (const ir::ToleranceRequest& request : measuring_.tolerances)
      names.push_back(request.buffer.argument);
    for (const std::string& name : names)
      if (!name.empty() && !measured.results.contains(name))
        throw ir::InputError(
            fmt::format("no kernel writes to an argument '{}'; {}", name,
                        driver::suggest(name, {measured.results.begin(), measured.results.end()})));
  }

  Measured measure_all() {
    Curves curves(*measuring_.runs[0].trace, asked_.step_kernel);
    Measuring measuring = measuring_;
    measuring.keeps = [count = std::size_t{0}](const Records::KernelKey&) mutable {
      return count++ < max_explained;
    };
    measuring.step_kernel = curves.step_kernel();
    measuring.each = [&](const report::LaunchGaps& launch) {
      curves.add(launch);
      asked_.each_launch(launch);
    };
    Measured measured = measure(measuring, catalog_);
    if (!runner_ && !measured.parting) check_names(measured);
    curves.fill_in(drift_);
    return measured;
  }

  void describe_runs(const Measured& measured) {
    bool was_refused = false;
    for (const Run& run : measuring_.runs) {
      drift_.runs.push_back(run.name);
      for (const std::string& device : run.trace->devices)
        if (std::ranges::count(drift_.devices, device) == 0) drift_.devices.push_back(device);
      if (!run.trace->refusal.empty() && !std::exchange(was_refused, true))
        drift_.notes.push_back(
            fmt::format("the device does not build the kernels of run '{}': {}", run.name,
                        llvm::StringRef(run.trace->refusal).trim().take_front(max_log_shown).str()));
    }
    if (drift_.devices.size() > 1)
      for (const Run& run : measuring_.runs)
        drift_.notes.push_back(
            fmt::format("run '{}' was on {}", run.name, fmt::join(run.trace->devices, " and ")));
    if (measured.other_sizes)
      drift_.notes.push_back(fmt::format("the host picks other sizes for each device, first at launch {}, {}",
                                         measured.other_sizes->launch, measured.other_sizes->what));
    drift_.blind_spots.insert(drift_.blind_spots.end(), measured.blind_spots.begin(),
                              measured.blind_spots.end());
    for (const std::string& name : measured.unreplaced)
      drift_.blind_spots.push_back(
          fmt::format("'{}' ran as built where it should not: the device refused its stand-in, or its source "
                      "changes from run to run",
                      name));
    if (measured.results.empty() && measured.launches > 0)
      drift_.blind_spots.emplace_back("no kernel writes to a buffer or an image");
  }

  void judge(const Measured& measured) {
    const bool has_tolerance = !asked_.tolerances.empty();
    describe_runs(measured);
    drift_.was_repeated = measuring_.repeat.has_value();
    drift_.launches = measured.launches;
    drift_.unmeasured = measured.unmeasured;
    drift_.first_difference = measured.first_difference;
    drift_.first_self_difference = measured.first_self_difference;
    drift_.first_lone_nan = measured.first_lone_nan;
    if (has_tolerance) drift_.first_beyond_tolerance = measured.first_beyond;
    drift_.parting = measured.parting;
    const bool differs = measured.first_difference || measured.first_self_difference || measured.parting;
    if (has_tolerance && !measured.fails() && measured.unmeasured > 0 && !asked_.accepts_sample)
      drift_.blind_spots.emplace_back(
          "a sample cannot show that every gap is within the tolerance; raise --disk-limit, or pass "
          "--accept-sample");
    if (!drift_.errors.empty())
      drift_.verdict =
          has_tolerance && measured.first_beyond ? Verdict::beyond_tolerance : Verdict::undecided;
    else if (has_tolerance ? measured.fails() : differs)
      drift_.verdict = has_tolerance ? Verdict::beyond_tolerance : Verdict::differ;
    else if (drift_.blind_spots.empty())
      drift_.verdict = differs ? Verdict::within_tolerance : Verdict::identical;
  }

  const Comparing& asked_;
  std::optional<Runner> runner_;  // it outlives the traces in its folder
  Catalog catalog_;
  std::optional<Rewrites> rewrites_;
  std::vector<Setup> setups_;  // of the runs that are measured
  Measuring measuring_;
  Drift drift_;
};

}  // namespace

Compared compare(const Comparing& comparing) { return Comparison(comparing).run(); }

}  // namespace cldrift::devices
