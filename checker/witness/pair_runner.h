// Two machines side by side, and the count of the work that they have done.
#pragma once

#include <array>

#include "checker/generate/input_generator.h"
#include "checker/generate/platform_picker.h"
#include "checker/witness/divergence.h"

namespace cldrift::checker {

// How a sample came about.
enum class Origin : std::uint8_t { plain, random, steered };

// A platform, ready to run.
struct CompiledPlatform {
  Platform platform;
  executor::Tape tape;
  bool sane = true;

  bool reorders() const { return tape.schedule != fp_models::Schedule{}; }
};

class PairRunner {
 public:
  // `watched` has to hold every decision that the platforms to come can change.
  PairRunner(const Subject& checked, ValueSet watched, std::uint64_t steps_per_launch);

  CompiledPlatform prepare(Platform platform);
  CompiledPlatform prepare(Platform platform, const ValueSet& watched);
  const CompiledPlatform& ieee() const { return ieee_; }

  executor::Limits whole_launch() const { return {steps_per_launch_}; }
  executor::Limits focus_of(const Sample& sample) const;

  // Each run of the second machine is compared with the latest of the first. The inputs must outlive both.
  const executor::Outcome& run_first(const CompiledPlatform& compiled, const executor::Inputs& inputs,
                                     const executor::Limits& limits);
  Differences run_second(const CompiledPlatform& compiled);
  executor::Machine& machine(std::size_t index) { return machines_.at(index); }
  Machines& machines() { return machines_; }

  const Subject& subject;
  // In steps of the executor, with a fair price for all the rest.
  std::uint64_t spent = 0;

 private:
  const Model& model_;
  const ir::Question& question_;
  ValueSet watched_;
  std::uint64_t steps_per_launch_;
  Machines machines_;
  CompiledPlatform ieee_;
  const executor::Inputs* inputs_ = nullptr;
  executor::Limits limits_;
};

}  // namespace cldrift::checker
