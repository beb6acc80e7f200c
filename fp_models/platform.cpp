#include "fp_models/platform.h"

#include <algorithm>

namespace cldrift::fp_models {

Platform moved_to_side(const Model& model, Platform platform, std::size_t side) {
  for (const ChoiceId id : platform.ids())
    if (const std::vector<std::uint8_t>& taken = model.choices[id].sides.at(side);
        !taken.empty() && std::ranges::count(taken, platform[id]) == 0)
      platform[id] = taken[0];
  return platform;
}

Platform first_side(const Model& model) {
  Platform platform = ieee(model);
  for (const ChoiceId id : platform.ids())
    if (!model.choices[id].sides[0].empty()) platform[id] = model.choices[id].sides[0][0];
  return platform;
}

std::vector<ChoiceId> departures(const Platform& platform) {
  std::vector<ChoiceId> found;
  for (const ChoiceId id : platform.ids())
    if (platform[id] != 0) found.push_back(id);
  return found;
}

Schedule schedule_of(const Model& model, const Platform& platform) {
  Schedule all;
  for (const ChoiceId id : departures(platform)) {
    const Schedule& own = model.choices[id].alternatives[platform[id]].schedule;
    all.arrival = std::max(all.arrival, own.arrival);
    all.joining = std::max(all.joining, own.joining);
    all.sub_group_size = std::max(all.sub_group_size, own.sub_group_size);
  }
  return all;
}

Evaluations::Evaluations(const Model& model, const Platform& platform) : model_(model), platform_(platform) {
  for (const ChoiceId id : platform.ids())
    narrow_ |= model.choices[id].alternatives[platform[id]].behaviour.has(narrows);
}

Evaluation Evaluations::at(ValueId op) const {
  Evaluation evaluation;
  for (const ChoiceId id : model_.choices_at[op]) {
    const Alternative& picked = model_.choices[id].alternatives[platform_[id]];
    evaluation.behaviour.quirks |= picked.behaviour.quirks;
    if (picked.behaviour.ulps != 0) evaluation.behaviour.ulps = picked.behaviour.ulps;
    if (picked.formula && (narrow_ || !picked.formula->needs_narrow)) evaluation.formula = &*picked.formula;
  }
  const ir::Op& of = model_.kernel[op];
  if (narrow_ && (of.type == Type::f64 || (!of.args.empty() && model_.kernel[of.args[0]].type == Type::f64)))
    evaluation.behaviour.quirks |= narrows;
  if (evaluation.formula != nullptr) {
    evaluation.behaviour.ulps = 0;
  } else if (const std::optional<Formula>& definition = model_.definitions[op];
             definition && evaluation.behaviour.ulps == 0) {
    evaluation.formula = &*definition;
  }
  return evaluation;
}

}  // namespace cldrift::fp_models
