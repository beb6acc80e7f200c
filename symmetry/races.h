// Proves that two work-items with symbolic ids do not race, and finds the facts about the host that it takes.
#pragma once

#include "encoder/product.h"
#include "symmetry/classes.h"

namespace cldrift::symmetry {

// Two accesses for which there is no proof, or one only under these conditions.
struct PossibleRace {
  std::vector<ValueId> writes;
  std::vector<ValueId> others;  // the lanes of a vector go together
  ir::ObjectId object{};
  std::vector<std::string> conditions;
};

// No other accesses race, provided that no group parts at a barrier. `own` are the operations that may give
// two work-items different results from the same operands. The kernel's loops have to be reducible.
std::vector<PossibleRace> possible_races(const fp_models::Model& model, const ir::Question& question,
                                         const ValueSet& own, std::uint64_t work);

// Whether no launch meets the stated relations, so that anything would follow from them.
bool is_contradictory(const fp_models::Model& model, const ir::Question& question, std::uint64_t work);

// Whether two work-items race in an address space, bit by bit, for a solver. Throws encoder::TooLarge.
encoder::RaceQuery race_query(const fp_models::Model& model, const ir::Question& question,
                              const fp_models::Exposure& exposure, ir::Space space);

}  // namespace cldrift::symmetry
