// Ranges and gaps by abstract interpretation, for every input, launch and trip count at once.
#pragma once

#include "fp_models/exposure.h"
#include "ir/question.h"

namespace cldrift::bounds {

using ir::ValueId;

enum class Agreement : std::uint8_t { same, within_tolerance, open };

struct Task {
  const fp_models::Model& model;
  const ir::Question& question;
  const fp_models::Exposure& exposure;
  // All that a decision which may flip can change. Its jump then becomes part of the gaps. Where this is
  // empty, the bounds hold given that earlier decisions agreed.
  ir::IndexVector<ValueId, bool> shaken;
  std::vector<ValueId> wanted;  // the sites that it is worth dividing the inputs' ranges for
  std::uint64_t work = 0;       // in operations analysed
};

struct Bound {
  Agreement agreement = Agreement::same;
  ir::Real gap = 0;
  // All that an operation gives, on any platform.
  ir::Range range{ir::infinity, -ir::infinity};
  bool nan = false;
};
using Bounds = ir::IndexVector<ValueId, Bound>;

// The kernel's loops have to be reducible.
Bounds analyse(const Task& task);

}  // namespace cldrift::bounds
