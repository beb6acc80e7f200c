#include "checker/witness/pair_runner.h"

#include <algorithm>
#include <set>

namespace cldrift::checker {
namespace {

constexpr std::uint64_t price_of_run = 100;
constexpr std::uint64_t price_of_input = 10;
constexpr std::uint64_t price_of_instruction = 4;
constexpr unsigned launches_for_lock_step = 24;

// Whether its lanes race when they run one by one, which would end every search.
bool needs_lock_step(const Subject& subject, std::uint64_t steps) {
  const Model& model = subject.model;
  if (!executor::may_count_on_lock_step(model)) return false;
  const executor::Tape tape(model, fp_models::ieee(model), ValueSet(model.kernel.ops.size()));
  executor::Machine machine(model);
  Random random{13};
  for (unsigned round = 0; round < launches_for_lock_step; ++round) {
    const Sample sample = draw_sample(subject, random, 17 + round);
    machine.run(tape, sample, {.steps = steps, .only = 0});
    if (std::ranges::any_of(machine.memory().races,
                            [&](const executor::Race& race) {
                              return model.kernel.objects[race.place.object].space == ir::Space::local;
                            }) ||
        machine.outcome().ending == executor::Ending::uninitialised)
      return true;
  }
  return false;
}

}  // namespace

std::vector<executor::Datum> inputs_read_by(const Model& model, const executor::Memory& memory,
                                            const ValueSet& ops) {
  std::vector<executor::Datum> inputs;
  std::set<Place> seen;
  for (const executor::Datum& datum : memory.inputs_read())
    if (std::ranges::any_of(model.flow.readers[datum.place.object],
                            [&](ValueId read) { return ops[read]; }) &&
        seen.insert(datum.place).second)
      inputs.push_back(datum);
  return inputs;
}

PairRunner::PairRunner(const Subject& checked, const Dependence& dependence, ValueSet watched,
                       std::uint64_t steps_per_launch, Lanes lanes)
    : subject(checked),
      model_(subject.model),
      question_(subject.question),
      consequences_(dependence),
      watched_(std::move(watched)),
      steps_per_launch_(steps_per_launch),
      in_lock_step_(lanes == Lanes::as_stated && needs_lock_step(subject, steps_per_launch / 8)),
      machines_{executor::Machine(model_), executor::Machine(model_)},
      ieee_(prepare(fp_models::first_side(model_))) {}

Bits PairRunner::Recalled::value(Place place, ir::Scalar scalar) const {
  if (next_ < read_.size())
    if (const executor::Datum& known = read_[next_++]; known.place == place &&
                                                       known.scalar.type == scalar.type &&
                                                       known.scalar.is_signed == scalar.is_signed)
      return known.bits;
  return inputs_.value(place, scalar);
}

CompiledPlatform PairRunner::prepare(Platform platform) { return prepare(std::move(platform), watched_); }

CompiledPlatform PairRunner::prepare(Platform platform, const ValueSet& watched) {
  fp_models::Schedule schedule = schedule_of(model_, platform);
  schedule.lock_step = in_lock_step_;
  executor::Tape tape(model_, platform, watched, schedule);
  spent += price_of_instruction * tape.code.size();
  const bool sane = is_sane(model_, platform);
  const auto suits = [&](std::size_t side) { return moved_to_side(model_, platform, side) == platform; };
  const std::array sides{suits(0), suits(1)};
  return {std::move(platform), std::move(tape), sane, sides};
}

executor::Limits PairRunner::focus_of(const Sample& sample) const {
  if (sample.whole) return {steps_per_launch_ / 8};
  const std::uint64_t share = machines_[0].runs_in_groups() ? 8 : 64;
  return {steps_per_launch_ / share, executor::item_at(sample.shape, sample.focus)};
}

const executor::Outcome& PairRunner::run_first(const CompiledPlatform& compiled,
                                               const executor::Inputs& inputs,
                                               const executor::Limits& limits) {
  inputs_ = &inputs;
  limits_ = limits;
  const executor::Outcome& outcome = machines_[0].run(compiled.tape, inputs, limits);
  spent += price_of_run + outcome.steps + price_of_input * machines_[0].memory().inputs_read().size();
  return outcome;
}

Differences PairRunner::run_second(const CompiledPlatform& compiled) {
  recalled_.emplace(*inputs_, machines_[0].memory().inputs_read());
  spent += price_of_run + machines_[1].run(compiled.tape, *recalled_, limits_).steps;
  spent += price_of_input * machines_[1].memory().inputs_read().size();
  return differences();
}

}  // namespace cldrift::checker
