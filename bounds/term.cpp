#include "bounds/term.h"

namespace cldrift::bounds {
namespace {

using Kind = Term::Kind;

constexpr unsigned max_depth = 240;

Real below_one(Real relative) { return relative < 1 ? relative : infinity; }

Known tightened(Known known) {
  known.gap = std::min({known.gap, width(known.range), scaled(largest(known.range), known.relative)});
  if (smallest(known.range) > 0)
    known.relative = std::min(known.relative, up(known.gap / smallest(known.range)));
  if (known.gap == 0) known.relative = 0;
  return known;
}

}  // namespace

Known sum_of(const Known& a, const Known& b) {
  const bool one_sign = (a.range.low >= 0 && b.range.low >= 0) || (a.range.high <= 0 && b.range.high <= 0);
  return tightened({plus(a.range, b.range), up(a.gap + b.gap),
                    one_sign ? below_one(std::max(a.relative, b.relative)) : infinity});
}

Known product_of(const Known& a, const Known& b) {
  return tightened({times(a.range, b.range),
                    up(scaled(largest(a.range), b.gap) + scaled(largest(b.range), a.gap)),
                    below_one(up(a.relative + b.relative))});
}

Known either_of(const Known& a, const Known& b) {
  return {hull(a.range, b.range), std::max(a.gap, b.gap), std::max(a.relative, b.relative)};
}

Known both_of(const Known& a, const Known& b) {
  const Range range = meet(a.range, b.range);
  return {is_empty(range) ? a.range : range, std::min(a.gap, b.gap), std::min(a.relative, b.relative)};
}

Error Error::rounding(Real size, Real share, bool alike) {
  return {{-size, size}, alike ? 0 : 2 * size, share, alike ? 0 : 2 * share};
}

TermPtr Terms::make(Term term) {
  for (const Use& part : term.parts) term.depth = std::max(term.depth, part.term->depth + 1);
  if (term.depth > max_depth) term = {};
  term.serial = next_serial();
  return std::make_shared<const Term>(std::move(term));
}

Use Terms::sum(const Use& a, const Use& b) { return {make({Kind::sum, {a, b}}), sum_of(a.known, b.known)}; }

Use Terms::product(const Use& a, const Use& b) {
  Known known = product_of(a.known, b.known);
  if (a.term == b.term) known.range = times(magnitudes(a.known.range), magnitudes(a.known.range));
  return {make({Kind::product, {a, b}}), known};
}

Use Terms::reciprocal(const Use& a) {
  const Range range = inverse(a.known.range);
  return {make({Kind::reciprocal, {a}}),
          tightened({range, scaled(up(largest(range) * largest(range)), a.known.gap),
                     below_one(a.known.relative)})};
}

Use Terms::root(const Use& a) {
  const Range range = outward({std::sqrt(std::max(a.known.range.low, 0.0L)), std::sqrt(a.known.range.high)});
  return {make({Kind::root, {a}}),
          tightened({range, up(std::sqrt(a.known.gap)), below_one(a.known.relative)})};
}

Use Terms::perturbed(const Use& a, const Error& error) {
  if (error.range == Range{} && error.gap == 0) return a;
  Range range = plus(a.known.range, error.range);
  if (error.share < 1) range = meet(range, times(a.known.range, outward({1 - error.share, 1 + error.share})));
  return {make({Kind::perturbed, {a}, error}),
          tightened({range, up(a.known.gap + error.gap), below_one(up(a.known.relative + error.relative))})};
}

Use Terms::among(Kind kind, std::vector<Use> parts, std::uint64_t label) {
  Known all;
  for (const Use& part : parts) all = either_of(all, part.known);
  if (kind == Kind::either && std::ranges::count(parts, parts.at(0).term, &Use::term) == std::ssize(parts))
    return {parts[0].term, all};
  return {make({.kind = kind, .parts = std::move(parts), .label = label}), all};
}

Use Terms::either(std::vector<Use> parts, std::uint64_t label) {
  return among(Kind::either, std::move(parts), label);
}

Use Terms::like(std::vector<Use> parts) { return among(Kind::like, std::move(parts), 0); }

}  // namespace cldrift::bounds
