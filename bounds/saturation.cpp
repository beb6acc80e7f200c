#include "bounds/saturation.h"

namespace cldrift::bounds {
namespace {

using Kind = Term::Kind;

constexpr unsigned max_looks = 64;

// `size` bounds the magnitude in one run, and that is the same run all the way down.
Real gap_below(const Use& use, Real size, unsigned& looks) {
  const Term& term = *use.term;
  const Known& known = use.known;
  if (known.gap == 0 || largest(known.range) <= 2 * size || ++looks > max_looks) return known.gap;
  Real gap = known.relative < 1 ? scaled(size, up(known.relative / (1 - known.relative))) : infinity;
  if (term.kind == Kind::perturbed) {
    const Error& error = term.error;
    const Real inner =
        up(std::min(size + largest(error.range), error.share < 1 ? size / (1 - error.share) : infinity));
    const Real before = gap_below(term.parts[0], inner, looks);
    gap = std::min(gap, up(before + std::min(error.gap, scaled(up(2 * inner + before), error.share))));
  } else if (term.kind == Kind::sum) {
    const auto of = [&](std::size_t i) {
      return gap_below(term.parts[i], up(size + largest(term.parts[1 - i].known.range)), looks);
    };
    const Real first = of(0);
    gap = std::min(gap, up(first + of(1)));
  } else if (term.kind == Kind::either) {
    Real most = 0;
    for (const Use& part : term.parts) most = std::max(most, gap_below(part, size, looks));
    gap = std::min(gap, most);
  }
  // a1 b1 - a2 b2 = a1 (b1 - b2) + b2 (a1 - a2).
  for (std::size_t i = 0; i < 2 && term.kind == Kind::product; ++i) {
    const Known& other = term.parts[1 - i].known;
    if (smallest(other.range) == 0) continue;
    const Real inner = up(size / smallest(other.range));
    gap = std::min(gap, up(scaled(inner, other.gap) +
                           scaled(largest(other.range), gap_below(term.parts[i], inner, looks))));
  }
  return std::min(gap, known.gap);
}

}  // namespace

Real gap_where(const Use& use, Range range, std::uint64_t& work) {
  const Range possible = meet(use.known.range, range);
  if (is_empty(possible)) return 0;
  unsigned looks = 0;
  const Real gap = gap_below(use, largest(possible), looks);
  work += looks / 8;
  return gap;
}

}  // namespace cldrift::bounds
