// From what a device left to the choices that give it, or to the bounds that rule it out.
#include <cmath>
#include <cstring>

#include <fmt/core.h>

#include "checker/concrete/check_launch.h"
#include "checker/concrete/conformance.h"
#include "checker/dependence.h"
#include "checker/diagnose/source_names.h"
#include "checker/generate/platform_picker.h"
#include "checker/witness/minimise_choices.h"
#include "report/summary.h"

namespace cldrift::checker {
namespace {

using executor::Ending;
using ir::Real;
using Verdict = report::Observation::Verdict;

constexpr std::uint64_t max_steps = 200'000'000;
constexpr std::uint64_t max_enclosed_steps = 100'000'000;
constexpr unsigned max_runs = 20'000;

// A search needs only a step each way and the extremes. To give a device's very bits takes the steps between.
Model with_every_ulp(Model model) {
  constexpr std::array<std::string_view, 10> effects{"2 ulps high", "2 ulps low", "3 ulps high", "3 ulps low",
                                                     "4 ulps high", "4 ulps low", "5 ulps high", "5 ulps low",
                                                     "6 ulps high", "6 ulps low"};
  for (fp_models::Choice& choice : model.choices) {
    if (!choice.envelope.is_inexact() || choice.envelope.is_any()) continue;
    for (std::size_t i = 0; i < effects.size(); ++i) {
      const auto ulps = static_cast<std::int8_t>(2 + i / 2);
      const fp_models::Accuracy& accuracy = choice.envelope.accuracy;
      if (accuracy.is_in_ulps() && ulps > accuracy.ulps + 0.5L) break;
      choice.alternatives.push_back(
          {.effect = effects[i],
           .behaviour = {.ulps = static_cast<std::int8_t>(i % 2 == 0 ? ulps : -ulps)},
           .sane = false});
    }
  }
  return model;
}

// Looks for a platform that leaves exactly one element as the device did.
class Hunt {
 public:
  Hunt(const Model& model, const ir::Launch& launch, const Mismatch& wanted, const Element* written)
      : model_(model), runner_(model, launch), wanted_(wanted) {
    const Dependence dependence(model, Dormant::counted);
    const ValueSet upstream = written != nullptr
                                  ? dependence.upstream(written->store, Through::data_and_control)
                                  : ValueSet(model.kernel.ops.size(), true);
    for (const ChoiceId id : model.choices.ids())
      if (std::ranges::any_of(model.choices[id].ops, [&](ValueId op) { return upstream[op]; }))
        choices_.push_back(id);
    if (written != nullptr && !model.kernel.contains(ir::Opcode::atomic)) limits_.only = written->item;
  }

  std::optional<Platform> run(std::vector<Platform> starts) {
    Random random{13};
    for (std::size_t round = 0; has_budget() && !choices_.empty(); ++round) {
      Platform platform = round < starts.size() ? starts[round] : random_platform(model_, random);
      if (descend(platform))
        return nearest_to(fp_models::ieee(model_), platform,
                          [&](const Platform& fewer) { return distance(fewer) == 0; });
    }
    return std::nullopt;
  }

 private:
  bool has_budget() const { return steps_ < max_steps && runs_ < max_runs; }

  Real distance(const Platform& platform) {
    ++runs_;
    steps_ += runner_.run(platform, limits_).steps + 16 * model_.kernel.ops.size();
    const ir::Type type = wanted_.scalar.type;
    const ir::Bits found = runner_.machine().memory().peek(wanted_.place, type).bits;
    if (runner_.ending() != Ending::cleanly) return ir::infinity;
    if (are_alike(type, found, wanted_.bits[1])) return 0;
    const Real apart = std::fabs(wanted_.scalar.value(found) - wanted_.scalar.value(wanted_.bits[1]));
    return apart > 0 ? apart : ir::infinity;
  }

  // Takes the single change that comes nearest, for as long as one comes nearer.
  bool descend(Platform& platform) {
    for (Real nearest = distance(platform); nearest > 0;) {
      const Platform start = platform;
      for (const ChoiceId id : choices_) {
        Platform next = start;
        for (next[id] = 0; next[id] < model_.choices[id].alternatives.size() && nearest > 0 && has_budget();
             ++next[id]) {
          const Real apart = next[id] != start[id] ? distance(next) : ir::infinity;
          if (apart < nearest) std::tie(nearest, platform) = std::pair(apart, next);
        }
      }
      if (platform == start) return false;
    }
    return true;
  }

  const Model& model_;
  LaunchRunner runner_;
  const Mismatch& wanted_;
  std::vector<ChoiceId> choices_;
  executor::Limits limits_{LaunchRunner::max_steps};
  std::uint64_t steps_ = 0;
  unsigned runs_ = 0;
};

Contents completed(const Observed& observed, const LaunchRunner& runner) {
  Contents contents = observed.contents;
  const Contents own = runner.contents();
  for (const auto& [id, channels] : observed.channels) {
    const ir::Layout& layout = runner.model.kernel.objects[id].layout;
    const std::size_t kept = layout.size / layout.fields.size() * channels;
    for (std::size_t at = 0; at < own.at(id).size() && kept < layout.size; at += layout.size)
      std::memcpy(&contents.at(id).at(at + kept), &own.at(id)[at + kept], layout.size - kept);
  }
  return contents;
}

// How many of the device's elements a profile's likeliest platform does not give.
struct Nearness {
  std::string name;
  Platform platform;
  std::size_t missed = 0;
};

class Explainer {
 public:
  Explainer(const Model& model, const ir::Launch& launch)
      : model_(with_every_ulp(model)), launch_(launch), runner_(model_, launch) {}

  report::Observation run(const Observed& observed, const std::vector<fp_models::Profile>& profiles) {
    const executor::Outcome& outcome = runner_.run(fp_models::ieee(model_));
    const Contents contents = completed(observed, runner_);
    const Judgement judgement = judge(runner_, contents, max_enclosed_steps);
    result_.place = report::place_of(model_.kernel.spans[model_.kernel.span]);
    if (outcome.ending != Ending::cleanly) {
      const bool faults = judgement.standing == Standing::unbounded;
      result_.verdict = faults ? Verdict::unbounded : Verdict::undecided;
      if (outcome.ending != Ending::hang && outcome.ending != Ending::steps_spent)
        result_.place = place_of(outcome.ended_at);
      result_.message = judgement.reason +
                        (faults ? ", so any result is permitted: this is a bug in the kernel or in its launch"
                                : ", so nothing can be explained");
    } else if (judgement.mismatches.empty()) {
      result_.message = "the device left exactly what the kernel gives as written";
    } else if (judgement.standing == Standing::outside) {
      refuse(judgement);
    } else {
      const std::vector<Nearness> nearest = by_nearness(profiles, observed);
      account_for(judgement, nearest);
      if (!nearest.empty() && nearest[0].missed < judgement.mismatches.size())
        note(fmt::format("the profile {} gives {} bit for bit", nearest[0].name,
                         nearest[0].missed > 0 ? "all but " + report::counted(nearest[0].missed, "element")
                                               : "every element"));
    }
    return std::move(result_);
  }

 private:
  report::Place place_of(ValueId op) const { return report::place_of(model_.kernel.span_of(op)); }
  void note(std::string message) { result_.notes.push_back({result_.place, std::move(message)}); }

  std::string point_at(const Mismatch& mismatch) {
    if (const Element* element = runner_.written_at(mismatch.place)) result_.place = place_of(element->store);
    result_.element = name_at(model_.kernel, launch_, mismatch.place);
    return fmt::format("{} is {} on the device and {} as written", result_.element,
                       mismatch.scalar.show(mismatch.bits[1]), mismatch.scalar.show(mismatch.bits[0]));
  }

  void refuse(const Judgement& judgement) {
    result_.verdict = Verdict::outside;
    result_.message = point_at(*judgement.worst) + ", which rounding cannot explain";
    note(judgement.reason);
    note(fmt::format(
        "of {} that differ from ieee, {} outside the envelope: if the input is the device's own, this is a "
        "bug in the kernel or the driver",
        report::counted(judgement.mismatches.size(), "element"),
        judgement.outside_count == 1 ? "1 lies" : fmt::format("{} lie", judgement.outside_count)));
  }

  void account_for(const Judgement& judgement, const std::vector<Nearness>& profiles) {
    const Mismatch& first = judgement.mismatches[0];
    std::vector<Platform> starts(profiles.size() + 1, fp_models::ieee(model_));
    std::ranges::transform(profiles, starts.begin(), &Nearness::platform);
    const std::optional<Platform> platform =
        Hunt(model_, launch_, first, runner_.written_at(first.place)).run(starts);
    result_.message = point_at(first) + (platform ? "; these choices give exactly that"
                                                  : "; no platform was found that gives exactly that");
    result_.verdict =
        judgement.standing == Standing::inside
            ? Verdict::inside
            : (judgement.standing == Standing::unbounded ? Verdict::unbounded : Verdict::undecided);
    if (platform && result_.verdict == Verdict::inside) result_.verdict = Verdict::explained;
    report::Finding causes;
    for (const ChoiceId id : platform ? fp_models::departures(*platform) : std::vector<ChoiceId>{}) {
      const fp_models::Choice& choice = model_.choices[id];
      const fp_models::Alternative& alternative = choice.alternatives[(*platform)[id]];
      add_cause(causes, model_.kernel, alternative.blamed.value_or(choice.ops.at(0)), choice.freedom,
                alternative.effect);
    }
    result_.causes = std::move(causes.causes);
    const std::string count = fmt::format("it is the first of {} that differ from ieee",
                                          report::counted(judgement.mismatches.size(), "element"));
    if (judgement.standing == Standing::inside) return note(count + "; all lie inside the envelope");
    note(fmt::format("{}; none is shown to lie outside the envelope, but a bug could hide in {}: {}", count,
                     name_at(model_.kernel, launch_, judgement.worst->place), judgement.reason));
  }

  std::vector<Nearness> by_nearness(const std::vector<fp_models::Profile>& profiles,
                                    const Observed& observed) const {
    std::vector<Nearness> all;
    LaunchRunner runner(model_, launch_);
    for (const fp_models::Profile& profile : profiles)
      if (Platform platform = likeliest_platform(model_, profile);
          runner.run(platform).ending == Ending::cleanly)
        all.push_back({profile.name, std::move(platform),
                       runner.mismatches(runner.contents(), completed(observed, runner)).size()});
    std::ranges::stable_sort(all, {}, &Nearness::missed);
    return all;
  }

  const Model model_;
  const ir::Launch& launch_;
  LaunchRunner runner_;
  report::Observation result_;
};

}  // namespace

report::Observation explain(const Model& model, const ir::Launch& launch, const Observed& observed,
                            const std::vector<fp_models::Profile>& profiles) {
  return Explainer(model, launch).run(observed, profiles);
}

}  // namespace cldrift::checker
