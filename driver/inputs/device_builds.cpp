#include "driver/inputs/device_builds.h"

#include <algorithm>
#include <limits>

#include <fmt/core.h>

#include "checker/diagnose/traits.h"
#include "checker/prove/same_decisions.h"
#include "checker/search/build_search.h"
#include "driver/inputs/joined_report.h"

namespace cldrift::driver {
namespace {

using fp_models::Freedom;
using frontend::OtherBuild;
using report::Reason;

constexpr std::size_t max_builds_checked = 8;

bool forbids(const KernelTask& task, Freedom freedom) {
  return std::ranges::count(task.overrides.forbid, freedom) != 0;
}

// What `examine` adds to the findings of the usual build.
void complete(const fp_models::Model& model, const OtherBuild& build, report::Kernel& report) {
  checker::add_traits(model, report);
  for (report::Finding& finding : report.findings) {
    name_types(model.kernel, finding);
    if (is_of_other_build(finding)) {
      finding.traits.freedoms = {std::string(name_of(Freedom::device_macros))};
      continue;
    }
    finding.notes.push_back({report::place_of(build.places[0]), "in the kernel as built " + build.labels[1]});
    for (report::Run& run : finding.witness.runs)
      run.choices.push_back(fmt::format("{}: built {}", name_of(Freedom::device_macros), build.labels[1]));
  }
}

class Comparison {
 public:
  Comparison(const ir::Kernel& kernel, const KernelTask& task, report::Kernel& report)
      : task_(task), report_(report), model_(model_of(kernel, task)) {
    task_.vary = {};
  }

  void add(const OtherBuild& build) {
    const std::string& label = build.labels[1];
    if (!build.kernel) return leave_open(build, Reason::unsupported, build.obstacle);
    if (!task_.platforms.empty())
      return leave_open(
          build, Reason::imprecise,
          label + ", this kernel is other code, and no profile says which arms its device takes");
    if (++checked_ > max_builds_checked)
      return leave_open(build, Reason::budget,
                        label + ", this kernel is yet other code; state some macros with -D or -U");
    try {
      compare(build);
    } catch (const ir::InputError& error) {
      leave_open(build, Reason::unsupported, fmt::format("{}, {}", label, error.what()));
    }
  }

 private:
  void compare(const OtherBuild& build) {
    const fp_models::Model model = model_of(*build.kernel, task_);
    report::Kernel own = check_build(*build.kernel, task_);
    complete(model, build, own);
    join(report_, std::move(own), build.labels[1]);
    const bool is_alone = !task_.has_launch() && task_.feeders.empty();
    std::string why = "is other code";
    if (is_alone && task_.settings.engines != checker::Engines::bounds) why = search(build, model);
    // What an earlier stage leaves may differ, and then the same code decides otherwise.
    const bool keeps_control = task_.feeders.empty() && checker::take_same_decisions(model_, model);
    withhold_proofs(
        report_, keeps_control ? Withheld::results : Withheld::both,
        {report::place_of(build.places[0]), Reason::imprecise,
         fmt::format("{}, this kernel {}; if all your devices take the same arms, pass --forbid {}",
                     build.labels[1], why, name_of(Freedom::device_macros))});
  }

  // Says what is left open.
  std::string search(const OtherBuild& build, const fp_models::Model& model) {
    const std::array questions{ir::Question(model_.kernel, task_.request),
                               ir::Question(model.kernel, task_.request)};
    const std::array<checker::DeviceBuild, 2> builds{
        {{model_, questions[0], build.labels[0]}, {model, questions[1], build.labels[1]}}};
    if (std::string why = checker::why_incomparable(builds[0], builds[1]); !why.empty()) return why;
    std::optional<checker::BuildGap> found = checker::search_builds(builds, build.places, task_.settings);
    if (!found)
      return "is other code; no input was found on which the two differ, and no proof that none does";
    report::Kernel shown{.control = report::Control::stable,
                         .results = report::Results::differ,
                         .outputs = {{found->output, std::numeric_limits<double>::infinity(), found->gap,
                                      questions[0].asks_for_gaps()}},
                         .findings = {std::move(found->finding)}};
    complete(builds.at(found->build).model, build, shown);
    join(report_, std::move(shown), build.labels[1]);
    return "is other code, whose decisions are not proved to be the same";
  }

  void leave_open(const OtherBuild& build, Reason reason, std::string message) {
    withhold_proofs(report_, Withheld::both, {report::place_of(build.places[0]), reason, std::move(message)});
    if (report_.observation && report_.observation->verdict == report::Observation::Verdict::outside) {
      report_.observation->verdict = report::Observation::Verdict::undecided;
      report_.observation->message += "; but the device may have taken arms that were not checked";
    }
  }

  KernelTask task_;
  report::Kernel& report_;
  const fp_models::Model model_;
  std::size_t checked_ = 0;
};

// A chain is checked with the usual build of each earlier stage.
void doubt_feeders(const KernelTask& task, report::Kernel& report) {
  for (const Feeder& feeder : task.feeders) {
    KernelTask earlier = feeder.task;
    earlier.translation = translate(earlier);
    if (const std::optional<ir::Kernel> kernel = compile(earlier))
      for (const OtherBuild& build : other_builds_of(*kernel, earlier))
        withhold_proofs(
            report, Withheld::both,
            {report::place_of(build.places[0]), Reason::imprecise,
             fmt::format("by this test, '{}', which feeds this kernel, is other code on some devices",
                         kernel->name)});
    doubt_feeders(feeder.task, report);
  }
}

}  // namespace

std::vector<OtherBuild> other_builds_of(const ir::Kernel& kernel, const KernelTask& task) {
  if (forbids(task, Freedom::device_macros)) return {};
  const std::shared_ptr<frontend::Translation> translation = translate(task, kernel.options);
  const std::optional<std::size_t> index = translation->index_of(kernel.name);
  std::vector<OtherBuild> builds = index ? translation->other_builds(*index) : std::vector<OtherBuild>();
  std::erase_if(builds, [&](const OtherBuild& build) {
    return forbids(task, Freedom::fp64) && translation->doubles == frontend::Doubles::available &&
           build.device.lacks("cl_khr_fp64");
  });
  for (OtherBuild& build : builds)
    if (build.kernel) build.kernel->options = kernel.options;
  return builds;
}

void add_other_builds(const ir::Kernel& kernel, const KernelTask& task, report::Kernel& report) {
  if (forbids(task, Freedom::device_macros)) return;
  if (!task.has_launch()) doubt_feeders(task, report);
  const std::vector<OtherBuild> builds = other_builds_of(kernel, task);
  if (builds.empty()) return;
  Comparison comparison(kernel, task, report);
  for (const OtherBuild& build : builds) comparison.add(build);
}

bool is_of_other_build(const report::Finding& finding) {
  return std::ranges::any_of(finding.witness.runs, [](const report::Run& run) {
    return !run.choices.empty() && run.choices.back().starts_with(name_of(Freedom::device_macros));
  });
}

}  // namespace cldrift::driver
