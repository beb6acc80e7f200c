// What the tests on the way to a place say of two values at once. Ranges cannot hold that `i < n`, or that
// `n != 0`.
#include "bounds/analysis.h"

namespace cldrift::bounds {
namespace {

using ir::Opcode;

constexpr std::uint8_t ordered = ir::less | ir::equal | ir::greater;

// Then a comparison is one of the signed numbers.
bool is_read_as_signed(Type type, bool is_signed, const Value& value) {
  if (ir::is_float(type) || type == Type::i1 || type == Type::ptr || !value.index) return false;
  return is_signed || values_as({type, true}, value.fact.range).low >= 0;
}

Range difference_of(Type type, const Value& a, const Value& b) {
  return plus(values_as({type, true}, a.fact.range), negated(values_as({type, true}, b.fact.range)));
}

// The constant that an index has beyond a - b, if that is all.
std::optional<Real> offset_from(const Index& index, const Value& a, const Value& b) {
  try {
    return (index - *a.index + *b.index).constant();
  } catch (const ir::CoefficientOverflow&) {
    return std::nullopt;
  }
}

bool ignores_sign(std::uint8_t relations) {
  return ((relations & ir::less) != 0) == ((relations & ir::greater) != 0);
}

// The signs that a whole number with these can have once `more` is added.
std::uint8_t shifted(std::uint8_t signs, Real more) {
  return ((signs & ir::less) != 0 ? possible_relations({-infinity, more - 1}, {}) : 0) |
         ((signs & ir::equal) != 0 ? possible_relations({more, more}, {}) : 0) |
         ((signs & ir::greater) != 0 ? possible_relations({more + 1, infinity}, {}) : 0);
}

}  // namespace

// Only of a test that dominates the place is it sure that no trip of a loop has since renewed its operands.
std::vector<Analysis::Tested> Analysis::tests_before(LocationId at, Opcode code) const {
  std::vector<Tested> tests;
  for (const auto& [id, truth] : path_) {
    const ir::Op& test = kernel_[id];
    if (test.code != code || !is_point(truth.range)) continue;
    if (const LocationId home = flow_.home[id].value(); home != at && outline_.dominates(home, at))
      tests.push_back({id, static_cast<std::uint8_t>((truth.range.low != 0 ? test.mask : ~test.mask) & 15)});
  }
  return tests;
}

// Where an int has overflowed, its index is still true modulo 2^32. So two differences whose indices are a
// constant apart are just that far apart, if their ranges leave no room for a multiple of 2^32 more.
std::uint8_t Analysis::tested_signs(const Index& difference, Range range, ValueId place) {
  std::uint8_t signs = ordered;
  for (const auto& [id, relations] : tests_before(flow_.home[place].value(), Opcode::icmp)) {
    const ir::Op& test = kernel_[id];
    const Type type = kernel_[test.args[0]].type;
    const std::array sides{value_of(test.args[0], path_), value_of(test.args[1], path_)};
    const auto is_plain = [&](const Value& side) {
      return is_read_as_signed(type, test.is_signed || ignores_sign(relations), side);
    };
    if (!problem_.model.choices_at[id].empty() || !std::ranges::all_of(sides, is_plain)) continue;
    for (std::size_t first = 0; first < 2; ++first) {
      const std::uint8_t held = first == 0 ? relations : ir::mirrored(relations);
      const std::optional<Real> more = offset_from(difference, sides.at(first), sides.at(1 - first));
      if (!more) continue;
      const Range tested =
          meet(difference_of(type, sides.at(first), sides.at(1 - first)),
               {(held & ir::less) != 0 ? -infinity : 0, (held & ir::greater) != 0 ? infinity : 0});
      if (largest(plus(range, negated(plus(tested, {*more, *more})))) < 0x1p32L)
        signs &= shifted(held, *more);
    }
  }
  return signs;
}

std::uint8_t Analysis::tested_relations(ValueId comparison, std::span<const Value> args) {
  const ir::Op& op = kernel_[comparison];
  const Type type = kernel_[op.args[0]].type;
  const auto is_plain = [&](const Value& side) {
    return is_read_as_signed(type, op.is_signed || ignores_sign(op.mask), side);
  };
  if (!std::ranges::all_of(args, is_plain)) return 15;
  const std::uint8_t possible = possible_relations(values_as({type, true}, args[0].fact.range),
                                                   values_as({type, true}, args[1].fact.range));
  if ((possible & op.mask) == 0 || (possible & ~op.mask) == 0) return 15;
  try {
    const std::uint8_t left = possible & tested_signs(*args[0].index - *args[1].index,
                                                      difference_of(type, args[0], args[1]), comparison);
    if (left == 0) return 15;
    // Two numbers that are unequal may be in the other order if they are read as unsigned.
    return ignores_sign(op.mask) && left != ir::equal ? left | ir::less | ir::greater : left;
  } catch (const ir::CoefficientOverflow&) {
    return 15;
  }
}

bool Analysis::is_tested_nonzero(ValueId id, ValueId place) {
  if (kernel_[id].code == Opcode::int_to_float) {
    const ValueId whole = kernel_[id].args[0];
    const Value value = value_of(whole, path_);
    return is_read_as_signed(kernel_[whole].type, true, value) &&
           (tested_signs(*value.index, values_as({kernel_[whole].type, true}, value.fact.range), place) &
            ir::equal) == 0;
  }
  return std::ranges::any_of(
      tests_before(flow_.home[place].value(), Opcode::fcmp), [&](const Tested& tested) {
        const std::vector<ValueId>& sides = kernel_[tested.id].args;
        return (tested.relations & ir::equal) == 0 && outline_.numbers[sides[0]] == outline_.numbers[id] &&
               kernel_[sides[1]].code == Opcode::constant && values_[sides[1]].fact.range == Range{} &&
               compares_plainly(problem_.model, tested.id, false);
      });
}

// `while (a && b)` joins its two tests in a phi, and branches on that. Each edge is then taken only by the
// arrivals that can bring its truth value.
Analysis::Threads Analysis::threads_through(LocationId at) const {
  const ir::Location& location = kernel_.locations[at];
  if (!asks_for_gaps_ || location.phis.size() != 1 || !location.ops.empty() || location.edges.size() != 2 ||
      location.edges[0].guard != location.phis[0] || is_reordered(location.phis[0]) ||
      flow_.loop_headed_by(at) != nullptr)
    return {};
  Threads threads;
  for (const Arrival& arrival : arrivals_[at]) {
    if (arrival.from == at || outline_.loop_of[arrival.from] != outline_.loop_of[at]) return {};
    const std::vector<ir::Edge>& edges = kernel_.locations[arrival.from].edges;
    if (std::ranges::count(edges, at, &ir::Edge::target) != 1) return {};
    const ValueId source = std::ranges::find(edges, at, &ir::Edge::target)->values[0];
    for (const bool holds : {true, false}) {
      Path path = arrival.path;
      if (!guards_.assume(source, holds, path)) continue;
      path.erase(location.phis[0]);
      std::optional<Path>& thread = threads.at(holds ? 0 : 1);
      if (thread)
        keep_common(*thread, path);
      else
        thread = std::move(path);
    }
  }
  return threads;
}

}  // namespace cldrift::bounds
