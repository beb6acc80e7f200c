// All that can say "proved" of every launch. None of it sees the executor or the report.
#pragma once

#include "checker/verdicts.h"

namespace cldrift::checker {

// Proves all that no choice reaches, and names what keeps any proof from standing.
Proofs prove_by_taint(const Problem& problem, const Verdicts& known);

// Under `Engines::smt` these give bounds, which the solvers take as lemmas, and prove no site.
Proofs prove_by_bounds(const Problem& problem, const Verdicts& known);
Proofs prove_by_divided_bounds(const Problem& problem, const Verdicts& known);
// The same with more work, where only a tighter bound stands between a tolerance and its proof.
Proofs prove_by_further_division(const Problem& problem, const Verdicts& known);
// Bounds the results behind the decisions that stay unproved, jumps included.
Proofs prove_behind_flips(const Problem& problem, const Verdicts& known);

// Bounds the totals that atomics and locks add up, and what is computed from them.
Proofs prove_totals(const Problem& problem, const Verdicts& known);
Proofs prove_totals_behind_flips(const Problem& problem, const Verdicts& known);
// Bounds the results that sub-groups of every width compute alike, but for the order of sums.
Proofs prove_for_any_width(const Problem& problem, const Verdicts& known);

// Over real numbers with rounding errors, a few operations at a time. The first proves lemmas that tighten
// the bounds, and decisions; the second, after all else, tolerances.
Proofs prove_lemmas_by_solvers(const Problem& problem, const Verdicts& known);
Proofs prove_tolerances_by_solvers(const Problem& problem, const Verdicts& known);
// Bit by bit.
Proofs prove_by_solvers(const Problem& problem, const Verdicts& known);

// That no work-items race or part at a barrier, or only without some conditions: by their indices as
// polynomials; and, where a verdict hangs on what is left, bit by bit.
Proofs prove_races_absent(const Problem& problem, const Verdicts& known);
Proofs prove_races_absent_by_solvers(const Problem& problem, const Verdicts& known);

// The bounds of every operation, given that earlier decisions agreed. The kernel's loops have to be
// reducible.
bounds::Bounds bounds_of(const Problem& problem);
// The bounds again, with more lemmas, and the sites that this settles. Not divided, they cost little.
enum class Division : std::uint8_t { none, as_needed };
Proofs prove_with_lemmas(const Problem& problem, const Verdicts& known,
                         const std::map<ValueId, ir::Range>& lemmas, Division division);

}  // namespace cldrift::checker
