// The easy part of Pugh's Omega test, in machine integers: it takes out each unknown that can go exactly and
// cheaply. Most systems vanish altogether, at a tenth of what isl takes.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include <llvm/ADT/SmallVector.h>

namespace cldrift::symmetry {

// A sum of unknowns, by their numbers in rising order, and a constant.
struct Row {
  using Terms = llvm::SmallVector<std::pair<unsigned, std::int64_t>, 4>;

  Terms terms;
  std::int64_t constant = 0;

  std::int64_t factor_of(unsigned unknown) const;
};

struct LinearSystem {
  unsigned unknowns = 0;
  std::vector<Row> zero;
  std::vector<Row> not_negative;
};

// Every row that it makes follows from the given ones, so a refutation of the rest refutes those. That the
// rest is no weaker matters only to the points, which prove nothing.
class Elimination {
 public:
  // Throws ir::CoefficientOverflow.
  explicit Elimination(const LinearSystem& system);

  bool is_refuted() const { return is_refuted_; }
  LinearSystem rest() const;
  // Makes a solution of the rest one of the whole. Each unknown that went is as near to zero as it can be.
  void complete(std::span<long double> point) const;

 private:
  // An unknown, and the rows that limited it when it went.
  struct Step {
    unsigned unknown;
    std::vector<Row> limits;
  };

  void add_equation(Row row);
  void add_inequality(Row row);
  std::vector<Row> take_limits(unsigned unknown);
  bool substitute();
  bool project();

  unsigned unknowns_;
  std::vector<Row> equations_;
  std::map<Row::Terms, std::int64_t> inequalities_;  // the tightest of each direction
  std::vector<Step> steps_;
  bool is_refuted_ = false;
};

}  // namespace cldrift::symmetry
