// From the verdicts and the search's records to a kernel's report.
#pragma once

#include "checker/search/state.h"

namespace cldrift::checker {

// Throws Contradiction.
report::Kernel summarise(const SearchState& state);

// undecided_hint.cpp: what would probably settle an open site; and, of a store that has a tolerance, why the
// bounds do not meet it.
using ProvableTolerances = std::map<ir::ObjectId, std::string>;  // by result, as `--tolerance` spells them
ProvableTolerances provable_tolerances(const Problem& problem, const Verdicts& verdicts);
std::string undecided_hint(const SearchState& state, const ProvableTolerances& tolerances, ValueId site);
std::optional<UnknownReason> why_beyond_tolerance(const Problem& problem, const Verdicts& verdicts,
                                                  ValueId store);

// gap_remarks.cpp. Each completes "the kernel is ...".
std::vector<std::string> gap_remarks(const Problem& problem, const Verdicts& verdicts);
// To two digits.
std::string rounded_up(Real bound);
// Whether a bound leaves values of this size some digits.
inline bool is_telling(Real gap, Real size) { return gap < size / 100 && size < 0x1p100L; }

}  // namespace cldrift::checker
