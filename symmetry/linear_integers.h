// Linear constraints over whole numbers, decided by isl. Each product of atoms counts as one more unknown.
#pragma once

#include <span>

#include "symmetry/integer_formula.h"

struct isl_ctx;

namespace cldrift::symmetry {

using Point = std::map<Sum::Monomial, long double>;

class LinearSolver {
 public:
  struct Answer {
    bool is_refuted = false;
    std::optional<Point> point;  // with neither, the question was too hard
    std::uint64_t work = 0;      // one for each literal, and what isl takes for as long
  };

  LinearSolver();
  Answer solve(std::span<const Formula> literals);

 private:
  std::unique_ptr<isl_ctx, void (*)(isl_ctx*)> context_;
};

}  // namespace cldrift::symmetry
