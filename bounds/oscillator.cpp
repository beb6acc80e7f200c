// With eigenvalues p and q, and K = M - (p + q) / 2, a matrix M of order two has the powers
//   M^k = (p^k + q^k) / 2 + K (p^k - q^k) / (p - q),
// by Cayley and Hamilton. With r the larger of |p| and |q|, the first factor is at most r^k, and the second
// at most k r^(k - 1), and 2 r^k / |p - q|. After k trips, the state is M^k of the start, and M^j of what was
// added j trips ago. So is the gap.
#include "bounds/oscillator.h"

#include "bounds/expansion.h"

namespace cldrift::bounds {
namespace {

using Kind = Term::Kind;
using Pair = std::array<Real, 2>;

// Whether it is one number on every trip. Rounding errors are variables of their own.
bool is_fixed(const Term& term, std::uint64_t first_serial) {
  return term.serial < first_serial ||
         (term.kind == Kind::reciprocal && term.parts[0].term->serial < first_serial);
}

class Powers {
 public:
  Powers(const Expansion& expansion, const std::array<Multinomial, 4>& matrix, Real trips) : trips_(trips) {
    const Multinomial half_difference = multinomial(0.5) * (matrix[0] + multinomial(-1) * matrix[3]);
    // ((p - q) / 2)^2, and p q.
    const Range square = expansion.range_of(half_difference * half_difference + matrix[1] * matrix[2]);
    const Range determinant =
        expansion.range_of(matrix[0] * matrix[3] + multinomial(-1) * matrix[1] * matrix[2]);
    const Real mean = largest(expansion.range_of(matrix[0] + matrix[3])) / 2;
    if (square.low < 0) radius_ = up(std::sqrt(largest(determinant)));
    if (square.high >= 0) radius_ = std::max(radius_, up(mean + std::sqrt(square.high)));
    half_distance_ = down(std::sqrt(smallest(square)));
    diagonal_ = largest(expansion.range_of(half_difference));
    corners_ = {largest(expansion.range_of(matrix[1])), largest(expansion.range_of(matrix[2]))};
  }

  Pair reach(Pair start, Pair added) const {
    const Real largest_power = after_trips(1, radius_, 0, trips_);
    // The sum of r^k over all k, which no single k r^(k - 1) exceeds; and the sum of those.
    const Real rest = radius_ < 1 ? up(1 / down(1 - radius_)) : infinity;
    const Real all_powers = std::min(rest, up(trips_ * largest_power));
    const Real all_slopes = std::min(up(rest * rest), up(trips_ * trips_ * largest_power));
    const auto turned = [&](Real powers, Real slopes) {
      return half_distance_ > 0 ? std::min(up(powers / half_distance_), slopes) : slopes;
    };
    Pair reach;
    for (std::size_t i = 0; i < 2; ++i) {
      const auto by_k = [&](Pair x) {
        return up(scaled(diagonal_, x.at(i)) + scaled(corners_.at(i), x.at(1 - i)));
      };
      reach.at(i) =
          up(scaled(largest_power, start.at(i)) + scaled(turned(largest_power, all_powers), by_k(start)) +
             scaled(all_powers, added.at(i)) + scaled(turned(all_powers, all_slopes), by_k(added)));
    }
    return reach;
  }

 private:
  Real trips_;
  Real radius_ = 0;
  Real half_distance_ = 0;
  Real diagonal_ = 0;
  Pair corners_{};
};

}  // namespace

std::optional<std::array<Known, 2>> oscillation(std::array<const Carried*, 2> pair, Real trips,
                                                std::uint64_t first_serial, std::uint64_t& work) {
  const Expansion expansion(std::array{pair[0]->next, pair[1]->next}, [&](const Term& term) {
    return term.serial < first_serial || term.kind == Kind::leaf ? Expansion::Opening::never
                                                                 : Expansion::Opening::always;
  });
  const auto is_varying = [&](std::uint16_t at) {
    return expansion.variables[at].is_error || !is_fixed(*expansion.variables[at].term, first_serial);
  };
  std::array<Multinomial, 4> matrix;
  std::array<Multinomial, 2> rest;
  for (std::size_t row = 0; row < 2; ++row) {
    for (const auto& [monomial, coefficient] : expansion.sums[row]) {
      Monomial weight = monomial;
      const auto varying = std::ranges::find_if(weight, is_varying);
      const Term* term =
          std::ranges::count_if(weight, is_varying) == 1 ? expansion.variables[*varying].term : nullptr;
      if (term != pair[0]->self.get() && term != pair[1]->self.get()) {
        rest.at(row)[monomial] = coefficient;
        continue;
      }
      weight.erase(varying);
      matrix.at(2 * row + (term == pair[0]->self.get() ? 0 : 1))[weight] = coefficient;
    }
  }
  if (matrix[1].empty() || matrix[2].empty()) return std::nullopt;
  const Powers powers(expansion, matrix, trips);
  Pair sizes;
  Pair gaps;
  for (std::size_t row = 0; row < 2; ++row) {
    sizes.at(row) = largest(expansion.range_of(rest.at(row)));
    gaps.at(row) = expansion.gap_of(rest.at(row));
    // The second run's matrix is the first's, and a difference that acts on its state.
    for (std::size_t column = 0; column < 2; ++column)
      gaps.at(row) = up(gaps.at(row) + scaled(largest(pair.at(column)->within.range),
                                              expansion.gap_of(matrix.at(2 * row + column))));
  }
  const std::array starts{pair[0]->start.known, pair[1]->start.known};
  sizes = powers.reach({largest(starts[0].range), largest(starts[1].range)}, sizes);
  gaps = powers.reach({starts[0].gap, starts[1].gap}, gaps);
  work += expansion.work;
  return {{{{{-sizes[0], sizes[0]}, gaps[0], infinity}, {{-sizes[1], sizes[1]}, gaps[1], infinity}}}};
}

}  // namespace cldrift::bounds
