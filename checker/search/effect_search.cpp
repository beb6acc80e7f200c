// One witness shows that a jump can happen. Whether it matters shows in what ordinary inputs do at the same
// boundary, so this steers some there and looks.
#include <algorithm>
#include <cmath>

#include "checker/diagnose/ranking.h"
#include "checker/search/full_lists.h"
#include "checker/search/host_settings.h"
#include "checker/search/pursue.h"
#include "checker/search/searches.h"
#include "checker/witness/boundary_search.h"
#include "checker/witness/minimise_inputs.h"

namespace cldrift::checker {
namespace {

using Kind = Divergence::Kind;

constexpr unsigned max_starts = 48;
constexpr unsigned enough_flips = 6;
constexpr unsigned fewest_boundaries = 24;  // after which it means something that none has flipped
constexpr unsigned edge_tries = 24;
constexpr Real remote_chance = 1e-10L;

class Revisit {
 public:
  Revisit(SearchState& state, const Reproducer& witness)
      : state_(state), runner_(state.runner), witness_(witness) {
    others_.push_back(runner_.prepare(witness.platforms[1]));
    for (Platform& platform : typical_platforms(state.problem.model))
      if (is_sane(state.problem.model, platform)) others_.push_back(runner_.prepare(std::move(platform)));
    runner_.run_first(runner_.ieee(), witness.sample, runner_.focus_of(witness.sample));
    inputs_ = runner_.machine(0).memory().inputs_read();
    follows_integers_ = std::ranges::none_of(
        state.inputs_read_by(state.problem.dependence.upstream(witness.divergence.site, Through::data)),
        [](const executor::Datum& datum) { return ir::is_float(datum.scalar.type); });
  }

  void run(std::uint64_t steps) {
    const std::uint64_t end = runner_.spent + steps;
    for (unsigned starts = 0; starts < max_starts && flips < enough_flips && runner_.spent < end; ++starts) {
      const Sample start = starts % 2 == 0 || is_outsized() ? redrawn() : jittered();
      if (!follows_integers_)
        steer(state_.problem, runner_, {witness_.divergence.site, others_[0]}, start, random_,
              [&](const Sample& sample) { return !flips_in(sample, Origin::steered); });
      else if (runner_.run_first(runner_.ieee(), start, runner_.focus_of(start)).may_be_witness())
        flips_in(start, Origin::random);
    }
  }

  // Modest inputs can multiply to a position that has few digits left for its fraction.
  bool is_outsized() const {
    const ir::Kernel& kernel = state_.problem.model.kernel;
    const Divergence& flip = witness_.divergence;
    const ir::Scalar operand{kernel[kernel[flip.site].args[0]].type};
    if (kernel[flip.site].code == ir::Opcode::float_to_int &&
        std::fabs(operand.value(flip.events[0].left)) >
            largest_ordinary * state_.scales.small_operand(flip.site))
      return true;
    return std::ranges::any_of(inputs_, [](const executor::Datum& datum) {
      return ir::is_float(datum.scalar.type) && std::fabs(datum.scalar.value(datum.bits)) > largest_ordinary;
    });
  }

  // Hosts pass short decimals for parameters, and some data is such too. Those are no matter of chance.
  bool may_flip_by_design() {
    const auto is_data = [&](const executor::Datum& datum) {
      return ir::is_float(datum.scalar.type) && !state_.subject.roles.is_parameter[datum.place.object];
    };
    runner_.run_first(runner_.ieee(), witness_.sample, runner_.focus_of(witness_.sample));
    if (std::ranges::none_of(state_.inputs_read_by(
                                 state_.problem.dependence.upstream(witness_.divergence.site, Through::data)),
                             is_data))
      return true;
    for (std::size_t i = 0, found = jumps.size(); i <= found; ++i) {
      Sample sample = i < found ? jumps[i].sample : witness_.sample;
      runner_.run_first(runner_.ieee(), sample, runner_.focus_of(sample));
      for (const executor::Datum& datum : runner_.machine(0).memory().inputs_read())
        if (ir::is_float(datum.scalar.type))
          sample.pinned[datum.place] =
              datum.scalar.bits(rounded_to(datum.scalar.value(datum.bits), plain_digits));
      runner_.run_first(runner_.ieee(), sample, runner_.focus_of(sample));
      if (flips_in(sample, Origin::steered)) return true;
    }
    return false;
  }

  unsigned boundaries = 0;  // samples on or next to one
  unsigned flips = 0;
  Real widest_window = 0;
  std::vector<Reproducer> jumps;

 private:
  // How far the platforms move the operands, beside their usual size: about the chance that an input flips.
  Real window_of(const Divergence& flip) const {
    const ir::Kernel& kernel = state_.problem.model.kernel;
    const ir::Op& op = kernel[flip.site];
    const ir::Scalar operand{kernel[op.args[0]].type};
    if (!ir::is_float(operand.type)) return 1;
    const auto [first, second] = flip.events;
    Real moved = std::fabs(operand.value(first.left) - operand.value(second.left));
    if (op.code != ir::Opcode::fcmp) return std::isnan(moved) ? 1 : moved;
    moved += std::fabs(operand.value(first.right) - operand.value(second.right));
    return moved > 0 ? moved / state_.scales.small_operand(flip.site) : 1;
  }

  // The integers stay, so that the run still gets there.
  Sample redrawn() {
    Sample sample = witness_.sample;
    sample.style = random_.pick(std::array{Style::unit, Style::positive, Style::positive, Style::mixed});
    sample.float_salt = random_.bits();
    for (const executor::Datum& datum : inputs_)
      if (ir::is_float(datum.scalar.type)) sample.pinned.erase(datum.place);
    return sample;
  }

  // Of about the same sizes, but with nothing equal by chance.
  Sample jittered() {
    Sample sample = witness_.sample;
    for (const executor::Datum& datum : inputs_)
      if (ir::is_float(datum.scalar.type))
        sample.pinned[datum.place] =
            datum.scalar.bits(datum.scalar.value(datum.bits) * (0.75L + random_.unit() / 2));
    return sample;
  }

  bool flips_in(const Sample& sample, Origin origin) {
    if (origin == Origin::steered) ++boundaries;
    for (const CompiledPlatform& other : others_) {
      for (const Divergence& each : runner_.run_second(other).divergences) {
        if (each.site != witness_.divergence.site || each.kind != Kind::decision) continue;
        ++flips;
        widest_window = std::max(widest_window, window_of(each));
        if (severity_of({state_.subject, state_.scales, runner_, each, origin, true}) != Severity::low)
          jumps.push_back({sample, {runner_.ieee().platform, other.platform}, each, origin});
        return true;
      }
    }
    return false;
  }

  SearchState& state_;
  PairRunner& runner_;
  const Reproducer& witness_;
  std::vector<CompiledPlatform> others_;
  std::vector<executor::Datum> inputs_;
  bool follows_integers_ = false;  // alone, so that it flips whatever the floats are
  Random random_{24};
};

// Each takes the witness's place if it is the better one.
void offer(SearchState& state, const std::vector<Reproducer>& jumps) {
  for (const Reproducer& jump : jumps) {
    const CompiledPlatform other = state.runner.prepare(jump.platforms[1]);
    state.runner.run_first(state.runner.ieee(), jump.sample, state.runner.focus_of(jump.sample));
    pursue(state, {jump.sample, {&state.runner.ieee(), &other}, jump.origin, Engine::search});
  }
}

Effect effect_of_jump(SearchState& state, const Record& record, const Reproducer& witness) {
  const bool is_rare = record.tally.raise(Severity::medium, Kind::decision) == Severity::medium;
  Revisit revisit(state, witness);
  revisit.run(state.problem.budget.search_steps / 2);
  if (!record.tally.recurs()) {
    if (revisit.flips == 0 && revisit.boundaries >= fewest_boundaries) return Effect::of_coincidence;
    if (3 * revisit.jumps.size() < revisit.flips) return Effect::small_elsewhere;
  }
  if (record.tally.plain_warnings + record.tally.random_warnings == 0 && revisit.flips > 0 &&
      revisit.widest_window < remote_chance && !revisit.may_flip_by_design())
    return Effect::of_remote_chance;
  Effect effect =
      revisit.jumps.empty() ? Effect::stands : effect_with_fitted_settings(state, revisit.jumps[0], is_rare);
  if (effect == Effect::stands) effect = effect_with_fitted_settings(state, witness, is_rare);
  if (effect == Effect::stands && !record.is_lifelike) offer(state, revisit.jumps);
  return effect;
}

// Whether the witness blames a `smoothstep` whose edges do not rise (OpenCL C, "Common Functions"), whatever
// the floats of the input are.
bool has_falling_edges(SearchState& state, const Reproducer& witness) {
  const Model& model = state.problem.model;
  return std::ranges::any_of(fp_models::departures(witness.platforms[1]), [&](ChoiceId id) {
    if (model.choices[id].ops.empty()) return false;
    const ValueId call = model.choices[id].ops[0];
    if (!fp_models::calls(model.kernel[call], fp_models::plateau)) return false;
    ValueSet watched(model.kernel.ops.size());
    watched[call] = true;
    const CompiledPlatform ieee = state.runner.prepare(state.runner.ieee().platform, watched);
    const ir::Scalar edge{model.kernel[call].type};
    bool is_called = false;
    Sample sample = witness.sample;
    for (unsigned round = 0; round < edge_tries; ++round) {
      for (const executor::Event& event :
           state.runner.run_first(ieee, sample, state.runner.focus_of(sample)).events) {
        if (edge.value(event.left) < edge.value(event.right)) return false;
        is_called = true;
      }
      sample.pinned.clear();
      sample.style = round % 2 == 0 ? Style::positive : Style::mixed;
      ++sample.float_salt;
    }
    return is_called;
  });
}

}  // namespace

// Whoever states a tolerance, or the range of a float, has said which inputs are ordinary.
void weigh_effects(SearchState& state) {
  const ir::Question& question = state.problem.question;
  for (auto& [key, record] : state.records) {
    if (!record.finding || !record.reproducer) continue;
    if (has_falling_edges(state, *record.reproducer)) record.effect = Effect::of_falling_edges;
    if (question.has_tolerance() || record.effect != Effect::stands ||
        record.finding->severity != Severity::medium ||
        (key.second != Kind::decision && key.second != Kind::nonfinite && record.rule != run_to_run_rule))
      continue;
    const Reproducer witness = *record.reproducer;
    state.runner.run_first(state.runner.ieee(), witness.sample, state.runner.focus_of(witness.sample));
    if (std::ranges::any_of(
            state.runner.machine(0).memory().inputs_read(), [&](const executor::Datum& datum) {
              return ir::is_float(datum.scalar.type) && question.restricts(datum.place.object);
            }))
      continue;
    if (key.second == Kind::decision && record.rule == jump_rule)
      record.effect = effect_of_jump(state, record, witness);
    else if (key.second == Kind::order)
      record.effect = needs_full_list(state, witness) ? Effect::of_full_list : Effect::stands;
    else if (needs_singular_parameters(state, witness))
      record.effect = Effect::of_singular_parameters;
  }
}

}  // namespace cldrift::checker
