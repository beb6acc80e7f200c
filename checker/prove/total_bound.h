// The closed form of a total, and the proofs that follow from a bound on what a store leaves.
#pragma once

#include <variant>

#include "bounds/any_order.h"
#include "checker/prove/assumptions.h"
#include "checker/verdicts.h"
#include "symmetry/totals.h"

namespace cldrift::checker {

// Whether these provers can say anything of the kernel.
bool can_bound_sums(const Problem& problem, const Verdicts& known);

// A fact for every element of a total, or what keeps it from having one.
using TotalBound = std::variant<bounds::AbstractValue, std::string>;
// `added` are all that one element can get, in any order. The bounds are read for the starts.
TotalBound bound_of_total(const Problem& problem, const bounds::Bounds& bounds, const symmetry::Total& total,
                          bounds::Terms added);

// Gathers what one prover finds.
class FinalProofs {
 public:
  enum class Flips : std::uint8_t { excluded, covered };
  FinalProofs(const Problem& problem, const Verdicts& known, Flips flips, Assumptions assumes);

  void add(ValueId store, const bounds::Bound& bound);
  void add(ValueId store, ir::Type type, const bounds::AbstractValue& fact);
  void add(const symmetry::Total& total, const TotalBound& bound);
  enum class Advice : std::uint8_t { wanted, given };
  void leave_open(ValueId store, std::string why, Advice advice);

  Proofs proofs;

 private:
  const Problem& problem_;
  const Verdicts& known_;
  ValueSet in_doubt_;
  bool covers_flips_;
  Assumptions assumes_;
  Premises premises_;
};

}  // namespace cldrift::checker
