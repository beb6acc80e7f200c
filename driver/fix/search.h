// Looks for the smallest plan that removes a finding. Each plan is compiled and checked before it is offered.
#pragma once

#include "driver/fix/validate.h"

namespace cldrift::driver {

// A thorough search pins no more than it has to. A brisk one compiles fewer times.
enum class Care : std::uint8_t { brisk, thorough };

struct Mended {
  bool is_removed = false;
  std::vector<repair::Step> steps;  // beyond those that were there already
  std::vector<report::Fix> fixes;   // the checked one first, if there is one; then advice
};

// `finding` is one of the kernel as edited by `seen`, and `base` holds the steps taken so far.
Mended mend(FixValidator& validator, const report::Finding& finding, const repair::Plan& seen,
            const repair::Plan& base, Care care, repair::Style style = {});

// Gives each warning a checked fix or advice.
void attach_fixes(const UnitKernel& of, MeaningGuard& guard, report::Kernel& report);

}  // namespace cldrift::driver
