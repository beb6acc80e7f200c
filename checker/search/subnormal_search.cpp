// Attacks the ground rule `no-subnormals`.
#include <algorithm>
#include <cmath>

#include "checker/search/pursue.h"

namespace cldrift::checker {
namespace {

constexpr unsigned plain_samples = 24;
constexpr unsigned samples_in_ranges = 200;
constexpr unsigned max_halvings = 40;
constexpr std::uint64_t probe_steps = 250'000;

class SubnormalSearch {
 public:
  explicit SubnormalSearch(SearchState& state)
      : state_(state),
        runner_(state.runner),
        flushing_(runner_.prepare(flushing_platform(state.problem.model))) {}

  void run() {
    const bool has_ranges = state_.problem.question.restricts_any();
    const std::uint64_t end = runner_.spent + probe_steps * (has_ranges ? 4 : 1);
    Random random{3};
    std::optional<Sample> usual;
    for (unsigned round = 0; round < (has_ranges ? samples_in_ranges : plain_samples) && runner_.spent < end;
         ++round) {
      Sample sample = draw_sample(state_.subject, random, 2 * (round % plain_samples));
      if (round >= plain_samples) sample = in_ranges(usual.value_or(sample), random);

      if (!is_plain(sample.style) || !runs(sample)) continue;
      const std::size_t zeros = zero_results();
      if (try_flushing(sample)) return;
      if (!usual || zeros < usual_zeros_)
        std::tie(usual, usual_zeros_) = std::pair(sample, zeros);
      else if (round >= plain_samples && zeros > usual_zeros_ && narrow_down(*usual, sample))
        return;
    }
  }

 private:
  bool runs(const Sample& sample) {
    return runner_.run_first(runner_.ieee(), sample, runner_.focus_of(sample)).ending ==
           executor::Ending::cleanly;
  }

  // The same launch, with each float and parameter that has a range anywhere in it, or at an end.
  Sample in_ranges(Sample sample, Random& random) {
    if (!runs(sample)) return sample;
    for (const executor::Datum& datum : runner_.machine(0).memory().inputs_read()) {
      const ir::Question& question = state_.problem.question;
      const std::optional<ir::Range> range = question.range_at(datum.place);
      const bool is_parameter =
          state_.problem.model.kernel.objects[datum.place.object].role == ir::Role::value;
      if (!range || (!ir::is_float(datum.scalar.type) && !is_parameter) || question.is_related(datum.place) ||
          question.shape(datum.place.object) != ir::Shape::any || random.one_in(4))
        continue;
      const Real share = random.one_in(3) ? static_cast<Real>(random.below(2)) : random.unit();
      // A product passes the subnormals in a few trips of its loop, so every size of a count gets its turn.
      sample.pinned[datum.place] =
          datum.scalar.bits(ir::is_float(datum.scalar.type)
                                ? std::lerp(range->low, range->high, share)
                                : range->low + std::floor(std::pow(range->high - range->low + 1, share)) - 1);
    }
    return sample;
  }

  // Where no result is a float, a flag shows what has sunk.
  std::size_t zero_results() {
    executor::Memory& memory = runner_.machine(0).memory();
    const std::vector<executor::Written> results = memory.results();
    const bool has_floats = std::ranges::any_of(results, ir::is_float, &executor::Written::type);
    return std::ranges::count_if(results, [&](const executor::Written& written) {
      const Bits bits = memory.peek(written.place, written.type).bits;
      return ir::is_float(written.type) ? ir::is_zero(written.type, bits) : !has_floats && bits == 0;
    });
  }

  // The ground rules say that so small a result may be 0, which only a relative tolerance minds.
  bool counts(const Gap& gap) const {
    const auto is_tiny = [&](Bits bits) {
      return ir::is_zero(gap.scalar.type, bits) || ir::is_subnormal(gap.scalar.type, bits);
    };
    const std::vector<ir::Tolerance>& tolerances = state_.problem.question.tolerances(gap.place.object);
    const Real least_normal = std::numeric_limits<float>::min();
    const bool is_small =
        ir::is_float(gap.scalar.type) && gap.scalar.type != ir::Type::f16 &&
        (std::ranges::all_of(gap.bits, is_tiny) || std::fabs(gap.value(0) - gap.value(1)) < least_normal);
    return !is_small || std::ranges::any_of(tolerances, [](const ir::Tolerance& tolerance) {
      return tolerance.kind != ir::Tolerance::Kind::abs;
    });
  }

  // The sample has just run. Says whether flushing shows, in a stated range.
  bool try_flushing(const Sample& sample) {
    const auto matters = [&](const Divergence& divergence) {
      return divergence.kind != Divergence::Kind::drift ||
             std::ranges::any_of(divergence.gaps, [&](const Gap& gap) { return counts(gap); });
    };
    if (std::ranges::none_of(runner_.run_second(flushing_).divergences, matters)) return false;
    pursue(state_, {sample, {&runner_.ieee(), &flushing_}, Origin::plain, Engine::search});
    return !sample.pinned.empty() && state_.verdicts.results() == report::Results::differ;
  }

  // A result that has sunk to zero has passed the subnormals on its way.
  bool narrow_down(const Sample& from, const Sample& to) {
    std::array<Real, 2> ends{0, 1};
    for (unsigned step = 0; step < max_halvings; ++step) {
      const Real middle = (ends[0] + ends[1]) / 2;
      Sample sample = to;
      for (auto& [place, bits] : sample.pinned) {
        const ir::Field* field =
            state_.problem.model.kernel.objects[place.object].layout.field_at(place.offset);
        if (field != nullptr && !state_.problem.question.is_related(place))
          bits = field->scalar.bits(std::lerp(field->scalar.value(from.value(place, field->scalar)),
                                              field->scalar.value(bits), middle));
      }
      if (!runs(sample)) return false;
      ends[zero_results() > usual_zeros_ ? 1 : 0] = middle;
      if (try_flushing(sample)) return true;
    }
    return false;
  }

  SearchState& state_;
  PairRunner& runner_;
  const CompiledPlatform flushing_;
  std::size_t usual_zeros_ = 0;
};

}  // namespace

void search_subnormals(SearchState& state) {
  if (std::ranges::any_of(state.problem.model.choices, &fp_models::Choice::dormant))
    SubnormalSearch(state).run();
}

}  // namespace cldrift::checker
