#include "checker/search/gap_trial.h"

#include <algorithm>
#include <cmath>

namespace cldrift::checker {
namespace {

using executor::Datum;

// Smaller inputs soon underflow, and the ground rules leave that to a search of its own.
constexpr Real least_ordinary = 0x1p-12L;
constexpr Real most_without_range = 1024;

Real stepped(ir::Scalar scalar, Real value, int ulps) {
  if (value == 0) return 0;
  return scalar.value(ir::from_rank(scalar.type, ir::rank_of(scalar.type, scalar.bits(value)) + ulps));
}

Real largest(ir::Range range) { return std::max(std::fabs(range.low), std::fabs(range.high)); }

}  // namespace

void GapTrial::set(Place place, Level level) {
  levels[place] = level;
  sample.levels[place] = level.scalar.bits(stepped(level.scalar, level.coarse + level.fine, level.ulps));
}

void GapTrial::scale_levels(Real factor) {
  for (auto [place, level] : levels) {
    if (std::fabs(level.fine) * factor * 8 <= std::fabs(level.coarse)) level.fine *= factor;
    set(place, level);
  }
}

Mutator::Mutator(SearchState& state, Random& random)
    : state_(state), random_(random), typical_(typical_platforms(state.problem.model)) {
  const Model& model = state.problem.model;
  typical_.push_back(fp_models::first_side(model));
  for (const ChoiceId id : model.choices.ids())
    if (const fp_models::Choice& choice = model.choices[id];
        !choice.dormant && choice.freedom != fp_models::Freedom::schedule && choice.alternatives.size() > 1)
      choices_.push_back(id);
}

bool Mutator::change(GapTrial& trial, std::span<const Datum> inputs, Reach reach) {
  if (inputs.empty() || random_.one_in(5)) {
    random_.one_in(4) ? change_platforms(trial) : change_choice(trial);
    return false;
  }
  if (random_.one_in(16)) {
    trial.sample.float_salt = random_.bits();
    trial.sample.levels.clear();
    trial.levels.clear();
    return false;
  }
  if (random_.one_in(reach == Reach::elements ? 32 : 2)) {
    aim_at_ties(trial, inputs);
    return false;
  }
  const bool levels = random_.one_in(reach == Reach::elements ? 8 : 1);
  bool is_structural = false;
  for (std::uint64_t count = 1 + random_.below(levels ? 4 : 1U << random_.below(4)); count > 0; --count) {
    const Datum& input = pick(inputs);
    const bool is_argument = state_.problem.model.kernel.objects[input.place.object].role == ir::Role::value;
    if (!ir::is_float(input.scalar.type)) {
      if (reach == Reach::whole_buffers || !random_.one_in(4)) continue;
      change_integer(trial, input);
      is_structural = true;
    } else if (levels && !random_.one_in(is_argument ? 2 : 4)) {
      change_level(trial, input);
    } else {
      change_float(trial, input, pick(inputs));
    }
  }
  return is_structural;
}

// The first inputs are mostly the parameters, which a logarithmic draw keeps from being lost among the
// elements.
const Datum& Mutator::pick(std::span<const Datum> inputs) {
  const auto count = static_cast<double>(inputs.size());
  return inputs[random_.one_in(2) ? random_.below(inputs.size())
                                  : static_cast<std::size_t>(std::pow(count + 1, random_.unit())) - 1];
}

std::shared_ptr<const CompiledPlatform> Mutator::prepared(Platform platform, std::size_t side) {
  return std::make_shared<CompiledPlatform>(
      state_.runner.prepare(moved_to_side(state_.problem.model, std::move(platform), side)));
}

void Mutator::change_platforms(GapTrial& trial) {
  for (const std::size_t side : {0U, 1U}) {
    const Platform donor =
        random_.one_in(4) ? random_platform(state_.problem.model, random_) : random_.pick(typical_);
    Platform platform = trial.pair.at(side)->platform;
    for (const ChoiceId id : choices_) platform[id] = donor[id];
    trial.pair.at(side) = prepared(std::move(platform), side);
  }
}

// Two errors add up only if they have the right signs, so the sides often just trade their ways.
void Mutator::change_choice(GapTrial& trial) {
  if (choices_.empty()) return;
  const ChoiceId id = random_.pick(choices_);
  std::array platforms{trial.pair[0]->platform, trial.pair[1]->platform};
  if (platforms[0][id] != platforms[1][id] && random_.one_in(2))
    std::swap(platforms[0][id], platforms[1][id]);
  else
    platforms.at(random_.below(2))[id] =
        static_cast<std::uint8_t>(random_.below(state_.problem.model.choices[id].alternatives.size()));
  for (const std::size_t side : {0U, 1U})
    if (platforms.at(side) != trial.pair.at(side)->platform)
      trial.pair.at(side) = prepared(std::move(platforms.at(side)), side);
}

ir::Range Mutator::ordinary_range(const Datum& input) const {
  const ir::Range range = state_.subject.range_at(input.place, input.scalar);
  const bool is_open = range.low == input.scalar.lowest() || range.high == input.scalar.highest();
  if (!is_open) return range;
  return {std::clamp(-most_without_range, range.low, range.high),
          std::clamp(most_without_range, range.low, range.high)};
}

void Mutator::pin(Sample& sample, const Datum& input, Real value) const {
  const ir::Question& question = state_.subject.question;
  const ir::Range range = ordinary_range(input);
  const Bits bits = input.scalar.bits(std::clamp(value, range.low, range.high));
  value = input.scalar.value(bits);
  const bool is_tiny = value != 0 && std::fabs(value) < least_ordinary * std::min(largest(range), 1.0L);
  if (!is_tiny && !std::isnan(value) && !question.is_related(input.place) &&
      question.shape(input.place.object) == ir::Shape::any &&
      std::ranges::count(question.left_out_at(input.place), value) == 0)
    sample.pinned[input.place] = bits;
}

void Mutator::change_level(GapTrial& trial, const Datum& input) {
  const ir::Range range = ordinary_range(input);
  const Real drawn = random_.one_in(2) ? (random_.one_in(4) ? range.low : range.high)
                                       : std::lerp(range.low, range.high, Real{random_.unit()});
  if (std::fabs(drawn) < least_ordinary * std::min(largest(range), 1.0L) || drawn == 0) return;
  const Real unit = std::ldexp(1.0L, std::ilogb(drawn) - 2);
  Level level{input.scalar, std::rint(drawn / unit) * unit, 0, random_.between(-1, 1)};
  if (random_.one_in(2))
    level.fine =
        random_.sign() * std::ldexp(ir::ulp_at(input.scalar.type, level.coarse), random_.between(2, 7));
  set_level(trial, input, level);
}

// The terms are as large as they can be. One factor has the fine bit and a step up, and another is a step
// below a power of two, so their product is a little more than a tie, and rounds to the tie itself.
void Mutator::aim_at_ties(GapTrial& trial, std::span<const Datum> inputs) {
  const Place with_bit = field_of(random_.pick(inputs).place);
  const Place below_power = field_of(random_.pick(inputs).place);
  std::map<Place, Datum> fields;
  for (const Datum& input : inputs)
    if (ir::is_float(input.scalar.type)) fields.try_emplace(field_of(input.place), input);
  const bool by_object = random_.one_in(2);
  const auto is_in = [&](Place field, Place chosen) {
    return by_object ? field.object == chosen.object : field == chosen;
  };
  const int height = random_.between(3, 6);
  for (const auto& [field, input] : fields) {
    const ir::Range range = ordinary_range(input);
    if (largest(range) == 0) continue;
    const Real sign = range.high >= -range.low ? 1 : -1;
    const Real power = std::ldexp(1.0L, std::ilogb(largest(range)));
    Level level{input.scalar, sign * power};
    if (is_in(field, with_bit)) {
      level.coarse *= power == largest(range) ? 0.875L : 1;
      level.fine = sign * std::ldexp(ir::ulp_at(input.scalar.type, level.coarse * 1.0625L), height);
      level.ulps = is_in(field, below_power) ? 0 : static_cast<int>(sign);
    } else if (is_in(field, below_power)) {
      level.ulps = -static_cast<int>(sign);
    }
    set_level(trial, input, level);
  }
}

Place Mutator::field_of(Place place) const {
  return {place.object, place.offset % state_.problem.model.kernel.objects[place.object].layout.size};
}

// A level outside the range of an element does not apply to that element.
void Mutator::set_level(GapTrial& trial, const Datum& input, const Level& level) const {
  const Place field = field_of(input.place);
  if (state_.subject.question.is_related(field)) return;
  std::erase_if(trial.sample.pinned, [&](const auto& entry) { return field_of(entry.first) == field; });
  trial.set(field, level);
}

// Gaps are largest at the ends of a range, and where two values nearly cancel.
void Mutator::change_float(GapTrial& trial, const Datum& input, const Datum& other) {
  const ir::Range range = ordinary_range(input);
  const Real now = input.scalar.value(input.bits);
  const Real step = random_.sign() * random_.unit() *
                    std::ldexp(1.0L, -random_.between(0, ir::format_of(input.scalar.type).precision));
  const Real width = range.high - range.low;
  switch (random_.below(8)) {
    case 0: return pin(trial.sample, input, random_.one_in(2) ? range.low : range.high);
    case 1: return pin(trial.sample, input, step > 0 ? range.low + step * width : range.high + step * width);
    case 2: return pin(trial.sample, input, range.low + random_.unit() * width);
    case 3: return pin(trial.sample, input, other.scalar.value(other.bits) * (1 + step));
    case 4: return pin(trial.sample, input, now + (random_.unit() - 0.5L) * width / 4);
    default: return pin(trial.sample, input, now * (1 + step));
  }
}

void Mutator::change_integer(GapTrial& trial, const Datum& input) {
  if (!state_.subject.has_range_at(input.place)) return;
  const ir::Range range = ordinary_range(input);
  const Real now = input.scalar.value(input.bits);
  pin(trial.sample, input,
      random_.pick(std::array{range.low, now + 1, now - 1, 2 * now, std::min(range.high, 8 * now + 64),
                              range.low + random_.unit() * std::min(range.high - range.low, 64.0L)}));
}

}  // namespace cldrift::checker
