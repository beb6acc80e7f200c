#include "bounds/expansion.h"

#include <deque>
#include <set>

namespace cldrift::bounds {
namespace {

using Kind = Term::Kind;

constexpr std::size_t surveyed_for_gaps = 64;
constexpr std::size_t surveyed_for_jumps = 600;
constexpr std::size_t max_compared = 20;
constexpr std::size_t max_monomials = 256;
constexpr std::size_t max_degree = 12;
constexpr std::size_t max_corner_variables = 4;
constexpr unsigned max_alternatives = 32;

std::span<const Use> operands_of(const Term& term) {
  switch (term.kind) {
    case Kind::sum:
    case Kind::product:
    case Kind::perturbed: return term.parts;
    case Kind::series: return std::span(term.parts).first(1);
    default: return {};
  }
}

// Coefficients that are single numbers stay so where that is exact, so that 1 - 1 leaves nothing.
Range added(Range a, Range b) {
  const Real sum = a.low + b.low;
  return is_point(a) && is_point(b) && sum - a.low == b.low && sum - b.low == a.low ? Range{sum, sum}
                                                                                    : plus(a, b);
}

Range multiplied(Range a, Range b) {
  const auto is_unit = [](Range r) { return is_point(r) && std::fabs(r.low) == 1; };
  return is_unit(a) || is_unit(b) ? corners(a, b, std::multiplies()) : times(a, b);
}

std::size_t degree_of(const Multinomial& sum) {
  std::size_t degree = 0;
  for (const auto& [monomial, coefficient] : sum) degree = std::max(degree, monomial.size());
  return degree;
}

bool can_multiply(const Multinomial& a, const Multinomial& b) {
  return a.size() * b.size() <= max_monomials && degree_of(a) + degree_of(b) <= max_degree;
}

void add(Multinomial& sum, const Monomial& monomial, Range coefficient) {
  const auto [entry, fresh] = sum.try_emplace(monomial, coefficient);
  if (!fresh) entry->second = added(entry->second, coefficient);
  if (entry->second == Range{}) sum.erase(entry);
}

Range range_at(const Monomial& monomial, Range coefficient, std::span<const Range> box,
               std::size_t left_out = SIZE_MAX) {
  for (std::size_t i = 0; i < monomial.size(); ++i) {
    if (i == left_out) continue;
    const Range factor = box[monomial[i]];
    const bool is_square = i + 1 < monomial.size() && i + 1 != left_out && monomial[i + 1] == monomial[i];
    coefficient = multiplied(coefficient, is_square ? times(magnitudes(factor), magnitudes(factor)) : factor);
    i += is_square ? 1 : 0;
  }
  return coefficient;
}

// The ranges of these variables go into the coefficients.
template <class Test>
Multinomial without(const Multinomial& sum, std::span<const Range> box, Test goes) {
  Multinomial fewer;
  for (auto [monomial, coefficient] : sum) {
    Monomial rest;
    for (const std::uint16_t at : monomial) {
      if (goes(at))
        coefficient = multiplied(coefficient, box[at]);
      else
        rest.push_back(at);
    }
    add(fewer, rest, coefficient);
  }
  return fewer;
}

// With the variables that are single numbers there in its coefficients, so that e - e t cancels where t is 1.
Multinomial collected_at(const Multinomial& sum, std::span<const Range> box) {
  return without(sum, box, [&](std::uint16_t at) { return is_point(box[at]); });
}

std::vector<const Term*> nearest_terms(const Use& use) {
  std::vector<const Term*> found;
  if (!use.known.is_constant()) found.push_back(use.term.get());
  for (std::size_t i = 0; i < found.size() && found.size() < max_compared; ++i)
    for (const Use& part : operands_of(*found[i]))
      if (!part.known.is_constant() && std::ranges::count(found, part.term.get()) == 0)
        found.push_back(part.term.get());
  return found;
}

Range difference_between(const Use& a, const Use& b, std::uint64_t first_serial, std::uint64_t& work,
                         unsigned& alternatives_left) {
  Range difference = plus(a.known.range, negated(b.known.range));
  if (a.term == b.term) return {};
  const auto by_parts = [&](bool splits_first) {
    const Term& split = *(splits_first ? a : b).term;
    if (split.kind != Kind::either || split.parts.size() > alternatives_left) return false;
    alternatives_left -= split.parts.size();
    Range all = nothing;
    for (const Use& part : split.parts)
      all = hull(all, difference_between(splits_first ? part : a, splits_first ? b : part, first_serial, work,
                                         alternatives_left));
    difference = both_of({difference}, {all}).range;
    return true;
  };
  // The later one cannot be a part of the other. The earlier one may, so it is also tried whole.
  const bool is_first_later = a.term->serial > b.term->serial;
  if (by_parts(is_first_later)) return difference;
  if (first_serial > 0 && std::min(a.term->serial, b.term->serial) >= first_serial) by_parts(!is_first_later);
  const Expansion expansion(
      std::array{a, b},
      [&](const Term& term) {
        return term.serial < first_serial ? Expansion::Opening::never : Expansion::Opening::if_shared;
      },
      Expansion::Runs::one);
  difference =
      both_of({difference}, {expansion.range_of(expansion.sums[0] + multinomial(-1) * expansion.sums[1])})
          .range;
  work += expansion.work;
  return difference;
}

}  // namespace

Multinomial operator+(Multinomial a, const Multinomial& b) {
  for (const auto& [monomial, coefficient] : b) add(a, monomial, coefficient);
  return a;
}

Multinomial operator*(const Multinomial& a, const Multinomial& b) {
  Multinomial product;
  for (const auto& [left, left_coefficient] : a) {
    for (const auto& [right, right_coefficient] : b) {
      Monomial both;
      std::ranges::merge(left, right, std::back_inserter(both));
      add(product, both, multiplied(left_coefficient, right_coefficient));
    }
  }
  return product;
}

Range range_at(const Multinomial& sum, std::span<const Range> box) {
  Range range;
  for (const auto& [monomial, coefficient] : sum) range = added(range, range_at(monomial, coefficient, box));
  return range;
}

Expansion::Expansion(std::span<const Use> roots, const std::function<Opening(const Term&)>& opening,
                     Runs runs)
    : opening_(opening), runs_(runs) {
  survey(roots, runs == Runs::one ? surveyed_for_jumps : surveyed_for_gaps);
  for (const Use& root : roots) sums.push_back(expand(*root.term));
}

bool Expansion::has_common_term(const Use& a, const Use& b) {
  const std::vector<const Term*> first = nearest_terms(a);
  return std::ranges::find_first_of(first, nearest_terms(b)) != first.end();
}

// Every use was on the way to the roots, so all that they knew holds at once.
void Expansion::survey(std::span<const Use> roots, std::size_t most) {
  std::deque<const Use*> uses;
  for (const Use& root : roots) uses.push_back(&root);
  for (std::size_t optional = 0; !uses.empty(); uses.pop_front()) {
    const Use& use = *uses.front();
    Node& node = nodes_[use.term.get()];
    node.known = node.uses++ == 0 ? use.known : both_of(node.known, use.known);
    const Opening opening = opening_(*use.term);
    if (node.uses > 1 || opening == Opening::never || operands_of(*use.term).empty() ||
        (opening == Opening::if_shared && (use.known.is_constant() || ++optional > most)))
      continue;
    node.is_entered = true;
    for (const Use& part : operands_of(*use.term)) uses.push_back(&part);
  }
  work += nodes_.size() / 4;
}

bool Expansion::is_open(const Term& term) {
  Node& node = nodes_.at(&term);
  const auto leads_to_shared = [&](const Use& part) {
    const Node& inner = nodes_.at(part.term.get());
    return (inner.uses > 1 && !inner.known.is_constant()) || is_open(*part.term);
  };
  if (!node.is_open)
    node.is_open = node.is_entered && (opening_(term) == Opening::always ||
                                       std::ranges::any_of(operands_of(term), leads_to_shared));
  return *node.is_open;
}

Multinomial Expansion::variable(const Variable& added) {
  variables.push_back(added);
  return {{{static_cast<std::uint16_t>(variables.size() - 1)}, {1, 1}}};
}

// An error that is a part of a coefficient no longer cancels, so the small ones go there first.
std::optional<Multinomial> Expansion::product_of(const Multinomial& a, const Multinomial& b) const {
  if (can_multiply(a, b)) return a * b;
  if (runs_ == Runs::two) return std::nullopt;
  std::vector<Range> box;
  Real most = 0;
  for (const Variable& each : variables) {
    box.push_back(each.known.range);
    if (each.is_error) most = std::max(most, largest(each.known.range));
  }
  for (const Real below : {most / 4, infinity}) {
    const auto goes = [&](std::uint16_t at) { return variables[at].is_error && largest(box[at]) < below; };
    if (const std::array plain{without(a, box, goes), without(b, box, goes)};
        can_multiply(plain[0], plain[1]))
      return plain[0] * plain[1];
  }
  return std::nullopt;
}

const Multinomial& Expansion::expand(const Term& term) {
  Node& node = nodes_.at(&term);
  if (node.sum) return *node.sum;
  if (node.known.is_constant() && opening_(term) != Opening::always)
    return node.sum.emplace(Multinomial() + multinomial(node.known.range.low));
  if (!is_open(term)) return node.sum.emplace(variable({&term, node.known}));
  const Multinomial& first = expand(*term.parts[0].term);
  if (term.kind == Kind::series) return node.sum.emplace(first);
  if (term.kind == Kind::perturbed)
    return node.sum.emplace(first + variable({&term, {term.error.range, term.error.gap, infinity}, true}));
  const Multinomial& second = expand(*term.parts[1].term);
  work += (first.size() + second.size()) / 4;
  if (term.kind == Kind::sum) return node.sum.emplace(first + second);
  std::optional<Multinomial> product = product_of(first, second);
  return node.sum.emplace(product ? std::move(*product) : variable({&term, node.known}));
}

void Expansion::for_each_corner(std::span<const Multinomial> all,
                                const std::function<void(std::span<const Range>)>& visit) const {
  std::vector<std::size_t> counts(variables.size());
  std::set<std::uint16_t> nonlinear;
  std::size_t size = 0;
  for (const Multinomial& sum : all) {
    size += sum.size();
    for (const auto& [monomial, coefficient] : sum) {
      for (std::size_t i = 0; i < monomial.size(); ++i) {
        ++counts[monomial[i]];
        if (i > 0 && monomial[i - 1] == monomial[i]) nonlinear.insert(monomial[i]);
      }
    }
  }
  std::vector<Range> box;
  std::vector<std::uint16_t> split;
  for (const Variable& each : variables) {
    const auto at = static_cast<std::uint16_t>(box.size());
    box.push_back(each.known.range);
    if (counts[at] > 1 && !each.is_error && !nonlinear.contains(at) && !is_point(box[at]))
      split.push_back(at);
  }
  std::ranges::stable_sort(split, std::greater(), [&](std::uint16_t at) { return counts[at]; });
  split.resize(std::min(split.size(), max_corner_variables));
  for (unsigned corner = 0; corner < 1U << split.size(); ++corner) {
    for (std::size_t i = 0; i < split.size(); ++i) {
      const Range whole = variables[split[i]].known.range;
      const Real end = (corner >> i & 1) != 0 ? whole.high : whole.low;
      box[split[i]] = {end, end};
    }
    visit(box);
    work += 1 + size / 16;
  }
}

Range Expansion::range_of(const Multinomial& sum) const {
  Range range = nothing;
  for_each_corner({&sum, 1}, [&](std::span<const Range> box) {
    range = hull(range, runs_ == Runs::one ? range_at(collected_at(sum, box), box) : range_at(sum, box));
  });
  return range;
}

// The line between the two runs' values lies within the ranges, so the slopes there bound the move.
Real Expansion::gap_of(const Multinomial& sum) const {
  Real gap = 0;
  for_each_corner({&sum, 1}, [&](std::span<const Range> box) {
    std::vector<Range> slopes(variables.size());
    for (const auto& [monomial, coefficient] : sum)
      for (std::size_t i = 0; i < monomial.size(); ++i)
        if (variables[monomial[i]].known.gap > 0)
          slopes[monomial[i]] = added(slopes[monomial[i]], range_at(monomial, coefficient, box, i));
    Real move = 0;
    for (std::size_t i = 0; i < slopes.size(); ++i)
      move = up(move + scaled(largest(slopes[i]), variables[i].known.gap));
    gap = std::max(gap, move);
  });
  return gap;
}

Range difference_between(const Use& a, const Use& b, std::uint64_t first_serial, std::uint64_t& work) {
  unsigned alternatives_left = max_alternatives;
  return difference_between(a, b, first_serial, work, alternatives_left);
}

}  // namespace cldrift::bounds
