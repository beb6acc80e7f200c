// Refutes formulas over whole numbers, products included. It solves the linear part, and splits into cases on
// whatever the solution gets wrong: a disjunction, or a law of multiplication. Every law is true of all
// numbers, so the choice among them can cost a proof, and never make one.
#pragma once

#include "symmetry/linear_integers.h"

namespace cldrift::symmetry {

// What the atoms stand for.
class Theory {
 public:
  virtual ~Theory() = default;
  // These hold wherever a literal that names the atoms does.
  virtual Formula definition(Atom atom) = 0;
  virtual Formula relation(Atom earlier, Atom later) = 0;
  // Whether both work-items see the same value, so that it may be a stride.
  virtual bool is_shared(Atom atom) const = 0;
};

// An index as the sum of its varying products, each times a sum of shared atoms. What does not vary stands
// under the empty product.
std::map<Sum::Monomial, Sum> strides_in(const Sum& index, const Theory& theory);
// The greatest common divisor of the coefficients.
std::int64_t content_of(const Sum& sum);
// Leaves out the terms that it does not divide.
Sum quotient(Sum dividend, const Sum& divisor);

class IntegerSolver {
 public:
  // The work is counted in linear constraints, over all calls.
  explicit IntegerSolver(std::uint64_t work) : work_left_(work) {}

  // It looks to the first parts first.
  bool refutes(const std::vector<Formula>& parts, Theory& theory);
  bool is_spent() const { return work_left_ == 0; }

 private:
  struct Case;
  bool refutes(Case own, unsigned& cases_left);

  LinearSolver linear_;
  std::uint64_t work_left_;
};

}  // namespace cldrift::symmetry
