#include "checker/concrete/predict.h"

#include <algorithm>

#include <fmt/core.h>

#include "checker/diagnose/source_names.h"
#include "checker/generate/random.h"

namespace cldrift::checker {
namespace {

using executor::Ending;
using fp_models::ChoiceId;
using fp_models::Platform;

// Far more than any witness takes.
constexpr executor::Limits generous{200'000'000};
constexpr std::size_t turns_in_order = 3;
constexpr std::size_t random_turns = 3;

// Every uncertain choice that the run reached takes its other alternatives: first all in step, then at
// random. Gives nothing if one of them has no alternative to try.
std::optional<std::vector<Platform>> variants_of(LaunchRunner& runner, const fp_models::Profile& profile,
                                                 const Platform& likeliest) {
  const fp_models::Model& model = runner.model;
  std::vector<Platform> variants(turns_in_order + random_turns, likeliest);
  Random random{7};
  for (const ChoiceId id : model.choices.ids()) {
    const fp_models::Choice& choice = model.choices[id];
    const bool reached = std::ranges::any_of(choice.ops, [&](ir::ValueId op) {
      return runner.machine().outcome().reached[model.flow.home[op].value()] != 0;
    });
    if (!reached) continue;
    const auto [alternatives, certain] = ways_at(model, choice, profile);
    if (certain) continue;
    if (choice.envelope.is_any() || choice.envelope.regrouped) return std::nullopt;
    std::vector<std::uint8_t> others(alternatives.begin() + 1, alternatives.end());
    for (std::size_t i = 0; i < choice.alternatives.size(); ++i)  // a device may be further off than one ulp
      if (std::abs(choice.alternatives[i].behaviour.ulps) > 1) others.push_back(static_cast<std::uint8_t>(i));
    for (std::size_t turn = 0; turn < variants.size() && !others.empty(); ++turn)
      variants[turn][id] =
          turn < turns_in_order ? others[others.size() - 1 - turn % others.size()] : random.pick(others);
  }
  std::erase(variants, likeliest);
  variants.erase(std::ranges::unique(variants).begin(), variants.end());
  return variants;
}

// A run that takes far longer than a related one has gone astray.
executor::Limits limits_beside(const executor::Outcome& related) { return {100'000 + 16 * related.steps}; }

Prediction likeliest_run(LaunchRunner& runner, Platform platform, const executor::Limits& limits) {
  const Ending ending = runner.run(platform, limits).ending;
  return {std::move(platform), ending, runner.contents()};
}

void find_unsure(LaunchRunner& runner, const fp_models::Profile& profile, Prediction& prediction) {
  const std::optional<std::vector<Platform>> variants = variants_of(runner, profile, prediction.platform);
  if (prediction.ending != Ending::cleanly || !variants) return;
  std::map<ir::Place, std::set<ir::Bits>> unsure;
  const executor::Limits limits = limits_beside(runner.machine().outcome());
  LaunchRunner other(runner.model, runner.launch);
  for (const Platform& variant : *variants) {
    if (other.run(variant, limits).ending != Ending::cleanly) return;
    for (const Mismatch& mismatch : runner.mismatches(prediction.contents, other.contents()))
      unsure[mismatch.place].insert(mismatch.bits[1]);
  }
  prediction.unsure = std::move(unsure);
}

// Whether all that one profile may leave in an element lies on one side of all that the other may.
bool are_apart(const std::array<Prediction, 2>& predictions, const Mismatch& mismatch) {
  std::array<std::set<ir::Bits>, 2> values{{{mismatch.bits[0]}, {mismatch.bits[1]}}};
  for (const std::size_t side : {0U, 1U})
    if (const auto found = predictions[side].unsure->find(mismatch.place);
        found != predictions[side].unsure->end())
      values[side].insert(found->second.begin(), found->second.end());
  std::set<ir::Relation> relations;
  for (const ir::Bits first : values[0])
    for (const ir::Bits second : values[1])
      relations.insert(are_alike(mismatch.scalar.type, first, second)
                           ? ir::equal
                           : ir::relation_of(mismatch.scalar.value(first), mismatch.scalar.value(second)));
  return relations.size() == 1 && !relations.contains(ir::equal);
}

// Only a difference where the witness has one bears on the finding.
std::optional<std::string> disagreement(LaunchRunner& runner, const report::Witness& witness,
                                        const std::array<const fp_models::Profile*, 2>& profiles,
                                        const std::array<Platform, 2>& platforms,
                                        const executor::Limits& limits) {
  const ir::Kernel& kernel = runner.model.kernel;
  LaunchRunner second(runner.model, runner.launch);
  std::array predictions{likeliest_run(runner, platforms[0], limits),
                         likeliest_run(second, platforms[1], limits)};
  if (predictions[0].ending != Ending::cleanly || predictions[1].ending != Ending::cleanly)
    return std::nullopt;
  const std::vector<Mismatch> witnessed = runner.mismatches(contents_of(kernel, witness.runs[0].outputs),
                                                            contents_of(kernel, witness.runs[1].outputs));
  std::vector<Mismatch> apart = runner.mismatches(predictions[0].contents, predictions[1].contents);
  std::erase_if(apart, [&](const Mismatch& mismatch) {
    return !std::ranges::binary_search(witnessed, mismatch.place, {}, &Mismatch::place);
  });
  if (apart.empty()) return std::nullopt;
  find_unsure(runner, *profiles[0], predictions[0]);
  find_unsure(second, *profiles[1], predictions[1]);
  for (const Mismatch& mismatch : apart) {
    if (!predictions[0].unsure || !predictions[1].unsure || !are_apart(predictions, mismatch)) continue;
    const auto shown = [&](std::size_t side) {
      return fmt::format("{}{} on {}", predictions[side].unsure->contains(mismatch.place) ? "about " : "",
                         mismatch.scalar.show(mismatch.bits[side]), profiles[side]->name);
    };
    return fmt::format("the profiles {} and {} disagree on this input: {} is {} and {}", profiles[0]->name,
                       profiles[1]->name, name_at(kernel, runner.launch, mismatch.place), shown(0), shown(1));
  }
  return std::nullopt;
}

}  // namespace

Prediction predict(LaunchRunner& runner, const fp_models::Profile& profile) {
  Prediction prediction = likeliest_run(runner, likeliest_platform(runner.model, profile), generous);
  find_unsure(runner, profile, prediction);
  return prediction;
}

bool differ_by_contraction(LaunchRunner& runner, const Prediction& first, const Prediction& second) {
  if (!first.is_firm() || !second.is_firm() || runner.mismatches(first.contents, second.contents).empty())
    return false;
  Platform mixed = first.platform;
  for (const ChoiceId id : mixed.ids())
    if (runner.model.choices[id].freedom == fp_models::Freedom::contraction) mixed[id] = second.platform[id];
  LaunchRunner other(runner.model, runner.launch);
  return other.run(mixed, generous).ending == Ending::cleanly &&
         other.mismatches(other.contents(), second.contents).empty();
}

void note_disagreements(const fp_models::Model& model, const std::vector<fp_models::Profile>& profiles,
                        report::Kernel& kernel) {
  if (kernel.findings.empty()) return;
  std::vector<Platform> platforms(profiles.size());
  std::ranges::transform(profiles, platforms.begin(),
                         [&](const auto& profile) { return likeliest_platform(model, profile); });
  for (report::Finding& finding : kernel.findings) {
    if (!finding.witness.stages.empty() || !finding.traits.ending.empty()) continue;
    const ir::Launch launch = launch_of(model.kernel, finding.witness.args, finding.witness.runs.at(0).range);
    LaunchRunner runner(model, launch);
    const executor::Limits limits = limits_beside(runner.run(fp_models::ieee(model), generous));
    for (std::size_t a = 0; a < profiles.size(); ++a)
      for (std::size_t b = a + 1; b < profiles.size(); ++b)
        if (platforms[a] != platforms[b])
          if (const auto note = disagreement(runner, finding.witness, {&profiles[a], &profiles[b]},
                                             {platforms[a], platforms[b]}, limits))
            finding.notes.push_back({finding.place, *note});
  }
}

}  // namespace cldrift::checker
