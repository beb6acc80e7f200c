// Holds the solvers' queries against what runs have shown: one that would prove the contrary has to fail.
#pragma once

#include "encoder/solver.h"
#include "tests/fuzz/trials.h"

namespace cldrift::fuzz {

// The query that would prove the site has to be satisfiable with those very inputs and values, which makes it
// easy. Gives the number of the solvers that say it is. Throws Fault.
unsigned refute_encoding(const Claims& claims, const Lemmas& lemmas, const Difference& difference,
                         std::span<const encoder::Solver> solvers);

// Some query that would rule out races has to be satisfiable, once a run has raced there. Gives whether a
// solver says that it is. Throws Fault.
bool refute_race_queries(const Claims& claims, const Lemmas& lemmas, ValueId race, encoder::Solver solver);

}  // namespace cldrift::fuzz
