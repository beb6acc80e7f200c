#include "checker/witness/pair_runner.h"

namespace cldrift::checker {
namespace {

constexpr std::uint64_t price_of_run = 100;
constexpr std::uint64_t price_of_input = 10;
constexpr std::uint64_t price_of_instruction = 4;

}  // namespace

Bench::Bench(const Subject& subject, ValueSet watched, std::uint64_t steps_per_launch)
    : model_(subject.model),
      question_(subject.question),
      watched_(std::move(watched)),
      steps_per_launch_(steps_per_launch),
      machines_{executor::Machine(model_), executor::Machine(model_)},
      ieee_(prepare(fp_models::first_side(model_))) {}

Rig Bench::prepare(Platform platform) { return prepare(std::move(platform), watched_); }

Rig Bench::prepare(Platform platform, const ValueSet& watched) {
  executor::Tape tape(model_, platform, watched);
  spent += price_of_instruction * tape.code.size();
  const bool sane = is_sane(model_, platform);
  return {std::move(platform), std::move(tape), sane};
}

executor::Limits Bench::focus_of(const Sample& sample) const {
  if (sample.whole) return {steps_per_launch_ / 8};
  const std::uint64_t share = machines_[0].runs_in_groups() ? 8 : 64;
  return {steps_per_launch_ / share, executor::item_at(sample.shape, sample.focus)};
}

const executor::Outcome& Bench::run_first(const Rig& rig, const executor::Inputs& inputs,
                                          const executor::Limits& limits) {
  inputs_ = &inputs;
  limits_ = limits;
  const executor::Outcome& outcome = machines_[0].run(rig.tape, inputs, limits);
  spent += price_of_run + outcome.steps + price_of_input * machines_[0].memory().inputs_read().size();
  return outcome;
}

Differences Bench::run_second(const Rig& rig) {
  spent += price_of_run + machines_[1].run(rig.tape, *inputs_, limits_).steps;
  spent += price_of_input * machines_[1].memory().inputs_read().size();
  return compare(model_, question_, machines_);
}

}  // namespace cldrift::checker
