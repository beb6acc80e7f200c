// Terms multiplied out, so that what they have in common cancels.
#pragma once

#include <functional>
#include <map>
#include <span>

#include "bounds/term.h"

namespace cldrift::bounds {

using Monomial = std::vector<std::uint16_t>;  // of variables, sorted
// Each coefficient is one real number, the same in both runs, and lies in its range.
using Multinomial = std::map<Monomial, Range>;

Multinomial operator+(Multinomial a, const Multinomial& b);
Multinomial operator*(const Multinomial& a, const Multinomial& b);
inline Multinomial multinomial(Real number) { return {{{}, {number, number}}}; }

class Expansion {
 public:
  enum class Opening : std::uint8_t { never, if_shared, always };
  // A term that is not opened, or a rounding error.
  struct Variable {
    const Term* term;
    Known known;
    bool is_error = false;
  };

  // What it will be asked about. For one run, the errors in a long product may go into its coefficients.
  enum class Runs : std::uint8_t { one, two };

  // Looks a little way down from the roots for terms that are used twice, and opens all above them.
  Expansion(std::span<const Use> roots, const std::function<Opening(const Term&)>& opening,
            Runs runs = Runs::two);

  // Whether the two have a term in common, not far down.
  static bool has_common_term(const Use& a, const Use& b);

  // These hold for all values of the variables.
  Range range_of(const Multinomial& sum) const;
  Real gap_of(const Multinomial& sum) const;
  // Calls `visit` with ranges for the variables: each of those that these sums are linear in, and have more
  // than once, at one of its ends. A function that is convex in each is largest at one of these corners.
  void for_each_corner(std::span<const Multinomial> sums,
                       const std::function<void(std::span<const Range>)>& visit) const;

  std::vector<Variable> variables;
  std::vector<Multinomial> sums;  // one for each root
  mutable std::uint64_t work = 0;

 private:
  struct Node {
    Known known;
    unsigned uses = 0;
    bool is_entered = false;
    std::optional<bool> is_open;
    std::optional<Multinomial> sum;
  };

  void survey(std::span<const Use> roots, std::size_t most);
  bool is_open(const Term& term);
  const Multinomial& expand(const Term& term);
  Multinomial variable(const Variable& added);
  std::optional<Multinomial> product_of(const Multinomial& a, const Multinomial& b) const;

  std::function<Opening(const Term&)> opening_;
  Runs runs_;
  std::map<const Term*, Node> nodes_;
};

Range range_at(const Multinomial& sum, std::span<const Range> box);

// The most that the first can exceed the second by, or fall short of it, in one run. Terms before
// `first_serial` stay whole.
Range difference_between(const Use& a, const Use& b, std::uint64_t first_serial, std::uint64_t& work);

}  // namespace cldrift::bounds
