// Moves values one at a time until they meet the relations between elements. It is a search: `holds` judges.
#include <algorithm>
#include <cmath>

#include "ir/element_system.h"

namespace cldrift::ir {
namespace {

constexpr unsigned max_passes = 6;
constexpr unsigned max_starts = 2000;
constexpr int all_digits = 64;

Real held_by(Scalar scalar, Range range, Real value) {
  return scalar.value(scalar.bits(std::clamp(value, range.low, range.high)));
}

// The next value of a type. It leaves out the subnormals, since the ground rules do.
Real next_after(Scalar scalar, Real value, int direction) {
  if (!is_float(scalar.type)) return value + direction;
  const Real next =
      float_value(scalar.type, from_rank(scalar.type, rank_of(scalar.type, scalar.bits(value)) + direction));
  const Real least = float_value(scalar.type, min_normal_bits(scalar.type));
  if (std::fabs(next) >= least) return next;
  return value * direction < 0 ? 0 : direction * least;
}

// As many values of the type lie on either side.
Real halfway(Scalar scalar, Real a, Real b) {
  if (!is_float(scalar.type)) return std::floor(a / 2 + b / 2);
  const auto rank = [&](Real value) { return static_cast<Real>(rank_of(scalar.type, scalar.bits(value))); };
  return float_value(scalar.type, from_rank(scalar.type, static_cast<std::int64_t>((rank(a) + rank(b)) / 2)));
}

Real shortened(Real value, int digits) {
  int exponent = 0;
  const Real fraction = std::frexp(value, &exponent);
  return std::ldexp(std::rint(std::ldexp(fraction, digits)), exponent - digits);
}

// Spread evenly over [0, 1), and the same on every machine.
Real share_of(std::uint64_t start, std::uint64_t salt) {
  std::uint64_t mixed = (start + 1) * 0x9e3779b97f4a7c15 + salt * 0xc2b2ae3d27d4eb4f;
  for (unsigned round = 0; round < 2; ++round) mixed = (mixed ^ mixed >> 31) * 0xbf58476d1ce4e5b9;
  return std::ldexp(static_cast<Real>(mixed), -64);
}

// Small whole numbers come first, and later starts are anywhere in the range, or of any magnitude.
Real start_in(Range range, unsigned start, Real share) {
  if (start == 0) return 1;
  if (start % 4 == 1) return std::floor(17 * share) - (start % 8 == 1 ? 0 : 8);
  if (start % 4 == 2) return std::copysign(std::exp2(std::fabs(share - 0.5L) * 160 - 40), share - 0.5L);
  const Real reach =
      start % 4 == 3 ? 4 * std::max(std::fabs(std::clamp(0.0L, range.low, range.high)), 1.0L) : infinity;
  return std::lerp(std::max(range.low, -reach), std::min(range.high, reach), share);
}

}  // namespace

class ElementSystem::Repair {
 public:
  Repair(const ElementSystem& system, const Draft& draft, Grip yielding)
      : system_(system), draft_(draft), yielding_(yielding) {}

  // Sums and products of numbers with few digits are often numbers of the type, which an equation needs.
  std::optional<Values> run(int digits) {
    values_ = draft_.values;
    for (std::size_t i = 0; i < values_.size(); ++i)
      if (yields(i)) values_[i] = held(i, std::isfinite(values_[i]) ? shortened(values_[i], digits) : 1);
    for (unsigned pass = 0; pass < max_passes; ++pass) {
      for (const Row& row : system_.rows_)
        if (!row.holds(values_)) meet(row, pass);
      if (system_.holds(values_)) return values_;
    }
    return std::nullopt;
  }

 private:
  bool yields(std::size_t unknown) const { return draft_.grips[unknown] <= yielding_; }
  Scalar scalar(std::size_t unknown) const { return system_.unknowns_[unknown].scalar; }
  Real held(std::size_t unknown, Real value) const {
    return held_by(scalar(unknown), draft_.ranges[unknown], value);
  }
  std::ptrdiff_t broken() const {
    return std::ranges::count_if(system_.rows_, [&](const Row& row) { return !row.holds(values_); });
  }

  // Of the unknowns that can meet the row alone, the one moves that leaves the fewest others broken.
  void meet(const Row& row, unsigned pass) {
    std::vector<std::size_t> order = row.unknowns;
    std::ranges::rotate(order, order.begin() + static_cast<long>((draft_.first + pass) % order.size()));
    std::erase_if(order, [&](std::size_t unknown) { return !yields(unknown); });
    std::optional<std::tuple<std::ptrdiff_t, std::size_t, Real>> best;
    for (const std::size_t unknown : order) {
      const Real before = values_[unknown];
      if (move(row, unknown)) {
        const std::ptrdiff_t left = broken();
        if (left == 0) return;
        if (!best || left < std::get<0>(*best)) best = {left, unknown, values_[unknown]};
      }
      values_[unknown] = before;
    }
    if (best)
      values_[std::get<1>(*best)] = std::get<2>(*best);
    else
      for (const std::size_t unknown : order) approach(row, unknown, pass < 2 ? 0.5L : 1);
  }

  // Where a polynomial of low degree is likely to have another sign.
  std::array<Real, 7> probes(std::size_t unknown) const {
    const Range range = draft_.ranges[unknown];
    const Real now = values_[unknown];
    std::array all{now / 2, 2 * now, 0.0L, 1.0L, -now, range.high, range.low};
    for (Real& probe : all) probe = held(unknown, probe);
    return all;
  }

  // It may leave any value behind if it fails.
  bool move(const Row& row, std::size_t unknown) {
    const Real now = values_[unknown];
    const Relation wrong = row.side(values_);
    for (const Real probe : probes(unknown)) {
      values_[unknown] = probe;
      if (row.side(values_) == wrong) continue;
      values_[unknown] = boundary(row, unknown, {now, probe}, wrong);
      const int direction = probe > now ? 1 : -1;
      if (!row.holds(values_) || (is_float(scalar(unknown).type) &&
                                  is_subnormal(scalar(unknown).type, scalar(unknown).bits(values_[unknown]))))
        values_[unknown] = held(unknown, next_after(scalar(unknown), values_[unknown], direction));
      if (!row.holds(values_)) continue;
      go_deeper(unknown, direction);
      return true;
    }
    return false;
  }

  // The first value on the way between the two that is not on the wrong side. The secant finds that of a
  // linear row at once, and halving that of any other.
  Real boundary(const Row& row, std::size_t unknown, std::pair<Real, Real> way, Relation wrong) {
    auto& [near, far] = way;
    const int direction = far > near ? 1 : -1;
    const auto sum_at = [&](Real value) {
      values_[unknown] = value;
      return row.sum(values_);
    };
    const Real near_sum = sum_at(near);
    const Real root = near + (far - near) * (near_sum / (near_sum - sum_at(far)));
    const Real guess = std::isfinite(root) ? held(unknown, root) : near;
    const std::array guesses{guess, next_after(scalar(unknown), guess, direction),
                             next_after(scalar(unknown), guess, -direction)};
    for (std::size_t i = 0;; ++i) {
      const Real middle = i < guesses.size() ? guesses.at(i) : halfway(scalar(unknown), near, far);
      if ((middle - near) * direction <= 0 || (far - middle) * direction <= 0) {
        if (i < guesses.size()) continue;
        return far;
      }
      values_[unknown] = middle;
      (row.side(values_) == wrong ? near : far) = middle;
    }
  }

  // Otherwise every value that has moved would lie on a boundary.
  void go_deeper(std::size_t unknown, int direction) {
    const Real edge = values_[unknown];
    const Real end = held(unknown, edge + direction * (edge != 0 ? 2 * std::fabs(edge) : 1));
    const std::ptrdiff_t before = broken();
    for (const Real share : {draft_.depth, draft_.depth / 16}) {
      values_[unknown] = held(unknown, edge + share * (end - edge));
      if (broken() <= before) return;
    }
    values_[unknown] = edge;
  }

  // Goes this share of the way to the probe that misses the row by the least.
  void approach(const Row& row, std::size_t unknown, Real share) {
    const Real now = values_[unknown];
    if (row.holds(values_) || move(row, unknown)) return;
    values_[unknown] = now;
    std::pair best{std::fabs(row.sum(values_)), now};
    for (const Real probe : probes(unknown)) {
      values_[unknown] = probe;
      if (const Real miss = std::fabs(row.sum(values_)); miss < best.first) best = {miss, probe};
    }
    values_[unknown] = held(unknown, std::lerp(now, best.second, share));
  }

  const ElementSystem& system_;
  const Draft& draft_;
  Grip yielding_;
  Values values_;
};

std::optional<ElementSystem::Values> ElementSystem::repaired(const Draft& draft) const {
  if (holds(draft.values)) return draft.values;
  const bool has_equation = std::ranges::count(rows_, equal, &Row::relations) != 0;
  for (const Grip yielding : {Grip::loose, Grip::firm}) {
    if (std::ranges::count(draft.grips, yielding) == 0) continue;
    for (const int digits : {all_digits, 10, 6, 4, 2}) {
      if (std::optional<Values> found = Repair(*this, draft, yielding).run(digits)) return found;
      if (!has_equation) break;
    }
  }
  return std::nullopt;
}

std::optional<ElementSystem::Values> ElementSystem::solved(const std::vector<Range>& ranges) const {
  Draft draft{Values(ranges.size()), ranges, std::vector(ranges.size(), Grip::loose)};
  for (unsigned start = 0; start < max_starts; ++start) {
    for (std::size_t i = 0; i < ranges.size(); ++i)
      draft.values[i] =
          held_by(unknowns_[i].scalar, ranges[i], start_in(ranges[i], start, share_of(start, i)));
    draft.first = start / 8;
    draft.depth = start % 3 == 2 ? 0 : 0.25L;
    if (std::optional<Values> found = repaired(draft)) return found;
  }
  return std::nullopt;
}

}  // namespace cldrift::ir
