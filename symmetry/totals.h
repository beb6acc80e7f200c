// Totals in shared memory, to which work-items add in any order.
#pragma once

#include "symmetry/spins.h"

namespace cldrift::symmetry {

// Each time that a work-item passes it, one term joins the element at the address of `writes[0]`, and no
// other term is lost. For a plain store, that holds unless it races.
struct Increment {
  std::vector<ValueId> writes;
  ir::Type type = ir::Type::none;
  std::vector<ValueId> factors;  // the term, or two of which it is the product
  bool subtracts = false;
  unsigned roundings = 1;             // that the total suffers on account of one term
  const ir::Loop* retries = nullptr;  // the loop that it takes, however often that goes round
};
// A term itself may be seen this many roundings away from its value, as a product is that is fused.
inline constexpr unsigned roundings_of_term = 4;

// Elements of one object, and all that writes them. Unless it races, each start comes before the same
// increments in every run, and after the same.
struct Total {
  ir::ObjectId object{};
  ir::Type type = ir::Type::none;
  std::vector<Increment> increments;
  std::vector<ValueId> starts;         // plain stores, or atomic ones that barriers part from the increments
  std::vector<ValueId> settled_reads;  // barriers part them from the increments too
};
std::vector<Total> totals_in(const fp_models::Model& model);

// Whether a sum is rounded once, to its own type, of operands that are at most one such rounding away from
// their values. That is, if nothing overflows or is regrouped.
bool rounds_plainly(const fp_models::Model& model, ValueId sum);

}  // namespace cldrift::symmetry
