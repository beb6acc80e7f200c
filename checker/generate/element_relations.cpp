// Moves the drawn values of each index to near ones that meet the relations between elements.
#include <algorithm>
#include <cmath>

#include "checker/generate/input_generator.h"
#include "ir/element_system.h"

namespace cldrift::checker {
namespace {

using ir::ElementSystem;
using Grip = ElementSystem::Grip;

// A repair that fails from the drawn values may succeed from others that lie nearer to a solution.
ElementSystem::Values settled(const ElementSystem& system, ElementSystem::Draft draft,
                              const ElementSystem::Values& solution) {
  for (unsigned tries = 0; tries < 3; ++tries) {
    if (std::optional<ElementSystem::Values> found = system.repaired(draft)) return std::move(*found);
    for (std::size_t i = 0; i < solution.size(); ++i) {
      if (draft.grips[i] == Grip::fixed) continue;
      const ir::Scalar scalar = system.unknowns()[i].scalar;
      const Real nearer =
          std::isfinite(draft.values[i]) ? (draft.values[i] + 3 * solution[i]) / 4 : solution[i];
      draft.values[i] =
          scalar.value(scalar.bits(std::clamp(nearer, draft.ranges[i].low, draft.ranges[i].high)));
    }
  }
  return solution;
}

ElementSystem::Draft draft_at(const Subject& subject, const Sample& sample, const ElementSystem& system,
                              std::uint64_t index) {
  Random random{sample.seed, index, 3};
  ElementSystem::Draft draft{.first = random.below(system.unknowns().size()),
                             .depth = random.one_in(4) ? 0 : random.unit()};
  for (const ElementSystem::Unknown& unknown : system.unknowns()) {
    const Place place = subject.question.at_index(unknown.place, index);
    const ir::Shape shape = subject.question.shape(place.object);
    const bool is_ordered = shape == ir::Shape::increasing || shape == ir::Shape::distinct;
    draft.values.push_back(unknown.scalar.value(sample.drawn_value(place, unknown.scalar)));
    draft.ranges.push_back(subject.range_at(place, unknown.scalar));
    draft.grips.push_back(is_ordered ? Grip::fixed
                                     : (sample.pinned.contains(place) ? Grip::firm : Grip::loose));
  }
  return draft;
}

// The arguments that all indices share are settled with the first, and give way only if its elements cannot.
ElementSystem::Values first_values(const Subject& subject, const Sample& sample,
                                   const ElementSystem& system) {
  ElementSystem::Draft draft = draft_at(subject, sample, system, 0);
  const std::vector<ElementSystem::Unknown>& unknowns = system.unknowns();
  if (!std::ranges::all_of(unknowns, &ElementSystem::Unknown::is_shared))
    for (std::size_t i = 0; i < unknowns.size(); ++i)
      if (unknowns[i].is_shared) draft.grips[i] = Grip::firm;
  return settled(system, std::move(draft), system.example);
}

}  // namespace

Bits Sample::related_value(const ElementSystem& system, Place place) const {
  const std::uint64_t size = subject_->model.kernel.objects[place.object].layout.size;
  const std::vector<ElementSystem::Unknown>& unknowns = system.unknowns();
  const bool shares = std::ranges::any_of(unknowns, &ElementSystem::Unknown::is_shared);
  ElementSystem::Values values = shares ? first_values(*subject_, *this, system) : system.example;
  if (!shares || place.offset >= size) {
    ElementSystem::Draft draft = draft_at(*subject_, *this, system, place.offset / size);
    for (std::size_t i = 0; i < unknowns.size(); ++i) {
      if (!unknowns[i].is_shared) continue;
      draft.values[i] = values[i];
      draft.grips[i] = Grip::fixed;
    }
    values = settled(system, std::move(draft), values);
  }
  const std::size_t own = system.index_of({place.object, place.offset % size}).value();
  return unknowns[own].scalar.bits(values[own]);
}

}  // namespace cldrift::checker
