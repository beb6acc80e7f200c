#include "ir/element_system.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "ir/rational.h"

namespace cldrift::ir {

ElementSystem::ElementSystem(const Kernel& kernel, const Question& question,
                             std::span<const ElementRelation> relations) {
  const auto unknown_at = [&](Place place) {
    if (const std::optional<std::size_t> known = index_of(place)) return *known;
    const Object& object = kernel.objects[place.object];
    const Field& field = *object.layout.field_at(place.offset);
    const Range whole{field.scalar.lowest(), field.scalar.highest()};
    unknowns_.push_back({place, field.scalar, question.range(place.object, field).value_or(whole),
                         object.role == Role::value});
    return unknowns_.size() - 1;
  };
  for (const ElementRelation& relation : relations) {
    Row& row = rows_.emplace_back(Row{.relations = relation.relations});
    for (const auto& [factor, places] : relation.terms) {
      Term& term = row.terms.emplace_back(Term{factor});
      for (const Place place : places) {
        const std::size_t unknown = term.unknowns.emplace_back(unknown_at(place));
        if (std::ranges::count(row.unknowns, unknown) == 0) row.unknowns.push_back(unknown);
      }
    }
  }
}

std::optional<std::size_t> ElementSystem::index_of(Place within_element) const {
  const auto found = std::ranges::find(unknowns_, within_element, &Unknown::place);
  if (found == unknowns_.end()) return std::nullopt;
  return found - unknowns_.begin();
}

bool ElementSystem::holds(const Values& values) const {
  return std::ranges::all_of(rows_, [&](const Row& row) { return row.holds(values); });
}

Real ElementSystem::Row::sum(const Values& values) const {
  Real total = 0;
  for (const Term& term : terms) {
    Real product = term.factor;
    for (const std::size_t unknown : term.unknowns) product *= values[unknown];
    total += product;
  }
  return total;
}

// The rounded sum has the right sign if it is larger than all that its roundings can add up to. The parser's
// limits rule out overflow and underflow.
Relation ElementSystem::Row::side(const Values& values) const {
  Real total = 0;
  Real size = 0;
  std::size_t roundings = 0;
  for (const Term& term : terms) {
    Real product = term.factor;
    for (const std::size_t unknown : term.unknowns) product *= values[unknown];
    total += product;
    size += std::fabs(product);
    roundings += term.unknowns.size() + 1;
  }
  if (!std::isfinite(size)) return unordered;
  if (size == 0 || std::fabs(total) > static_cast<Real>(roundings) * LDBL_EPSILON * size)
    return relation_of(total, 0.0L);
  Rational exact;
  for (const Term& term : terms) {
    Rational product = exactly(term.factor);
    for (const std::size_t unknown : term.unknowns) product *= exactly(values[unknown]);
    exact += product;
  }
  return relation_of(sgn(exact), 0);
}

}  // namespace cldrift::ir
