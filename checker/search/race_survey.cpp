#include "checker/search/race_survey.h"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "checker/search/addressing.h"
#include "checker/search/fitted_launches.h"
#include "checker/witness/overflow.h"

namespace cldrift::checker {
namespace {

using executor::Ending;
using executor::Item;
using executor::Race;
using ir::Opcode;
using Pair = std::array<ValueId, 2>;

constexpr unsigned launches_against_proof = 8;
constexpr unsigned launches_surveyed = 40;
constexpr unsigned launches_tried = 160;
constexpr std::size_t samples_kept = 10;
constexpr std::uint64_t max_items = 1 << 16;
constexpr std::uint64_t narrowest_usual_group = 8;
constexpr std::uint64_t smallest_ample_size = 64;  // it leaves several rows, even if it counts lanes

Pair pair_of(const Race& race) {
  return {std::min(race.ops[0], race.ops[1]), std::max(race.ops[0], race.ops[1])};
}

// What runs of a launch that is too long: enough for races between groups, however small they are.
Item first_groups(const ir::Geometry& shape) {
  return static_cast<Item>(std::max<std::uint64_t>(8, 2048 / shape.items_per_group()));
}

// A launch that only trades one race of an access for another has avoided nothing.
bool involves(const std::vector<Race>& races, Pair pair) {
  return std::ranges::any_of(
      races, [&](const Race& race) { return std::ranges::find_first_of(race.ops, pair) != race.ops.end(); });
}

std::array<bool, 3> dimensions_between(const ir::Geometry& shape, std::array<Item, 2> items) {
  const ir::Extent first = executor::position_of(shape, items[0]);
  const ir::Extent second = executor::position_of(shape, items[1]);
  return {first[0] != second[0], first[1] != second[1], first[2] != second[2]};
}

class Survey {
 public:
  Survey(SearchState& state, fp_models::Schedule schedule)
      : state_(state),
        model_(state.problem.model),
        kernel_(model_.kernel),
        question_(state.presumed),
        schedule_(schedule),
        watched_(kernel_.ops.size()),
        tape_(tape()) {
    renew_budget();
  }

  std::vector<RaceFault> run() {
    const std::optional<RaceFreedom>& proof = state_.verdicts.race_freedom();
    const bool is_proved = proof && std::ranges::none_of(proof->exceptions, [](const Hazard& race) {
                             return race.conditions.empty();
                           });
    const std::uint64_t enough =
        state_.runner.spent + state_.problem.budget.search_steps / (is_proved ? 16 : 2);
    unsigned round = 0;
    while (round < (is_proved ? launches_against_proof : launches_surveyed) && state_.runner.spent < enough)
      visit(draw(round++));
    for (const auto attempt :
         {&Survey::try_fitting_strides, &Survey::try_other_shapes, &Survey::try_other_arguments}) {
      renew_budget();
      for (const Sample& racing : racing_samples())
        if (has_suspect() && state_.runner.spent <= end_) (this->*attempt)(racing);
    }
    is_surveyed_ = true;
    renew_budget();
    while (round < launches_tried && state_.runner.spent < end_ && has_suspect()) visit(draw(round++));
    std::vector<RaceFault> faults;
    for (auto& [pair, suspect] : suspects_)
      if (suspect.stands()) faults.push_back(std::move(suspect));
    return faults;
  }

 private:
  struct Suspect : RaceFault {
    std::array<bool, 3> apart{};  // the dimensions in which the two work-items were
    // A run that stops before either has avoided nothing.
    Item later_item = 0;
    std::uint64_t later_group = 0;
    bool crosses_groups = false;
    bool is_update = false;          // at an address that comes from data
    std::set<ir::ObjectId> strides;  // the free arguments that move its addresses
    bool follows_group_size = false;
    bool is_up_to_host = false;
    bool shows_in_usual_launch = false;

    bool stands() const { return is_update || (!is_up_to_host && shows_in_usual_launch); }
  };

  // Plain inputs would hide races, since a store of what is there already is none. Some races need groups as
  // large as a GPU's, and some need sizes that are small beside a stated launch.
  Sample draw(unsigned round) {
    Sample sample = draw_sample(state_.subject, random_, 12 + 3 * round);
    if (round % 5 == 4 && state_.subject.hints.sees_groups)
      sample = sample_of_groups(state_.subject, random_, {round % 10 == 4 ? 64U : 256U, 2}, round / 5);
    if (sample.style >= Style::plain) sample.style = Style::positive;
    if (question_.global_size && round % 2 == 1) sample.width = std::uint64_t{2} << random_.below(6);
    return sample;
  }

  void renew_budget() { end_ = state_.runner.spent + state_.problem.budget.launch_steps / 3; }

  bool has_suspect() const {
    return std::ranges::any_of(suspects_, [](const auto& entry) { return !entry.second.is_up_to_host; });
  }
  std::vector<Sample> racing_samples() const {
    std::vector<Sample> samples;
    for (const auto& [pair, suspect] : suspects_)
      for (const Sample& sample : suspect.is_up_to_host ? std::vector<Sample>() : suspect.samples)
        if (std::ranges::none_of(samples, [&](const Sample& known) { return known.shape == sample.shape; }))
          samples.push_back(sample);
    // Launches of a middling size tell most for their cost.
    std::ranges::stable_sort(samples, {}, [](const Sample& sample) {
      return std::abs(static_cast<int>(std::bit_width(sample.shape.items())) - 9);
    });
    samples.erase(samples.begin() + std::min<std::ptrdiff_t>(std::ssize(samples), 4), samples.end());
    return samples;
  }

  executor::Tape tape() const { return {model_, fp_models::ieee(model_), watched_, schedule_}; }
  executor::Machine& machine() { return state_.runner.machine(0); }

  executor::Limits limits_for(const Sample& sample) const {
    return {
        .steps = state_.problem.budget.launch_steps / 8,
        .groups = sample.shape.items() > max_items ? std::optional(first_groups(sample.shape)) : std::nullopt,
        .stops_at_race = false};
  }

  Ending launch(const Sample& sample, const executor::Limits& limits) {
    const executor::Outcome& outcome = machine().run(tape_, sample, limits);
    state_.runner.spent += 100 + outcome.steps + 10 * machine().memory().inputs_read().size();
    return outcome.ending;
  }

  // Whether two work-items that could have raced both got there, and twice if a loop has a barrier.
  bool exercises(const Suspect& suspect) {
    const std::uint64_t size = machine().geometry().items_per_group();
    std::array<std::map<Item, unsigned>, 2> times;
    for (const executor::Event& event : machine().outcome().events)
      for (std::size_t i = 0; i < 2; ++i)
        if (event.op == suspect.race.ops.at(i)) ++times.at(i)[event.item];
    for (std::size_t i = 0; i < 2; ++i)
      if (is_between_barriers(suspect.race.ops.at(i)) &&
          std::ranges::all_of(times.at(i), [](const auto& entry) { return entry.second < 2; }))
        return false;
    const bool is_cut = !sizes_below(smallest_ample_size).empty();
    return std::ranges::any_of(times[0], [&](const auto& first) {
      return std::ranges::any_of(times[1], [&](const auto& second) {
        return first.first != second.first &&
               (first.first / size != second.first / size) == suspect.crosses_groups &&
               are_placed_to_race(suspect, {first.first, second.first}, is_cut);
      });
    });
  }

  // A guard at the border can leave one column of a narrow launch, in which no race along rows shows. That
  // counts only at a width which a host may choose, and which no small size has cut down.
  bool are_placed_to_race(const Suspect& suspect, std::array<Item, 2> items, bool is_cut) {
    const ir::Geometry& shape = machine().geometry();
    const std::array<bool, 3> apart = dimensions_between(shape, items);
    bool is_placed = false;
    for (unsigned d = 0; d < 3; ++d) {
      const std::uint64_t width = shape.global[d];
      const bool is_chosen = width == 1 || width >= narrowest_usual_group || question_.global_size ||
                             (question_.local_size && width == shape.local[d]);
      if (!suspect.apart.at(d)) continue;
      if (is_cut && width > 1 && !apart.at(d)) return false;
      is_placed |= apart.at(d) || is_chosen;
    }
    return is_placed;
  }

  bool is_between_barriers(ValueId access) const {
    const auto has_barrier = [&](ir::LocationId at) {
      return std::ranges::any_of(kernel_.locations[at].ops,
                                 [&](ValueId id) { return kernel_[id].code == Opcode::barrier; });
    };
    return std::ranges::any_of(model_.flow.loops, [&](const ir::Loop& loop) {
      return loop.contains[model_.flow.home[access].value()] && std::ranges::any_of(loop.body, has_barrier);
    });
  }

  // Of those that the latest launch has read, and that the question leaves free.
  std::set<ir::ObjectId> sizes_below(std::uint64_t least) {
    std::set<ir::ObjectId> sizes;
    for (const executor::Datum& datum : machine().memory().inputs_read())
      if (is_free_size(state_.subject, datum) && datum.scalar.value(datum.bits) < static_cast<Real>(least))
        sizes.insert(datum.place.object);
    return sizes;
  }

  void record_race(const Sample& sample, const executor::Limits& limits, const Race& race) {
    std::string text = fmt::format("work-items {} and {} of {} race on {}", race.items[0], race.items[1],
                                   machine().geometry().items(),
                                   kernel_.objects[race.place.object].element_name(race.place.offset));
    const auto broken = [&] {
      return wraps_round(model_, sample, limits, schedule_) ? Assumptions{ir::Assumption::int_ids}
                                                            : Assumptions{};
    };

    state_.verdicts.witness_race(race.ops, {.broken = broken, .text = [&] { return text; }});
  }

  // The generator does not always manage to keep elements apart.
  bool meets_conditions(const Sample& sample) {
    std::set<std::pair<ir::ObjectId, Bits>> seen;
    return std::ranges::all_of(machine().memory().inputs_read(), [&](const executor::Datum& datum) {
      const Real value = datum.scalar.value(sample.value(datum.place, datum.scalar));
      return (question_.shape(datum.place.object) != ir::Shape::distinct ||
              seen.emplace(datum.place.object, datum.bits).second) &&
             (!question_.range_at(datum.place) || question_.range_at(datum.place)->contains(value)) &&
             std::ranges::count(question_.left_out_at(datum.place), value) == 0;
    });
  }

  void suspect(const Sample& sample, const Race& race, const std::set<ir::ObjectId>& empty) {
    const auto [entry, fresh] = suspects_.try_emplace(pair_of(race), Suspect{{race}});
    Suspect& held = entry->second;
    if (fresh) {
      const std::uint64_t size = sample.shape.items_per_group();
      held.apart = dimensions_between(sample.shape, race.items);
      held.later_item = std::ranges::max(race.items);
      held.later_group = held.later_item / size;
      held.crosses_groups = race.items[0] / size != race.items[1] / size;
      held.is_update = addressing_.updates_by_data(race.ops[0]) || addressing_.updates_by_data(race.ops[1]);
      const Apart apart = held.crosses_groups ? Apart::in_two_groups : Apart::in_one_group;
      held.is_up_to_host =
          addressing_.follows_pattern(race.ops, apart) || addressing_.follows_strides(race.ops);
      held.strides = addressing_.arguments_behind(race.ops[0]);
      held.strides.merge(addressing_.arguments_behind(race.ops[1]));
      held.follows_group_size = !question_.local_size && (addressing_.follows_group_size(race.ops[0]) ||
                                                          addressing_.follows_group_size(race.ops[1]));
      watched_[race.ops[0]] = watched_[race.ops[1]] = true;
    }
    // A kernel that shares out a tile by the size of its group need not work in groups that no host picks.
    // Nor need it work with sizes of zero.
    const bool is_usual_group =
        sample.shape.local[0] >= narrowest_usual_group && std::has_single_bit(sample.shape.items_per_group());
    held.shows_in_usual_launch |= (is_usual_group || !held.follows_group_size) &&
                                  std::ranges::find_first_of(held.strides, empty) == held.strides.end();
    // Where small groups leave memory unset, only large ones show the race in a result.
    const auto group = [](const Sample& each) { return each.shape.items_per_group(); };
    if (held.samples.size() < samples_kept ||
        group(sample) > group(std::ranges::max(held.samples, {}, group)))
      held.samples.push_back(sample);
  }

  // Here a store of what is there already counts, so that chance avoids no race.
  void excuse_those_avoided(const Sample& sample, executor::Limits limits) {
    limits.counts_same_stores = true;
    executor::Memory& memory = machine().memory();
    const auto is_unset = [&](const executor::Written& written) {
      return memory.peek(written.place, written.type).undefined != 0;
    };
    if (launch(sample, limits) != Ending::cleanly || std::ranges::any_of(memory.results(), is_unset)) return;
    for (auto& [pair, held] : suspects_)
      if (!held.is_up_to_host &&
          (!limits.groups || (*limits.groups > held.later_group &&
                              *limits.groups * sample.shape.items_per_group() > held.later_item)))
        held.is_up_to_host = !involves(machine().memory().races, pair) && exercises(held);
  }

  void visit(Sample sample) {
    if (sample.shape.items() == 1 || state_.runner.spent > end_ || !sample.settle()) return;
    executor::Limits limits = limits_for(sample);
    Ending ending = launch(sample, limits);
    // If it is long for its many groups, and not for its loops, the first of them can still show a race.
    if (const Item done = machine().outcome().ended_in / static_cast<Item>(sample.shape.items_per_group());
        ending == Ending::steps_spent && question_.global_size && done >= 4) {
      limits.groups = std::min(done / 2, first_groups(sample.shape));
      ending = launch(sample, limits);
    }
    // A run that goes on to leave its memory may have raced only for that.
    if (ending != Ending::cleanly || !meets_conditions(sample)) return;
    const std::vector<Race> races = machine().memory().races;
    const std::set<ir::ObjectId> empty = sizes_below(1);
    const bool may_avoid = sizes_below(2).empty() && !is_degenerate(state_.subject, sample.shape) &&
                           std::ranges::any_of(suspects_, [&](const auto& entry) {
                             return !entry.second.is_up_to_host && !involves(races, entry.first);
                           });
    if (!races.empty()) record_race(sample, limits, races[0]);
    if (may_avoid) excuse_those_avoided(sample, limits);
    const std::size_t known = suspects_.size();
    for (const Race& race : races)
      if (!is_surveyed_ || suspects_.contains(pair_of(race))) suspect(sample, race, empty);
    if (suspects_.size() > known) tape_ = tape();
  }

  std::vector<executor::Datum> free_arguments_of(const Sample& racing) {
    launch(racing, limits_for(racing));
    std::vector<executor::Datum> arguments = machine().memory().inputs_read();
    std::erase_if(arguments, [&](const executor::Datum& datum) {
      return !is_free_argument(state_.subject, datum) || question_.restricts(datum.place.object);
    });
    return arguments;
  }

  void visit_all(const std::vector<Sample>& samples) {
    for (const Sample& sample : samples)
      if (has_suspect()) visit(sample);
  }

  // Arguments that break a stated relation are not what the host passes, so no launch is settled round them.
  void visit_permitted(std::vector<Sample> samples) {
    std::erase_if(samples, [](const Sample& sample) { return !sample.meets_relations(); });
    visit_all(samples);
  }

  void try_fitting_strides(const Sample& racing) {
    std::set<ir::ObjectId> strides;
    for (const auto& [pair, suspect] : suspects_)
      if (!suspect.is_up_to_host) strides.insert(suspect.strides.begin(), suspect.strides.end());
    visit_permitted(with_fitting_strides(state_.subject, racing, free_arguments_of(racing), strides));
  }
  void try_other_shapes(const Sample& racing) { visit_all(with_other_shapes(state_.subject, racing)); }
  void try_other_arguments(const Sample& racing) {
    visit_permitted(with_other_arguments(racing, free_arguments_of(racing)));
  }

  SearchState& state_;
  const Model& model_;
  const ir::Kernel& kernel_;
  const ir::Question& question_;
  Addressing addressing_{state_.problem, question_};
  fp_models::Schedule schedule_;
  ValueSet watched_;  // the accesses of the suspects
  executor::Tape tape_;
  std::uint64_t end_ = 0;
  bool is_surveyed_ = false;  // a race that shows from then on has had no chance to be excused

  Random random_{2};
  std::map<Pair, Suspect> suspects_;
};

}  // namespace

std::vector<RaceFault> survey_races(SearchState& state, fp_models::Schedule schedule) {
  return Survey(state, schedule).run();
}

}  // namespace cldrift::checker
