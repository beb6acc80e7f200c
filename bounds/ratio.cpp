#include "bounds/ratio.h"

#include <map>
#include <span>

namespace cldrift::bounds {
namespace {

using Kind = Term::Kind;

constexpr unsigned max_pairs = 1500;
constexpr std::size_t max_factors = 8;

// Of a numerator N and a denominator D: |N| <= size |D| in each run, and |N1 - N2| <= spread |D| for the D of
// either run. Every rule below only adds, multiplies by constants and takes extremes, so scaling the ratios
// that it starts from by more than one scales its result by at most as much.
struct Ratio {
  Real size = infinity;
  Real spread = infinity;
};

Ratio best(Ratio a, Ratio b) { return {std::min(a.size, b.size), std::min(a.spread, b.spread)}; }
Ratio worst(Ratio a, Ratio b) { return {std::max(a.size, b.size), std::max(a.spread, b.spread)}; }
Ratio over(Ratio a, Real least) {
  return least > 0 ? Ratio{up(a.size / least), up(a.spread / least)} : Ratio{};
}

// The gap, as a share of the magnitude in either run.
Real share_of_either(Real relative) { return relative < 1 ? up(relative / (1 - relative)) : infinity; }

bool adds_magnitudes(const Term& sum) {
  const Range a = sum.parts[0].known.range;
  const Range b = sum.parts[1].known.range;
  return (a.low >= 0 && b.low >= 0) || (a.high <= 0 && b.high <= 0);
}

class Ratios {
 public:
  Ratio of(const Use& above, const Use& below) {
    if (above.known.range == Range{}) return {0, 0};
    Ratio ratio = over({largest(above.known.range), above.known.gap}, smallest(below.known.range));
    ratio = best(ratio, by_terms(above, below));
    ratio.spread = std::min(ratio.spread, scaled(ratio.size, share_of_either(above.known.relative)));
    return ratio;
  }

  unsigned pairs = 0;

 private:
  using Pair = std::pair<const Term*, const Term*>;
  struct Found {
    Known above;
    Known below;
    Ratio ratio;
  };

  Ratio by_terms(const Use& above, const Use& below) {
    const Pair pair{above.term.get(), below.term.get()};
    if (above.term == below.term) return {1, infinity};
    if (pair == supposed_.first) return supposed_.second;
    // What the guards had shown of the two counts too.
    if (const auto found = known_.find(pair);
        found != known_.end() && found->second.above == above.known && found->second.below == below.known)
      return found->second.ratio;
    if (++pairs > max_pairs) return {};
    const Ratio ratio = by_kinds(above, below);
    known_[pair] = {above.known, below.known, ratio};
    return ratio;
  }

  Ratio by_kinds(const Use& above, const Use& below) {
    const Term& top = *above.term;
    const Term& bottom = *below.term;
    // The later of two terms cannot be a part of the other, so it is taken apart first.
    const bool is_top_later = top.serial > bottom.serial;
    if (top.kind == Kind::perturbed && top.error.share < 1 &&
        (is_top_later || bottom.kind != Kind::perturbed)) {
      const auto [size, spread] = of(top.parts[0], below);
      const Ratio ratio{up(size * (1 + top.error.share)),
                        up(spread + scaled(2 * size + spread, top.error.share))};
      return is_top_later ? ratio : best(ratio, by_denominator(above, bottom));
    }
    if (bottom.kind == Kind::perturbed)
      return bottom.error.share < 1 ? over(of(above, bottom.parts[0]), down(1 - bottom.error.share))
                                    : Ratio{};
    if (top.kind == bottom.kind && top.label != 0 && top.label == bottom.label)
      return top.kind == Kind::series ? of_series(top, bottom) : in_step(top, bottom);
    const Ratio ratio = by_denominator(above, bottom);
    return best(ratio, by_numerator(top, below));
  }

  Ratio in_step(const Term& top, const Term& bottom) {
    Ratio ratio{0, 0};
    for (std::size_t i = 0; i < top.parts.size(); ++i)
      ratio = worst(ratio, of(top.parts[i], bottom.parts.at(i)));
    return ratio;
  }

  Ratio by_denominator(const Use& above, const Term& bottom) {
    const Term& top = *above.term;
    Ratio ratio;
    if (bottom.kind == Kind::root)
      return over({1, infinity}, down(std::sqrt(squares_in(bottom.parts[0], above))));
    if (bottom.kind == Kind::sum && adds_magnitudes(bottom)) {
      // (a + b) / (c + d) lies between a / c and b / d.
      for (std::size_t i = 0; i < 2 && top.kind == Kind::sum; ++i)
        if (const Ratio first = of(top.parts[1], bottom.parts[1 - i]); first.size < infinity)
          ratio = best(ratio, worst(first, of(top.parts[0], bottom.parts[i])));
      for (const Use& part : bottom.parts)
        if (top.kind != Kind::sum || part.term->serial >= top.serial) ratio = best(ratio, of(above, part));
    }
    for (std::size_t i = 0; i < 2 && bottom.kind == Kind::product; ++i)
      if (const Real least = smallest(bottom.parts[i].known.range); least > 0)
        ratio = best(ratio, over(of(above, bottom.parts[1 - i]), least));
    return ratio;
  }

  // a1 b1 - a2 b2 = a1 (b1 - b2) + b2 (a1 - a2).
  Ratio by_numerator(const Term& top, const Use& below) {
    Ratio ratio;
    for (std::size_t i = 0; i < 2 && top.kind == Kind::product; ++i) {
      const auto [size, spread] = of(top.parts[i], below);
      const Known& factor = top.parts[1 - i].known;
      if (size < infinity)
        ratio = best(ratio, {scaled(size, largest(factor.range)),
                             up(scaled(size, factor.gap) + scaled(largest(factor.range), spread))});
    }
    if (top.kind == Kind::sum && below.term->kind != Kind::sum) {
      const Ratio a = of(top.parts[0], below);
      const Ratio b = of(top.parts[1], below);
      return {up(a.size + b.size), up(a.spread + b.spread)};
    }
    if (top.kind != Kind::either) return ratio;
    ratio = {0, 0};
    for (const Use& part : top.parts) ratio = worst(ratio, of(part, below));
    return ratio;
  }

  // A k with |sum| >= k * lane^2.
  Real squares_in(const Use& sum, const Use& lane) {
    const Term& term = *sum.term;
    if (++pairs > max_pairs) return 0;
    if (term.kind == Kind::perturbed && term.error.share < 1)
      return down(squares_in(term.parts[0], lane) * (1 - term.error.share));
    if (term.kind == Kind::sum && adds_magnitudes(term))
      return std::max(squares_in(term.parts[0], lane), squares_in(term.parts[1], lane));
    if (term.kind != Kind::product) return 0;
    if (term.parts[0].term == lane.term && term.parts[1].term == lane.term) return 1;
    Real most = 0;
    for (std::size_t i = 0; i < 2; ++i)
      if (const Real least = smallest(term.parts[i].known.range); least > 0)
        most = std::max(most, down(least * squares_in(term.parts[1 - i], lane)));
    return most;
  }

  // If one step takes a ratio to 1 + h times itself, it takes any larger one no further.
  Ratio of_series(const Term& top, const Term& bottom) {
    const auto after_step = [&](Ratio before) {
      Ratios inner;
      inner.pairs = pairs;
      inner.supposed_ = {{top.parts[Term::self].term.get(), bottom.parts[Term::self].term.get()}, before};
      const Ratio after = worst(before, inner.of(top.parts[Term::step], bottom.parts[Term::step]));
      pairs = inner.pairs;
      return after;
    };
    const auto after_all = [&](Real before, Real after) -> Real {
      if (after == before || std::isinf(after)) return after;
      return before > 0 ? before * std::exp(top.steps * up(up(after - before) / before)) * (1 + 0x1p-40L)
                        : infinity;
    };
    Ratio ratio = after_step(of(top.parts[Term::start], bottom.parts[Term::start]));
    if (std::isinf(ratio.size)) return {};
    ratio.size = after_all(ratio.size, after_step(ratio).size);
    if (std::isinf(ratio.size) || std::isinf(ratio.spread)) return {ratio.size, infinity};
    ratio.spread += scaled(top.steps, after_step(ratio).spread - ratio.spread);
    if (std::isinf(ratio.spread)) return ratio;
    return {ratio.size, after_all(ratio.spread, after_step(ratio).spread)};
  }

  std::map<Pair, Found> known_;
  std::pair<Pair, Ratio> supposed_;
};

// A rounding is a factor near 1.
Known factor_of(const Error& error) {
  return {outward({1 - error.share, 1 + error.share}), 2 * error.share, 2 * error.share};
}

void collect(const Use& use, std::vector<Use>& factors, Known& roundings) {
  const Term& term = *use.term;
  const bool rounds =
      term.kind == Kind::perturbed && term.error.share < 1 &&
      (term.parts[0].term->kind == Kind::product || term.parts[0].term->kind == Kind::reciprocal);
  if (rounds) {
    roundings = product_of(roundings, factor_of(term.error));
    collect(term.parts[0], factors, roundings);
  } else if (term.kind == Kind::product && factors.size() < max_factors) {
    for (const Use& part : term.parts) collect(part, factors, roundings);
  } else {
    factors.push_back(use);
  }
}

}  // namespace

// N1 / D1 - N2 / D2 = (N1 - N2) / D1 + (N2 / D2) (D2 - D1) / D1.
std::optional<Known> by_ratio(const Use& product, std::uint64_t& work) {
  std::optional<Known> found;
  Ratios ratios;
  const auto attempt = [&](std::span<const Use> factors, const Known& roundings) {
    for (const Use& inverted : factors) {
      if (inverted.term->kind != Kind::reciprocal) continue;
      const Use& below = inverted.term->parts[0];
      for (const Use& above : factors) {
        if (above.term->kind == Kind::reciprocal || above.known.is_constant()) continue;
        const auto [size, spread] = ratios.of(above, below);
        Known known = both_of(
            product_of(above.known, inverted.known),
            {{-size, size}, up(spread + scaled(size, share_of_either(below.known.relative))), infinity});
        known = product_of(known, roundings);
        for (const Use& other : factors)
          if (&other != &above && &other != &inverted) known = product_of(known, other.known);
        found = found ? both_of(*found, known) : known;
      }
    }
  };
  // The operands as they stand, and then taken apart.
  Known roundings{{1, 1}};
  const Use* inner = &product;
  for (; inner->term->kind == Kind::perturbed && inner->term->error.share < 1;
       inner = inner->term->parts.data())
    roundings = product_of(roundings, factor_of(inner->term->error));
  if (inner->term->kind != Kind::product) return found;
  attempt(inner->term->parts, roundings);
  std::vector<Use> factors;
  collect(*inner, factors, roundings);
  if (factors.size() > 2 || !found) attempt(factors, roundings);
  work += ratios.pairs / 4;
  return found;
}

}  // namespace cldrift::bounds
