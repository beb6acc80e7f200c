#include "checker/search/host_settings.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace cldrift::checker {
namespace {

using executor::Datum;
using ir::Opcode;

constexpr Real fine_position = 32;  // a step to the next entry is then 3% of the way or less
constexpr std::size_t max_settings = 48;
constexpr unsigned redraws = 24;
constexpr unsigned singular_tries = 4;

// One parameter, or one field in all the elements of a table.
struct Setting {
  Datum datum;
  bool is_table = false;
};

class Weighing {
 public:
  Weighing(SearchState& state, const Reproducer& witness)
      : state_(state),
        model_(state.problem.model),
        witness_(witness),
        pair_{state.runner.prepare(witness.platforms[0]), state.runner.prepare(witness.platforms[1])} {}

  Effect effect(bool is_rare) {
    if (!flip_in(witness_.sample)) return Effect::stands;
    const std::vector<Setting> settings = settings_read();
    Sample flat = witness_.sample;
    bool has_table = false;
    for (const Setting& setting : settings) {
      if (!setting.is_table) continue;
      Sample flatter = flat;
      set(flatter, setting, 1);
      if (!flip_in(flatter)) continue;  // the decision itself has looked into it
      flat = std::move(flatter);
      has_table = true;
    }
    if (has_table && is_fine_step())
      if (const std::optional<Divergence> flip = flip_in(flat); flip && !warns(*flip))
        return Effect::of_rough_table;
    return (is_rare || has_table) && computes_with_what_is_tested() && can_meet(flat, settings)
               ? Effect::of_unfitted_arms
               : Effect::stands;
  }

  bool needs_singular_parameters() {
    const auto is_usable = [](const Gap& gap) { return std::isfinite(gap.value(0)); };
    if (std::ranges::all_of(witness_.divergence.gaps, is_usable) || !parts(witness_.sample)) return false;
    std::vector<Setting> parameters = settings_read();
    std::erase_if(parameters, [](const Setting& setting) { return setting.is_table; });
    for (unsigned round = 0; round < singular_tries && !parameters.empty(); ++round) {
      Sample other_parameters = witness_.sample;
      Sample other_data = witness_.sample;
      other_data.style = Style::positive;
      other_data.float_salt = random_.bits();
      for (const Setting& setting : parameters) {
        set(other_parameters, setting, 0.1L + 1.9L * random_.unit());
        other_data.pinned[setting.datum.place] = setting.datum.bits;
      }
      if (parts(other_parameters) || !parts(other_data)) return false;
    }
    return !parameters.empty();
  }

 private:
  std::optional<Divergence> parts(const Sample& sample) {
    state_.runner.run_first(pair_[0], sample, state_.runner.focus_of(sample));
    for (Divergence& each : state_.runner.run_second(pair_[1]).divergences)
      if (each.site == witness_.divergence.site && each.kind == witness_.divergence.kind)
        return std::move(each);
    return std::nullopt;
  }

  // The same flip, from the same operands.
  std::optional<Divergence> flip_in(const Sample& sample) {
    const executor::Event& wanted = witness_.divergence.events[0];
    std::optional<Divergence> flip = parts(sample);
    return flip && flip->events[0].left == wanted.left && flip->events[0].right == wanted.right
               ? flip
               : std::nullopt;
  }

  bool warns(const Divergence& flip) const {
    return severity_of({state_.subject, state_.scales, state_.runner, flip, witness_.origin, true}) !=
           Severity::low;
  }

  bool is_fine_step() const {
    const Divergence& flip = witness_.divergence;
    const auto [first, second] = flip.events;
    return model_.kernel[flip.site].code == Opcode::float_to_int &&
           (first.value + 1 == second.value || second.value + 1 == first.value) &&
           state_.scales.small_operand(flip.site) >= fine_position;
  }

  // So it is with the pieces of a curve, which a host fits together, and not with the sides of a wall.
  bool computes_with_what_is_tested() const {
    const ValueId decision = witness_.divergence.site;
    const ValueSet tested = state_.problem.dependence.upstream(decision, Through::data);
    const auto is_data = [&](ValueId id) {
      return ir::reads_memory(model_.kernel[id].code) && ir::is_float(model_.kernel[id].type) &&
             std::ranges::none_of(model_.flow.targets[model_.kernel[id].args[0]], [&](ir::ObjectId object) {
               return state_.subject.roles.is_parameter[object];
             });
    };
    std::set<ValueId> seen{decision};
    for (std::vector<ValueId> work{witness_.divergence.gaps[0].store}; !work.empty();) {
      const ValueId id = work.back();
      work.pop_back();
      if (!seen.insert(id).second) continue;
      if (tested[id] && is_data(id)) return true;
      std::ranges::copy(model_.flow.sources[id], std::back_inserter(work));
      std::ranges::copy(state_.problem.dependence.earlier_writes[id], std::back_inserter(work));
    }
    return false;
  }

  // A float of the work-item's own picks the element. Where ids and sizes alone do, that is geometry.
  bool is_table(ir::ObjectId object) const {
    std::vector<ValueId> positions;
    for (const ValueId read : model_.flow.readers[object]) {
      const ir::Op& op = model_.kernel[read];
      std::ranges::copy(
          ir::accesses_by_pointer(op.code) ? std::span(op.args).first(1) : std::span(op.args).subspan(2),
          std::back_inserter(positions));
    }
    const ValueSet upstream = state_.problem.dependence.upstream(positions, Through::data);
    const auto picks = [&](ValueId read) { return upstream[read] && ir::is_float(model_.kernel[read].type); };
    for (const ir::ObjectId other : model_.kernel.objects.ids())
      if (other != object && !state_.subject.roles.is_parameter[other] &&
          std::ranges::any_of(model_.flow.readers[other], picks))
        return model_.flow.writers[object].empty();
    return false;
  }

  // Those without a range, which the two runs have just read.
  std::vector<Setting> settings_read() const {
    std::map<ir::ObjectId, bool> tables;
    std::map<Place, Setting> settings;
    for (executor::Machine& machine : state_.runner.machines()) {
      for (Datum datum : machine.memory().inputs_read()) {
        const ir::ObjectId object = datum.place.object;
        if (!ir::is_float(datum.scalar.type) || state_.presumed.restricts(object)) continue;
        if (!tables.contains(object)) tables[object] = is_table(object);
        if (tables[object]) datum.place.offset %= model_.kernel.objects[object].layout.size;
        if (tables[object] || state_.subject.roles.is_parameter[object])
          settings.emplace(datum.place, Setting{datum, tables[object]});
      }
    }
    std::vector<Setting> all;
    for (const auto& [place, setting] : settings)
      if (all.size() < max_settings) all.push_back(setting);
    return all;
  }

  static void set(Sample& sample, const Setting& setting, Real value) {
    const Place place = setting.datum.place;
    if (setting.is_table)
      std::erase_if(sample.pinned, [&](const auto& entry) { return entry.first.object == place.object; });
    (setting.is_table ? sample.levels : sample.pinned)[place] = setting.datum.scalar.bits(value);
  }

  // What the two runs leave at the place where the witness moved furthest.
  std::optional<std::array<Real, 2>> results_of(const Sample& sample) {
    if (!flip_in(sample)) return std::nullopt;
    const Gap& gap = *std::ranges::max_element(witness_.divergence.gaps, {},
                                               [&](const Gap& each) { return state_.scales.relative(each); });
    std::array<Real, 2> values{};
    for (std::size_t run = 0; run < 2; ++run)
      values.at(run) =
          gap.scalar.value(state_.runner.machine(run).memory().peek(gap.place, gap.scalar.type).bits);
    return std::isfinite(values[0] - values[1]) ? std::optional(values) : std::nullopt;
  }

  // Each arm computes with settings of its own, and the jump has either sign as those vary. So it vanishes
  // somewhere between. Arms that only hand a parameter on are meant to differ.
  bool can_meet(Sample sample, const std::vector<Setting>& settings) {
    std::vector<Setting> free;
    for (const Setting& setting : settings) {
      Sample other = sample;
      set(other, setting, 0.5L + random_.unit());
      if (!flip_in(other)) continue;
      free.push_back(setting);
      sample = std::move(other);
    }
    const std::optional<std::array<Real, 2>> start = results_of(sample);
    std::array<bool, 2> has_own{};
    bool computes = false;
    for (const Setting& setting : start ? free : std::vector<Setting>()) {
      Sample other = sample;
      const Real value = ir::rounded_value(setting.datum.scalar.type, 0.1L + 0.3L * random_.unit());
      set(other, setting, value);
      const std::array<Real, 2> now = results_of(other).value_or(*start);
      for (std::size_t run = 0; run < 2; ++run) {
        if (now.at(run) == start->at(run) || now.at(1 - run) != start->at(1 - run)) continue;
        has_own.at(run) = true;
        computes |= now.at(run) != value;
      }
    }
    std::array<bool, 2> signs{};
    for (unsigned round = 0; round < redraws && has_own[0] && has_own[1] && computes; ++round) {
      for (const Setting& setting : free) set(sample, setting, std::exp2(8 * random_.unit() - 4));
      if (const std::optional<std::array<Real, 2>> now = results_of(sample))
        signs.at((*now)[0] < (*now)[1] ? 0 : 1) = true;
    }
    return signs[0] && signs[1];
  }

  SearchState& state_;
  const Model& model_;
  const Reproducer& witness_;
  std::array<CompiledPlatform, 2> pair_;
  Random random_{23};
};

}  // namespace

Effect effect_with_fitted_settings(SearchState& state, const Reproducer& witness, bool is_rare) {
  const auto is_jump = [](const Gap& gap) {
    return ir::is_float(gap.scalar.type) && !gap.is_nonfinite_flip();
  };
  return !witness.divergence.gaps.empty() && std::ranges::all_of(witness.divergence.gaps, is_jump)
             ? Weighing(state, witness).effect(is_rare)
             : Effect::stands;
}

bool needs_singular_parameters(SearchState& state, const Reproducer& witness) {
  return Weighing(state, witness).needs_singular_parameters();
}

}  // namespace cldrift::checker
