// Variables that feed each other form a group. One trip is linear in the group, with all else taken at its
// bounds, so it stretches the largest distance by some L and adds some e. Sums have L = 1, and contractions
// less.
#include "bounds/recurrence.h"

#include <set>

#include "bounds/expansion.h"
#include "bounds/oscillator.h"

namespace cldrift::bounds {
namespace {

using Kind = Term::Kind;
using Group = std::set<const Term*>;

constexpr std::size_t max_ways = 32;

// One way for a trip to go: a sum of values of the group, each times a weight, and something more.
struct Way {
  Real stretch = 0;  // the sum of the weights' magnitudes
  Range weight{};    // and of the weights
  Range added{};
  Real gap = 0;  // of all but the values of the group
};
using Ways = std::vector<Way>;
const Ways itself{{1, {1, 1}}};

Way either_of(const Way& a, const Way& b) {
  return {std::max(a.stretch, b.stretch), hull(a.weight, b.weight), hull(a.added, b.added),
          std::max(a.gap, b.gap)};
}

// Those that forget the group stay apart from those that do not.
Ways merged(const Ways& ways) {
  Ways few;
  for (const Way& way : ways) {
    const auto alike = std::ranges::find_if(
        few, [&](const Way& other) { return (other.stretch == 0) == (way.stretch == 0); });
    if (alike == few.end())
      few.push_back(way);
    else
      *alike = either_of(*alike, way);
  }
  return few;
}

Real most_stretch(const Ways& ways) {
  return ways.empty() ? 0 : std::ranges::max(ways, {}, &Way::stretch).stretch;
}

// Its operands cancel but for their rounding errors, as in the correction of a compensated sum.
bool is_residue(const Term& term) {
  if (term.kind != Kind::perturbed || term.parts[0].term->kind != Kind::sum) return false;
  const Use& sum = term.parts[0];
  return largest(sum.known.range) < 0x1p-8L * largest(sum.term->parts[0].known.range);
}

std::span<const Use> linear_parts(const Term& term) {
  if (term.kind == Kind::reciprocal || term.kind == Kind::root || is_residue(term)) return {};
  return term.kind == Kind::series ? std::span(term.parts).first(1) : term.parts;
}

// rel' <= max(rel + added, least).
struct Relative {
  Real added = -infinity;
  Real least = 0;
};

class Trip {
 public:
  Trip(const Group& group, std::uint64_t first_serial, std::uint64_t& work)
      : group_(group), first_serial_(first_serial), work_(work) {}

  // A product of two values of the group is not linear, and counts as one more thing within its bounds.
  bool is_linear(const Term& term) {
    if (term.serial < first_serial_) return false;
    if (const auto known = linear_.find(&term); known != linear_.end()) return known->second;
    const auto count =
        std::ranges::count_if(linear_parts(term), [&](const Use& part) { return is_linear(*part.term); });
    return linear_[&term] = group_.contains(&term) || (term.kind == Kind::product ? count == 1 : count > 0);
  }

  Ways ways_of(const Use& use) {
    const Term& term = *use.term;
    if (group_.contains(&term)) return itself;
    if (is_empty(use.known.range)) return {};
    if (!is_linear(term)) return {{.added = use.known.range, .gap = use.known.gap}};
    if (term.kind == Kind::either || term.kind == Kind::like) return ways_among(term);
    // The weights may be related to each other, as 1 - r is to r.
    Ways ways = expanded(use, Expansion::Opening::never);
    if (std::fabs(most_stretch(ways) - 1) <= 0x1p-50L) return ways;
    const Ways opened = expanded(use, Expansion::Opening::if_shared);
    return most_stretch(opened) <= most_stretch(ways) * (1 + 0x1p-50L) ? opened : ways;
  }

  // Values of one sign keep the largest of their relative gaps in a sum.
  Relative relative_of(const Use& use) {
    const Term& term = *use.term;
    if (group_.contains(&term)) return {0, 0};
    if (!is_linear(term)) return {.least = use.known.relative};
    if (const auto known = relatives_.find(&term); known != relatives_.end()) return known->second;
    Relative all;
    Real more = term.kind == Kind::perturbed ? term.error.relative : 0;
    Range signs{};
    for (const Use& part : linear_parts(term)) {
      signs = hull(signs, part.known.range);
      if (term.kind == Kind::product && !is_linear(*part.term)) {
        more = part.known.relative;
        continue;
      }
      const Relative own = relative_of(part);
      all = {std::max(all.added, own.added), std::max(all.least, own.least)};
    }
    if (term.kind == Kind::sum && signs.low < 0 && signs.high > 0) more = infinity;
    return relatives_[&term] = std::isinf(more) ? Relative{infinity, infinity}
                                                : Relative{up(all.added + more), up(all.least + more)};
  }

  Ways other_starts;

 private:
  const Ways& ways_among(const Term& term) {
    if (const auto known = ways_.find(&term); known != ways_.end()) return known->second;
    Ways ways;
    for (const Use& part : term.parts) std::ranges::copy(ways_of(part), std::back_inserter(ways));
    // What memory held before the loop is one more start, and so counts as a value of the group.
    for (Way& way : ways) {
      if (term.kind != Kind::like || way.stretch > 0) continue;
      other_starts.push_back(way);
      way = itself[0];
    }
    return ways_[&term] = ways.size() > max_ways ? merged(ways) : ways;
  }

  Ways expanded(const Use& use, Expansion::Opening others) {
    const Expansion expansion(
        {&use, 1}, [&](const Term& term) { return is_linear(term) ? Expansion::Opening::always : others; });
    const auto is_member = [&](std::uint16_t at) {
      const Expansion::Variable& variable = expansion.variables[at];
      const Kind kind = variable.term->kind;
      return !variable.is_error && is_linear(*variable.term) &&
             (kind == Kind::leaf || kind == Kind::either || kind == Kind::like);
    };
    // The first is what is added, and each other one the weight of a member.
    std::vector<Multinomial> sums(1);
    std::vector<std::uint16_t> members;
    for (const auto& [monomial, coefficient] : expansion.sums[0]) {
      Monomial rest = monomial;
      std::size_t position = 0;
      if (std::ranges::count_if(rest, is_member) == 1) {
        const auto member = std::ranges::find_if(rest, is_member);
        position = std::ranges::find(members, *member) - members.begin() + 1;
        if (position > members.size()) members.push_back(*member);
        rest.erase(member);
      }
      sums.resize(members.size() + 1);
      sums[position][rest] = coefficient;
    }
    // a1 x1 - a2 x2 = a1 (x1 - x2) + x2 (a1 - a2).
    Real gap = expansion.gap_of(sums[0]);
    std::vector<Ways> inner;
    for (std::size_t i = 0; i < members.size(); ++i) {
      const Expansion::Variable& member = expansion.variables[members[i]];
      gap = up(gap + scaled(largest(member.known.range), expansion.gap_of(sums[i + 1])));
      inner.push_back(member.term->kind == Kind::leaf ? itself : merged(ways_among(*member.term)));
    }
    Ways ways;
    expansion.for_each_corner(sums, [&](std::span<const Range> box) {
      Ways here{{.added = range_at(sums[0], box), .gap = gap}};
      for (std::size_t i = 0; i < members.size(); ++i)
        here = plus(here, range_at(sums[i + 1], box), inner[i]);
      std::ranges::copy(here, std::back_inserter(ways));
    });
    work_ += expansion.work;
    return ways;
  }

  static Ways plus(const Ways& ways, Range weight, const Ways& others) {
    Ways sums;
    for (const Way& way : ways)
      for (const Way& other : others)
        sums.push_back({up(way.stretch + scaled(largest(weight), other.stretch)),
                        bounds::plus(way.weight, times(weight, other.weight)),
                        bounds::plus(way.added, times(weight, other.added)),
                        up(way.gap + scaled(largest(weight), other.gap))});
    return merged(sums);
  }

  const Group& group_;
  std::uint64_t first_serial_;
  std::uint64_t& work_;
  std::map<const Term*, bool> linear_;
  std::map<const Term*, Ways> ways_;
  std::map<const Term*, Relative> relatives_;
};

// The most that a distance reaches, if each way stretches it and adds `added(way)`.
template <class Added>
Real farthest(Real start, const Ways& ways, Real trips, Added added) {
  Real most_added = 0;
  Real fixed_point = start;
  for (const Way& way : ways) {
    most_added = std::max(most_added, added(way));
    fixed_point = way.stretch < 1 ? std::max(fixed_point, up(added(way) / down(1 - way.stretch))) : infinity;
  }
  return std::min(fixed_point, after_trips(start, most_stretch(ways), most_added, trips));
}

// x' - c = weights * (x - c) + added + (weight - 1) c, about any centre c. A good one lies amid the values at
// which the ways would come to rest.
Range range_about_a_centre(Range start, const Ways& ways, Real trips) {
  Range rests = start;
  for (const Way& way : ways)
    if (way.stretch < 1) rests = hull(rests, times(way.added, inverse(plus({1, 1}, negated(way.weight)))));
  const Real centre = is_finite(rests) ? rests.low / 2 + rests.high / 2 : 0;
  const Real radius = farthest(largest(plus(start, {-centre, -centre})), ways, trips, [&](const Way& way) {
    return largest(plus(way.added, times(plus(way.weight, {-1, -1}), {centre, centre})));
  });
  return widened({centre, centre}, radius);
}

// How far a trip can leave the range of the group. It gives the mean by its positive weights, which lies in
// that range; what the weights' sum has beyond 1; and what the negative weights take, which is
// (stretch - weight) / 2 of the width.
Range drift_of(const Ways& ways, Range within) {
  Range drift{};
  for (const Way& way : ways) {
    const Range excess = times(plus(way.weight, {-1, -1}), within);
    const Real negative = std::max(up(way.stretch - way.weight.low), 0.0L) / 2;
    drift = hull(drift, widened(plus(way.added, excess), scaled(negative, width(within))));
  }
  return drift;
}

ClosedForm closed_form(std::span<const Carried* const> members, Real trips, Trip& trip, Terms& terms) {
  std::vector<Use> starts;
  Ways ways;
  Relative relative;
  Range within = nothing;
  for (const Carried* member : members) {
    if (!is_empty(member->start.known.range)) starts.push_back(member->start);
    within = hull(within, member->within.range);
    std::ranges::copy(trip.ways_of(member->next), std::back_inserter(ways));
    const Relative own = trip.relative_of(member->next);
    relative = {std::max(relative.added, own.added), std::max(relative.least, own.least)};
  }
  // A way that forgets the group is one more start.
  std::ranges::copy(trip.other_starts, std::back_inserter(ways));
  for (const Way& way : ways)
    if (way.stretch == 0) starts.push_back(terms.leaf({way.added, way.gap, relative.least}));
  std::erase_if(ways, [](const Way& way) { return way.stretch == 0; });
  starts.push_back(terms.leaf({nothing, 0, relative.least}));
  const Use start = terms.like(std::move(starts));
  within = hull(within, start.known.range);

  const Real gap = farthest(start.known.gap, ways, trips, [](const Way& way) { return way.gap; });
  // What a smaller gap at the start would gain is no more than what this one does.
  const Real gained = after_trips(start.known.gap, most_stretch(ways),
                                  ways.empty() ? 0 : std::ranges::max(ways, {}, &Way::gap).gap, trips);
  const Error error{times(drift_of(ways, within), {0, trips}),
                    std::isinf(gained) ? infinity : up(gained - start.known.gap), infinity,
                    scaled(trips, std::max(relative.added, 0.0L))};
  const Known plain{range_about_a_centre(start.known.range, ways, trips), gap, infinity};
  const Use drifted = terms.perturbed(start, error);
  const Known known = both_of(drifted.known, plain);
  // A contraction forgets its start.
  return {known, most_stretch(ways) < 1 - 0x1p-50L ? terms.leaf(known) : Use{drifted.term, known}};
}

void find_leaves(const Term& term, std::uint64_t first_serial, Group& seen) {
  if (term.serial < first_serial || !seen.insert(&term).second) return;
  for (const Use& part : linear_parts(term)) find_leaves(*part.term, first_serial, seen);
}

// For each variable, whether each other one feeds it, directly or not.
std::vector<std::vector<bool>> feeders_of(std::span<const Carried> variables, std::uint64_t first_serial) {
  std::vector<std::vector<bool>> feeds;
  for (const Carried& variable : variables) {
    Group seen;
    find_leaves(*variable.next.term, first_serial, seen);
    std::vector<bool>& row = feeds.emplace_back();
    for (const Carried& other : variables) row.push_back(seen.contains(other.self.get()));
  }
  for (std::size_t via = 0; via < feeds.size(); ++via)
    for (std::vector<bool>& row : feeds)
      for (std::size_t i = 0; i < feeds.size() && row[via]; ++i) row[i] = row[i] || feeds[via][i];
  return feeds;
}

}  // namespace

// factor^n <= exp(n (factor - 1)), and the sum of the first n powers is at most n times the last.
Real after_trips(Real start, Real factor, Real added, Real trips) {
  const Real linear = up(start + scaled(trips, added));
  if (factor <= 1 || linear == 0) return linear;
  const Real exponent = up(trips * up(factor - 1));
  return exponent < 1e4L ? up(linear * (1 + std::expm1(exponent) * (1 + 0x1p-40L))) : infinity;
}

std::vector<std::optional<ClosedForm>> closed_forms(std::span<const Carried> variables, Real trips,
                                                    std::uint64_t first_serial, Terms& terms,
                                                    std::uint64_t& work) {
  const std::vector<std::vector<bool>> feeds = feeders_of(variables, first_serial);
  std::vector<std::optional<ClosedForm>> forms(variables.size());
  for (std::size_t first = 0; first < variables.size(); ++first) {
    if (forms[first] || !feeds[first][first]) continue;
    std::vector<const Carried*> members;
    Group group;
    for (std::size_t i = first; i < variables.size(); ++i) {
      if (!feeds[first][i] || !feeds[i][first]) continue;
      members.push_back(&variables[i]);
      group.insert(variables[i].self.get());
    }
    Trip trip(group, first_serial, work);
    const ClosedForm form = closed_form(members, trips, trip, terms);
    // Each is another number.
    for (const Carried* member : members)
      forms[member - variables.data()] = {form.known, terms.like({form.value})};
    if (members.size() != 2) continue;
    const std::optional<std::array<Known, 2>> swing =
        oscillation({members[0], members[1]}, trips, first_serial, work);
    for (std::size_t i = 0; i < 2 && swing; ++i)
      if (const Known known = both_of(form.known, swing->at(i)); known.gap < form.known.gap / 2)
        forms[members[i] - variables.data()] = {known, terms.leaf(known)};
  }
  return forms;
}

}  // namespace cldrift::bounds
