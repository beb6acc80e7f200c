// Proves that the work-items of a group reach each barrier together.
#pragma once

#include "ir/question.h"
#include "symmetry/classes.h"

namespace cldrift::symmetry {

// A barrier for which there is no proof, or one only under these conditions.
struct PossibleDivergence {
  ValueId barrier{};
  std::vector<std::string> conditions;
};

// A test on floats counts as one of its operands: whether platforms round it alike is a site of its own. The
// kernel's loops have to be reducible.
std::vector<PossibleDivergence> possible_divergences(const fp_models::Model& model,
                                                     const ir::Question& question, std::uint64_t work);

}  // namespace cldrift::symmetry
