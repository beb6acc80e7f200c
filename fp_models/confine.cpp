// Narrows a model to two profiles.
#include <algorithm>

#include "fp_models/profile.h"

namespace cldrift::fp_models {
namespace {

// Makes the kernel itself say what both devices do. Gives false where an operation cannot be spelled out so.
bool settle(Model& model, const Choice& choice, std::uint8_t picked) {
  if (picked == 0) return true;
  const std::optional<Formula>& formula = choice.alternatives[picked].formula;
  if (!formula || formula->guarded || formula->needs_narrow || formula->steps.empty() ||
      formula->steps.back() != formula->result)
    return false;
  const ValueId id = choice.ops[0];
  if (std::ranges::count_if(model.choices_at[id],
                            [&](ChoiceId other) { return !model.choices[other].envelope.flushes; }) > 1)
    return false;
  std::vector<ValueId>& ops = model.kernel.locations[model.flow.home[id].value()].ops;
  ops.insert(std::ranges::find(ops, id), formula->steps.begin(), formula->steps.end() - 1);
  ir::Op last = model.kernel[formula->result];
  last.internal = model.kernel[id].internal;
  model.kernel.ops[id] = std::move(last);
  model.definitions[id].reset();
  model.leeway[id].relays = 0;
  return true;
}

}  // namespace

void confine(Model& model, const Profile& first, const Profile& second) {
  ir::IndexVector<ChoiceId, std::array<Ways, 2>> ways;
  std::array<std::size_t, 2> weights{};
  for (const Choice& choice : model.choices) {
    const ChoiceId id = ways.add({ways_at(model, choice, first), ways_at(model, choice, second)});
    for (const std::size_t side : {0U, 1U})
      weights[side] +=
          ways[id][side].alternatives.size() - std::ranges::count(ways[id][side].alternatives, 0);
  }
  // A search varies only the second side.
  const std::size_t fixed = weights[0] <= weights[1] ? 0 : 1;
  ir::IndexVector<ChoiceId, Choice> kept;
  for (const ChoiceId id : model.choices.ids()) {
    const auto& [a, b] = ways[id];
    if (a.certain && b.certain && a.alternatives == b.alternatives &&
        settle(model, model.choices[id], a.alternatives[0]))
      continue;
    kept[kept.add(model.choices[id])].sides = {ways[id][fixed].alternatives,
                                               ways[id][1 - fixed].alternatives};
  }
  model.choices = std::move(kept);
  model.flow = ir::Flow(model.kernel);
  model.choices_at = decltype(model.choices_at)(model.kernel.ops.size());
  for (const ChoiceId id : model.choices.ids())
    for (const ValueId op : model.choices[id].ops) model.choices_at[op].push_back(id);
}

}  // namespace cldrift::fp_models
