// Launches near a given one whose sizes fit together, as those of a host do.
#pragma once

#include <set>
#include <span>

#include "checker/generate/input_generator.h"

namespace cldrift::checker {

// An integer that is passed by value, and that the question lets be 2 or more.
bool is_free_argument(const Subject& subject, const executor::Datum& datum);
bool is_free_size(const Subject& subject, const executor::Datum& datum);

// Whether it has an extent of 1 that the question does not ask for, or groups too small for any network.
bool is_degenerate(const Subject& subject, const ir::Geometry& shape);

// Each function gives the likeliest launch first. `arguments` are the free ones that `start` reads.

// Nothing is degenerate, and each of the strides holds a row of the launch.
std::vector<Sample> with_fitting_strides(const Subject& subject, const Sample& start,
                                         std::span<const executor::Datum> arguments,
                                         const std::set<ir::ObjectId>& strides);
std::vector<Sample> with_other_shapes(const Subject& subject, const Sample& start);
std::vector<Sample> with_other_arguments(const Sample& start, std::span<const executor::Datum> arguments);

}  // namespace cldrift::checker
