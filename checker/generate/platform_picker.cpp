#include "checker/generate/platform_picker.h"

#include <algorithm>
#include <map>

namespace cldrift::checker {
namespace {

using fp_models::Choice;
using fp_models::ChoiceId;
using fp_models::Freedom;
using fp_models::Model;

// The sane alternatives of a choice come before the others.
std::size_t sane_count(const Choice& choice) {
  return static_cast<std::size_t>(std::ranges::count_if(choice.alternatives, &fp_models::Alternative::sane));
}

template <class Pick>
Platform platform_by(const Model& model, Pick pick) {
  Platform platform = fp_models::ieee(model);
  for (const ChoiceId id : model.choices.ids())
    if (!model.choices[id].dormant && model.choices[id].freedom != Freedom::schedule)
      platform[id] = static_cast<std::uint8_t>(pick(model.choices[id]));
  return moved_to_side(model, std::move(platform), 1);
}

// The alternative that is off by so many ulps, if the choice has one.
std::size_t off_by(const Choice& choice, int ulps, std::size_t fallback) {
  const auto found = std::ranges::find(choice.alternatives, ulps,
                                       [](const auto& alternative) { return alternative.behaviour.ulps; });
  return found != choice.alternatives.end() ? static_cast<std::size_t>(found - choice.alternatives.begin())
                                            : fallback;
}

// The same number for operations that are written alike, and so get the same operands.
ir::IndexVector<ir::ValueId, std::uint64_t> value_numbers(const Model& model) {
  const ir::Kernel& kernel = model.kernel;
  ir::IndexVector<ir::ValueId, std::uint64_t> numbers(kernel.ops.size());
  for (const ir::ValueId id : kernel.ops.ids()) numbers[id] = ir::index_of(id);
  for (const ir::ValueId id : kernel.placed()) {
    const ir::Op& op = kernel[id];
    const auto is_fixed = [&](ir::ObjectId object) { return model.flow.writers[object].empty(); };
    if (!ir::is_pure(op.code) && op.code != ir::Opcode::query &&
        !(op.code == ir::Opcode::load && std::ranges::all_of(model.flow.targets[op.args[0]], is_fixed)))
      continue;
    std::uint64_t number = XXH3_64bits(op.name.data(), op.name.size());
    for (const ir::ValueId arg : op.args)
      number = Random{number, static_cast<std::uint64_t>(op.code), op.mask, op.lane,
                      kernel.constant(arg).value_or(~numbers[arg])}
                   .bits();
    if (!op.args.empty()) numbers[id] = number;
  }
  return numbers;
}

}  // namespace

std::vector<Platform> typical_platforms(const Model& model) {
  std::vector<Platform> platforms;
  const auto add = [&](auto pick) {
    Platform platform = platform_by(model, pick);
    if (platform != fp_models::first_side(model) && std::ranges::count(platforms, platform) == 0)
      platforms.push_back(std::move(platform));
  };
  const auto nth_sane = [](const Choice& choice, std::size_t n) {
    return sane_count(choice) > 1 ? 1 + n % (sane_count(choice) - 1) : 0;
  };
  for (const std::size_t n : {0U, 1U})
    add([&](const Choice& choice) {
      return choice.freedom == Freedom::contraction ? nth_sane(choice, n) : 0;
    });
  add([&](const Choice& choice) { return nth_sane(choice, 0); });
  add([&](const Choice& choice) { return off_by(choice, 1, nth_sane(choice, 1)); });
  add([&](const Choice& choice) { return off_by(choice, -1, nth_sane(choice, 2)); });
  add([&](const Choice& choice) {
    return off_by(choice, fp_models::Behaviour::farthest, choice.alternatives.size() - 1);
  });
  add([&](const Choice& choice) { return off_by(choice, -fp_models::Behaviour::farthest, 0); });
  return platforms;
}

// A real device may fuse a product in one place only, but its functions give one result for one argument.
Platform random_platform(const Model& model, Random& random) {
  const bool sane = !random.one_in(4);
  const bool sparse = random.one_in(3);
  const std::uint64_t salt = random.bits();
  const ir::IndexVector<ir::ValueId, std::uint64_t> numbers = value_numbers(model);
  // The numbers change with an unused parameter, and a baseline must hold then. Their order does not.
  std::map<std::uint64_t, std::uint64_t> turns;
  return platform_by(model, [&](const Choice& choice) {
    const bool is_function = choice.freedom == Freedom::division || choice.freedom == Freedom::native ||
                             choice.freedom == Freedom::builtin;
    Random own{salt, is_function ? turns.emplace(numbers[choice.ops[0]], turns.size()).first->second
                                 : random.bits()};
    return sparse && !own.one_in(3) ? 0 : own.below(sane ? sane_count(choice) : choice.alternatives.size());
  });
}

std::vector<Platform> other_schedules(const Model& model) {
  std::vector<Platform> platforms;
  for (const ChoiceId id : model.choices.ids()) {
    if (model.choices[id].freedom != Freedom::schedule) continue;
    for (std::size_t i = 1; i < model.choices[id].alternatives.size(); ++i)
      platforms.emplace_back(fp_models::first_side(model))[id] = static_cast<std::uint8_t>(i);
  }
  return platforms;
}

Platform flushing_platform(const Model& model) {
  Platform platform = fp_models::ieee(model);
  for (const ChoiceId id : model.choices.ids())
    platform[id] =
        model.choices[id].freedom == Freedom::subnormals && model.choices[id].alternatives.size() > 1 ? 1 : 0;
  return platform;
}

bool is_sane(const Model& model, const Platform& platform) {
  return std::ranges::all_of(fp_models::departures(platform),
                             [&](ChoiceId id) { return model.choices[id].alternatives[platform[id]].sane; });
}

}  // namespace cldrift::checker
