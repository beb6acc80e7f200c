// Statements about unknown whole numbers: signs of polynomials, joined by "and" and "or".
#pragma once

#include <memory>

#include <llvm/ADT/SmallVector.h>

#include "ir/polynomial.h"

namespace cldrift::symmetry {

enum class Atom : std::uint32_t {};
using Sum = ir::Polynomial<Atom, llvm::SmallVector<Atom, 4>>;

struct Connective;
using Formula = std::shared_ptr<const Connective>;

struct Connective {
  enum class Kind : std::uint8_t { not_negative, zero, all, any };

  Kind kind = Kind::all;
  Sum sum;
  std::vector<Formula> parts;

  bool is_literal() const { return kind == Kind::not_negative || kind == Kind::zero; }
};

// These fold what is constant.
Formula always(bool holds);
Formula at_most(const Sum& a, const Sum& b);
Formula below(const Sum& a, const Sum& b);
Formula same(const Sum& a, const Sum& b);
Formula unlike(const Sum& a, const Sum& b);
Formula all_of(const std::vector<Formula>& parts);
Formula any_of(const std::vector<Formula>& parts);
// That `a` stands in one of these ir::Relations to `b`.
Formula related(const Sum& a, std::uint8_t relations, const Sum& b);

// The sums that a formula says outright are not negative.
std::vector<Sum> plain_bounds(const Formula& formula);

}  // namespace cldrift::symmetry
