// What the provers' rules take for granted at each operation, and so what a proof that passes through it
// assumes.
#pragma once

#include "checker/proof.h"

namespace cldrift::checker {

class Premises {
 public:
  // A prover that follows choices alone needs less than one that also reasons about values.
  enum class Rules : std::uint8_t { of_choices, of_values };
  Premises(const Problem& problem, Rules rules);

  // That no launch has undefined behaviour, which anywhere in the kernel would void every proof.
  const Assumptions& of_kernel() const { return of_kernel_; }
  // Those, and the assumptions of every operation that can bear on these.
  Assumptions of(std::span<const ValueId> sites) const;
  Assumptions of(ValueId site) const { return of({&site, 1}); }

 private:
  Assumptions of_kernel_;
  std::vector<std::pair<ir::Assumption, ValueSet>> reach_;  // of the operations that need each
};

}  // namespace cldrift::checker
