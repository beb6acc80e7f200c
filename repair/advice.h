// What to do where no local edit takes a choice away.
#pragma once

#include "repair/remedies.h"

namespace cldrift::repair {

// Why this choice stays, and the way around it.
std::string advice_on(const Culprit& culprit);

// Of the causes of one finding, those that advice is best given on.
std::vector<Culprit> foremost(std::vector<Culprit> causes);

// A change of algorithm that suits such a finding whatever edit there is. Empty if there is none.
std::string advice_on(report::Check check, const std::vector<Culprit>& culprits);

}  // namespace cldrift::repair
