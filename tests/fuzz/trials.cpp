#include "tests/fuzz/trials.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "checker/witness/overflow.h"
#include "tests/fuzz/runs.h"

namespace cldrift::fuzz {
namespace {

using checker::Random;
using executor::Event;
using fp_models::Model;
using ir::Opcode;
using ir::Real;

constexpr unsigned platform_count = 8;
constexpr unsigned pairs_per_launch = 3;

// Every alternative is as likely as any other, flushing too where no proof assumes it away.
fp_models::Platform draw_platform(const Model& model, Random& random) {
  fp_models::Platform platform = fp_models::ieee(model);
  const bool reorders = random.one_in(2);
  for (const fp_models::ChoiceId id : model.choices.ids())
    if (const fp_models::Choice& choice = model.choices[id];
        !choice.dormant && (reorders || choice.freedom != fp_models::Freedom::schedule))
      platform[id] = random.below(choice.alternatives.size());
  return platform;
}

// The first is `ieee`.
std::vector<executor::Tape> draw_tapes(const Model& model, Random& random) {
  const checker::ValueSet everything(model.kernel.ops.size(), true);
  std::vector<executor::Tape> tapes{{model, fp_models::ieee(model), everything}};
  while (tapes.size() < platform_count) {
    const fp_models::Platform platform = draw_platform(model, random);
    fp_models::Schedule schedule = fp_models::schedule_of(model, platform);
    // Work-items may come in any order, also where the model has marked no such choice.
    if (tapes.size() == platform_count - 1) schedule.arrival = fp_models::Arrival::backward;
    tapes.emplace_back(model, platform, everything, schedule);
  }
  return tapes;
}

class Referee {
 public:
  Referee(const Claims& claims, const Lemmas& lemmas)
      : claims_(claims),
        lemmas_(lemmas),
        model_(claims.model),
        kernel_(model_.kernel),
        machines_{executor::Machine(model_), executor::Machine(model_)},
        in_range_(kernel_.ops.size()) {}

  Trials trials;

  // Whether the run stayed within what proofs assume.
  bool run(std::size_t side, const executor::Tape& tape, const executor::Inputs& inputs,
           const ir::Launch& launch) {
    const bool counts = run_as_assumed(model_, machines_.at(side), tape, inputs);
    const executor::Outcome& outcome = machines_.at(side).outcome();
    if (outcome.ending == executor::Ending::race) {
      if (lemmas_.rules_out_race(claims_, machines_.at(side).memory().races.at(0), launch) &&
          !checker::wraps_round(model_, inputs, {}, tape.schedule))
        throw fault_at(model_, outcome.ended_at, "race", "this races, and that race is proved absent");
      trials.race = outcome.ended_at;
    }
    if (!counts) return false;
    for (const Event& event : outcome.events)
      if (std::exchange(in_range_[event.op], event.value) != event.value) check_range(event);
    return true;
  }

  void compare(const ir::Launch& launch) {
    const bool reordered = machines_[0].schedule() != machines_[1].schedule();
    const std::vector<Event>& first = machines_[0].outcome().events;
    const std::vector<Event>& second = machines_[1].outcome().events;
    if (!reordered && (machines_[0].runs_in_groups() || kernel_.contains(Opcode::atomic))) {
      follow(launch, first, second, reordered);
    } else {
      split(first, traces_[0], launch);
      split(second, traces_[1], launch);
      for (std::size_t item = 0; item < launch.geometry.items(); ++item)
        follow(launch, traces_[0][item], traces_[1][item], reordered);
    }
    judge_results(claims_, machines_[0].memory(), machines_[1].memory(), "result");
    ++trials.pairs;
  }

 private:
  using Traces = std::vector<std::vector<Event>>;

  static void split(const std::vector<Event>& events, Traces& traces, const ir::Launch& launch) {
    traces.resize(std::max<std::size_t>(traces.size(), launch.geometry.items()));
    for (std::vector<Event>& trace : traces) trace.clear();
    for (const Event& event : events) traces[event.item].push_back(event);
  }

  // Walks along two runs until they part.
  void follow(const ir::Launch& launch, std::span<const Event> first, std::span<const Event> second,
              bool reordered) {
    for (std::size_t i = 0; i < std::min(first.size(), second.size()); ++i) {
      const Event& a = first[i];
      const Event& b = second[i];
      if (a.op != b.op) return;
      if (a.value == b.value && a.right == b.right) continue;
      if (!reordered && !trials.differences.contains(a.op) && differs_at_site(a, b))
        record({a.op, &launch, a.item});
      if (!check_step(a, b, reordered)) return;
    }
  }

  void record(Difference difference) {
    for (const executor::Machine& machine : machines_)
      std::ranges::copy_if(machine.outcome().events, std::back_inserter(difference.events),
                           [&](const Event& event) { return event.item == difference.item; });
    trials.differences[difference.site] = std::move(difference);
  }

  void check_range(const Event& event) const {
    const ir::Type type = kernel_[event.op].type;
    if (type == ir::Type::none || type == ir::Type::ptr || type != watched_type(kernel_[event.op])) return;
    const bounds::Bound& bound = lemmas_.bounds[event.op];
    const Real value = ir::Scalar{type, true}.value(event.value);
    if (std::isnan(value)
            ? bound.nan
            : bound.range.contains(value) || bound.range.contains(ir::Scalar{type}.value(event.value)))
      return;
    throw fault_at(model_, event.op, "range",
                   fmt::format("{} is outside [{}, {}]", value, bound.range.low, bound.range.high));
  }

  bool differs_at_site(const Event& a, const Event& b) const {
    if (lemmas_.dependence.is_decision[a.op]) return a.value != b.value;
    const ir::Op& op = kernel_[a.op];
    if (op.code != Opcode::store || std::ranges::count(lemmas_.dependence.stores, a.op) == 0) return false;
    const ir::Scalar scalar{kernel_.access_type(op), true};
    return gap_between(scalar, a.right, b.right) > 0 &&
           !claims_.question.accepts(ir::object_at(a.left), scalar, a.right, b.right);
  }

  // Whether the runs still agree on every decision. Under two schedules, another work-item may have parted.
  bool check_step(const Event& a, const Event& b, bool reordered) const {
    const ir::Type type = watched_type(kernel_[a.op]);
    const checker::Dependence& dependence = lemmas_.dependence;
    if (a.value == b.value || type == ir::Type::none) return true;
    // Atomics that commute find different values on their way, which nothing reads.
    if (kernel_[a.op].code == Opcode::atomic && model_.flow.users[a.op].empty()) return true;
    // A texel that is written is no decision. Where it can vary, nothing is proved of the image.
    if (kernel_[a.op].code == Opcode::image_write) return false;
    if (std::ranges::count(model_.retries, a.op) > 0) return false;
    const ir::Scalar scalar{type, true};
    const auto fault = [&](const char* kind, const std::string& claim) {
      return fault_at(
          model_, a.op, kind,
          fmt::format("{} against {}, but {}", scalar.show(a.value), scalar.show(b.value), claim));
    };
    if (dependence.is_decision[a.op] && claims_.has(report::Control::stable))
      throw fault("decision", "control flow is proved stable");
    if (reordered && lemmas_.in_doubt[a.op]) return !dependence.is_decision[a.op];
    if (dependence.is_decision[a.op] && lemmas_.proves_decision(a.op))
      throw fault("decision", "it is proved");
    if (dependence.is_decision[a.op]) return false;
    // Of a double that is a float on some devices, and that no choice reaches, only the float is claimed.
    if (type == ir::Type::f64 && model_.latitude.has(fp_models::Freedom::fp64) &&
        dependence.taint[a.op] != fp_models::Taint::value &&
        ir::rounded_value(ir::Type::f32, scalar.value(a.value)) ==
            ir::rounded_value(ir::Type::f32, scalar.value(b.value)))
      return true;
    const Real gap = gap_between(scalar, a.value, b.value);
    if (gap > 0 && dependence.taint[a.op] != fp_models::Taint::value)
      throw fault("dependence", "no choice is said to reach it");
    if (ir::is_float(type) && gap > std::max(lemmas_.bounds[a.op].gap, lemmas_.bounds[a.op].operand_gap))
      throw fault("gap", fmt::format("its gap is at most {}", lemmas_.bounds[a.op].gap));
    const Real size = std::max(std::fabs(scalar.value(a.value)), std::fabs(scalar.value(b.value)));
    if (ir::is_float(kernel_[a.op].type) && std::isfinite(gap) && gap > lemmas_.bounds[a.op].relative * size)
      throw fault("gap", fmt::format("its relative gap is at most {}", lemmas_.bounds[a.op].relative));
    return true;
  }

  const Claims& claims_;
  const Lemmas& lemmas_;
  const Model& model_;
  const ir::Kernel& kernel_;
  std::array<executor::Machine, 2> machines_;
  std::array<Traces, 2> traces_;                                // the events of each work-item
  ir::IndexVector<ValueId, std::optional<ir::Bits>> in_range_;  // the value that was checked last
};

}  // namespace

Trials refute_by_trials(const Claims& claims, const Lemmas& lemmas, std::span<const ir::Launch> launches,
                        Random& random) {
  const std::vector<executor::Tape> tapes = draw_tapes(claims.model, random);
  Referee referee(claims, lemmas);
  for (std::size_t round = 0; round < launches.size(); ++round) {
    const executor::LaunchInputs inputs(launches[round]);
    const bool is_ieee = round % 2 == 0;
    bool is_clean = referee.run(0, is_ieee ? tapes[0] : random.pick(tapes), inputs, launches[round]);
    for (unsigned other = 0; other < pairs_per_launch && is_clean; ++other) {
      is_clean = referee.run(1, tapes[1 + (pairs_per_launch * round + other) % (platform_count - 1)], inputs,
                             launches[round]);
      if (is_clean) referee.compare(launches[round]);
    }
    if (is_ieee && is_clean) referee.trials.clean.push_back(&launches[round]);
  }
  return std::move(referee.trials);
}

}  // namespace cldrift::fuzz
