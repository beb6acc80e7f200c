// Runs a kernel's integers for real and its floats as summation trees, to learn what its sums compute.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "executor/run.h"
#include "fp_models/model.h"
#include "ir/question.h"
#include "symmetry/fingerprint.h"

namespace cldrift::symmetry {

using ir::ValueId;

// A sum of leaves, which are the values that no addition made. A leaf alone is a tree of one term.
struct Tree {
  Fingerprint fingerprint;  // only for one launch
  double terms = 1;
  double depth = 0;
  double weight = 0;         // the terms of each addition in it, summed
  std::uint64_t leaves = 0;  // a bit for each entry of `Skeleton::leaves`; only for every launch
  std::optional<ValueId> root;
};

// All that one addition did.
struct Addition {
  Tree widest;                 // in each member apart
  std::uint64_t count = 0;     // of the times that neither operand was empty
  bool adds_empty = false;     // at some time
  bool is_observed = true;     // it never runs behind a test that the skeleton cannot decide
  std::set<ValueId> operands;  // the additions that feed it
  std::set<double> stored;     // the numbers of terms with which it reached a result
};

struct Skeleton {
  std::map<ValueId, Addition> additions;
  std::vector<ValueId> leaves;
  std::map<ir::Place, Fingerprint> results;  // only for one launch
  std::uint64_t steps = 0;
};

// What holds for any group of the stated local size, in every launch and for every input. Only additions that
// have no choice count as such. It relies on there being no race.
std::optional<Skeleton> skeleton_of_any_group(const fp_models::Model& model, const ir::Question& question);

inline constexpr std::uint64_t max_steps_of_launch = 200'000;

// What one launch computes, with these integers and any floats. Both give nothing if a test that the skeleton
// cannot decide leads to a barrier, or if the kernel runs too long; and this one, if it has atomics.
std::optional<Skeleton> skeleton_of_launch(const fp_models::Model& model, const executor::Inputs& inputs);

}  // namespace cldrift::symmetry
