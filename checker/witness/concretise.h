// From two runs of a sample to a launch of plain bytes, and from two runs of that to a report's witness.
#pragma once

#include "checker/generate/input_generator.h"
#include "checker/witness/divergence.h"
#include "report/report.h"

namespace cldrift::checker {

inline constexpr std::uint64_t max_witness_items = 1 << 22;

void put(ir::Argument& argument, const executor::Datum& datum);

// The bytes that the two runs touched. All others are zero, or as near to it as their range allows. Gives
// nothing unless the launch is all that the question states.
std::optional<ir::Launch> launch_from(const Subject& subject, const Sample& sample, Machines& machines);

std::vector<report::Argument> arguments_of(const ir::Kernel& kernel, const ir::Launch& launch);

report::NdRange range_of(const ir::Geometry& geometry);

// Without each run's choices and what it observed.
report::Witness witness_of(const Model& model, const ir::Launch& launch, Machines& machines,
                           executor::Item item);

}  // namespace cldrift::checker
