// One kernel as a plan has edited it, with its operations traced back to the unedited source.
#pragma once

#include "checker/prove/one_finding.h"
#include "driver/fix/validate.h"

namespace cldrift::driver {

class FixValidator::Build {
 public:
  Build(repair::Draft draft, ir::Kernel kernel, KernelTask of);

  const KernelTask task;
  const ir::Kernel unmarked;
  const fp_models::Model model;
  std::vector<std::unique_ptr<Build>> others;  // the same text as other devices build it
  bool has_unknown_build = false;

  Fault fault_of(const report::Finding& finding) const;
  std::optional<repair::Point> point_at(const report::Place& place) const;
  std::vector<ir::ValueId> accesses_of(const Fault& fault) const;
  Race race_at(const Fault& fault) const;
  // One run rules out most edits, for far less than a proof that fails.
  bool still_races(const Fault& fault, const report::Witness& witness) const;
  std::optional<checker::Disorder> disorder() const;
  // A proof has to hold in every build that has the fault's expression.
  Validation validate_everywhere(const Fault& fault, std::optional<checker::Effort> effort) const;
  Validation validate(const Fault& fault, std::optional<checker::Effort> effort) const;
  Validation survey() const;

 private:
  Words formats_needed(const checker::ValueSet& reach) const;
  const repair::Point& origin(ir::ValueId id) const;
  bool is_at(ir::ValueId id, const report::Place& place) const;
  repair::Culprit culprit(fp_models::Freedom freedom, ir::ValueId id) const;
  // Contraction is pinned at each product that can reach the sum: NVIDIA's compiler fuses a product into a
  // sum whose own block forbids it.
  std::vector<repair::Culprit> culprits_at(const fp_models::Choice& choice, ir::ValueId id) const;
  // The values that may differ, and lead to an operation that shows the sign of a zero.
  checker::ValueSet shown_zeros(const checker::ValueSet& reach) const;

  std::vector<repair::Culprit> culprits_of(const std::vector<const fp_models::Choice*>& choices,
                                           const checker::ValueSet& reach) const;
  // The operations at the fault's point, and true; or, if an edit has moved some, all of its expression.
  std::pair<std::vector<ir::ValueId>, bool> ops_at(const Fault& fault) const;
  // Whether it is a NaN or an Inf that these operations make, and do not merely store.
  bool is_born_at(report::Check check, const std::vector<ir::ValueId>& site) const;
  // Any other fault takes a proof of the whole kernel's results.
  bool is_settled(report::Check check, const std::vector<ir::ValueId>& site) const;

  checker::Dependence dependence_;
  repair::Draft draft_;
  ir::IndexVector<ir::SpanId, repair::Point> origins_;
};

}  // namespace cldrift::driver
