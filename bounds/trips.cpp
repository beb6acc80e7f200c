// How often a loop can go round: a counter moves on by at least a step, and has only so far to go.
#include "bounds/analysis.h"

namespace cldrift::bounds {
namespace {

using ir::Opcode;

constexpr unsigned max_depth = 6;
constexpr unsigned max_looks = 400;

bool is_nsw(const ir::Op& op) { return op.must_not_wrap && op.operand_bits == 0; }

Real whole_steps(Real distance, Real step) { return std::max(std::floor(up(distance / step)), 0.0L); }

}  // namespace

class Analysis::Counters {
 public:
  Counters(const Analysis& analysis, const ir::Loop& loop, const Arrival& again)
      : analysis_(analysis), kernel_(analysis.kernel_), flow_(analysis.flow_), loop_(loop), again_(again) {}

  // Nothing unless the phi counts.
  std::optional<Real> trips_by(std::size_t position, Range start) {
    const ValueId phi = kernel_.locations[loop_.header].phis[position];
    const Type type = kernel_[phi].type;
    std::vector<ValueId> firsts;
    std::vector<ValueId> nexts;
    for (const LocationId from : flow_.predecessors[loop_.header])
      for (const ir::Edge& edge : kernel_.locations[from].edges)
        if (edge.target == loop_.header)
          (loop_.contains[from] ? nexts : firsts).push_back(edge.values[position]);
    const Range later = again_.values[position].fact.range;
    if (ir::is_float(type))
      return nexts.size() == 1 ? trips_by_float(phi, nexts[0], start, later) : std::nullopt;
    if (type == Type::i1 || type == Type::ptr) return std::nullopt;
    std::optional<Real> fewest;
    for (const bool is_signed : {true, false}) {
      for (const bool rises : {true, false}) {
        is_signed_ = is_signed;
        rises_ = rises;
        Real step = infinity;
        for (const ValueId next : nexts) step = std::min(step, -lead(phi, next));
        if (step < 1) continue;
        const Range span =
            plus(values_as({type, is_signed}, later), negated(values_as({type, is_signed}, start)));
        fewest = std::min({fewest.value_or(infinity), whole_steps(rises ? span.high : -span.low, step),
                           trips_by_tests(phi, firsts, nexts, step)});
      }
    }
    return fewest;
  }

 private:
  struct Reading {
    ValueId id;
    bool is_signed;
  };

  std::optional<Real> trips_by_float(ValueId phi, ValueId next, Range start, Range later) const {
    const ir::Op& op = kernel_[next];
    const fp_models::Model& model = analysis_.problem_.model;
    if (!is_sum(op.code) || op.args[0] != phi ||
        analysis_.outline_.loop_of[flow_.home[next].value()] != &loop_ || op.type == Type::f16 ||
        model.leeway[next].regroups || analysis_.values_[next].fact.may_be_nonfinite() || !is_finite(start))
      return std::nullopt;
    // One that no test limits would only tell how far it has been supposed to get.
    if (!again_.path.contains(phi) && !again_.path.contains(analysis_.outline_.numbers[next]))
      return std::nullopt;
    const Range step = op.code == Opcode::fsub ? negated(analysis_.operand_ranges_[next][1])
                                               : analysis_.operand_ranges_[next][1];
    // The sum is rounded, and either operand may be fused or flushed.
    const Type type = std::min(analysis_.transfer_.precision_of(next).type, model.envelope(next).narrowest);
    const Real error =
        4 * ir::ulp_at(type, largest(analysis_.operand_ranges_[next][0]) + largest(step)) + 0x1p-120L;
    if (smallest(step) <= 2 * error) return std::nullopt;
    return whole_steps(step.low > 0 ? later.high - start.low : start.high - later.low,
                       smallest(step) - error);
  }

  // A test that held on the way round keeps a value near the counter short of a limit.
  Real trips_by_tests(ValueId phi, std::span<const ValueId> firsts, std::span<const ValueId> nexts,
                      Real step) {
    Real fewest = infinity;
    for (const auto& [id, truth] : again_.path) {
      const ir::Op& test = kernel_[id];
      if (test.code != Opcode::icmp || !is_point(truth.range) ||
          analysis_.outline_.loop_of[flow_.home[id].value()] != &loop_ ||
          kernel_[test.args[0]].type == Type::ptr || !analysis_.problem_.model.choices_at[id].empty())
        continue;
      const std::uint8_t held =
          (truth.range.low != 0 ? test.mask : ~test.mask) & (ir::less | ir::equal | ir::greater);
      for (std::size_t side = 0; side < 2; ++side) {
        const std::uint8_t relation = (side == 0) == rises_ ? held : ir::mirrored(held);
        const ValueId near = test.args[side];
        const ValueId limit = test.args[1 - side];
        const auto most = [&](std::span<const ValueId> ids, auto measure) {
          return measure(std::ranges::max(ids, {}, measure));
        };
        // Steps of one cannot pass a limit that stays put.
        const auto must_hit = [&] {
          return relation == (ir::less | ir::greater) && analysis_.outline_.is_invariant(limit, loop_) &&
                 most(nexts, [&](ValueId next) { return lead(next, phi); }) <= 1 &&
                 lead(near, phi) + lead(phi, near) <= 0 &&
                 most(firsts, [&](ValueId first) { return lead(first, limit); }) + lead(near, phi) <= 0;
        };
        if (((relation & ir::greater) != 0 || test.is_signed != is_signed_) && !must_hit()) continue;
        const Real room = most(firsts, [&](ValueId first) { return lead(limit, first); }) + lead(phi, near) -
                          ((relation & ir::equal) != 0 ? 0 : 1);
        fewest = std::min(fewest, whole_steps(room, step) + 1);
      }
    }
    return fewest;
  }

  // The most that the first is ahead of the second, in the direction of the counter.
  Real lead(ValueId a, ValueId b) {
    looks_ = 0;
    return above({rises_ ? a : b, is_signed_}, {rises_ ? b : a, is_signed_}, max_depth);
  }

  Range range_of(Reading reading) const {
    return values_as({kernel_[reading.id].type, reading.is_signed}, analysis_.fact_of(reading.id, {}).range);
  }

  Real above(Reading a, Reading b, unsigned depth) {
    if ((a.id == b.id || analysis_.values_[a.id].has_index_of(analysis_.values_[b.id])) &&
        kernel_[a.id].type == kernel_[b.id].type && kernel_[a.id].code != Opcode::undefined &&
        (a.is_signed == b.is_signed || range_of({a.id, true}).low >= 0))
      return 0;
    Real most = up(range_of(a).high - range_of(b).low);
    if (std::fabs(most) < 0x1p58L) most = std::round(most);
    if (depth == 0 || ++looks_ > max_looks) return most;
    most = std::min(most, peeled(a, 1, [&](Reading part) { return above(part, b, depth - 1); }));
    return std::min(most, peeled(b, -1, [&](Reading part) { return above(a, part, depth - 1); }));
  }

  // A bound on `sign` times a value, less the other side, from such bounds on its operands.
  Real peeled(Reading whole, int sign, const std::function<Real(Reading)>& bound_on) const {
    const ir::Op& op = kernel_[whole.id];
    const std::optional<LocationId> home = flow_.home[whole.id];
    const ir::Loop* around = home ? analysis_.outline_.loop_of[*home] : nullptr;
    // Of a loop that has ended, the operands' ranges are those of one trip.
    if (!home || (around != nullptr && !around->contains[loop_.header]) ||
        !analysis_.problem_.model.choices_at[whole.id].empty())
      return infinity;
    const ir::Scalar scalar{op.type, whole.is_signed};
    const std::array<Range, 2>& ranges = analysis_.operand_ranges_[whole.id];
    Real least = infinity;
    if (op.code == Opcode::add || op.code == Opcode::sub) {
      for (std::size_t i = 0; i < (op.code == Opcode::add ? 2 : 1); ++i) {
        const Range own = values_as(scalar, ranges.at(i));
        Range more = values_as({op.type, true}, ranges.at(1 - i));
        if (op.code == Opcode::sub) more = negated(more);
        // To wrap round at the far end only takes away from the bound.
        if ((is_nsw(op) && whole.is_signed) ||
            (sign > 0 ? own.low + more.low >= scalar.lowest() : own.high + more.high <= scalar.highest()))
          least =
              std::min(least, bound_on({op.args[i], whole.is_signed}) + (sign > 0 ? more.high : -more.low));
      }
    } else if (ir::resizes(op.code) && kernel_[op.args[0]].type != Type::i1) {
      for (const bool is_signed : {true, false}) {
        const Range own = values_as({kernel_[op.args[0]].type, is_signed}, ranges[0]);
        const bool is_natural = values_as({kernel_[op.args[0]].type, true}, ranges[0]).low >= 0;
        if (covers({scalar.lowest(), scalar.highest()}, own) &&
            (op.code == Opcode::trunc || is_natural || is_signed == (op.code == Opcode::sext)))
          return bound_on({op.args[0], is_signed});
      }
    } else if (op.code == (whole.is_signed ? (sign > 0 ? Opcode::smin : Opcode::smax)
                                           : (sign > 0 ? Opcode::umin : Opcode::umax))) {
      for (const ValueId arg : op.args) least = std::min(least, bound_on({arg, whole.is_signed}));
    } else if (op.code == Opcode::select ||
               (op.code == Opcode::phi && flow_.loop_headed_by(*home) == nullptr)) {
      least = -infinity;
      for (const ValueId arm : std::span(flow_.sources[whole.id]).subspan(op.code == Opcode::select ? 1 : 0))
        least = std::max(least, bound_on({arm, whole.is_signed}));
    }
    return least;
  }

  const Analysis& analysis_;
  const ir::Kernel& kernel_;
  const ir::Flow& flow_;
  const ir::Loop& loop_;
  const Arrival& again_;
  bool is_signed_ = true;
  bool rises_ = true;
  unsigned looks_ = 0;
};

Analysis::Count Analysis::count_trips(const ir::Loop& loop, const Arrival& start,
                                      const Arrival& again) const {
  Count count{infinity, std::vector<bool>(start.values.size())};
  Counters counters(*this, loop, again);
  for (std::size_t i = 0; i < start.values.size() && relates_; ++i) {
    const ValueId phi = kernel_.locations[loop.header].phis[i];
    const std::optional<Real> trips =
        is_reordered(phi) ? std::nullopt : counters.trips_by(i, start.values[i].fact.range);
    count.trips = std::min(count.trips, trips.value_or(infinity));
    count.is_counter[i] = trips && !ir::is_float(kernel_[phi].type);
  }
  return count;
}

// Whether each trip moves an address the same way, by at least this size, and no other work-item can come
// between. All its values lie in one object, so arithmetic modulo 2^64 is true of them.
bool Analysis::moves_on(ValueId address, const ir::Loop& loop, unsigned size) const {
  for (const LocationId at : loop.body)
    if (std::ranges::any_of(kernel_.locations[at].ops,
                            [&](ValueId id) { return ir::synchronises(kernel_[id].code); }))
      return false;
  const auto is_true = [&](const ir::Op& op) { return is_nsw(op) || ir::width_of(op.type) == 64; };
  // The fact of what the loop computes is that of one trip, and of its guards.
  const std::function<Range(ValueId, unsigned)> fixed = [&](ValueId id, unsigned depth) -> Range {
    const ir::Op& op = kernel_[id];
    if (!outline_.is_invariant(id, loop) || depth == 0) return everything;
    const bool is_given =
        op.code == Opcode::query || (op.code == Opcode::load && kernel_.constant(op.args[0]));
    if (is_given || !flow_.home[id] || !loop.contains[*flow_.home[id]])
      return values_[id].fact.is_unreached() ? everything
                                             : values_as({op.type, true}, values_[id].fact.range);
    if (op.code == Opcode::sext && kernel_[op.args[0]].type != Type::i1) return fixed(op.args[0], depth - 1);
    if ((op.code != Opcode::add && op.code != Opcode::mul) || !is_nsw(op)) return everything;
    return (op.code == Opcode::add ? plus : times)(fixed(op.args[0], depth - 1),
                                                   fixed(op.args[1], depth - 1));
  };
  const std::function<Range(ValueId, unsigned)> step_of = [&](ValueId id, unsigned depth) -> Range {
    const ir::Op& op = kernel_[id];
    if (outline_.is_invariant(id, loop)) return {};
    if (op.code == Opcode::phi && flow_.home[id] == loop.header && flow_.sources[id].size() == 2) {
      const ir::Op& next = kernel_[flow_.sources[id][1]];
      const bool adds = next.code == Opcode::add || next.code == Opcode::offset;
      return adds && is_true(next) && next.args[0] == id ? fixed(next.args[1], max_depth) : everything;
    }
    if (depth == 0 || (!is_true(op) && op.code != Opcode::sext)) return everything;
    switch (op.code) {
      case Opcode::sext: return step_of(op.args[0], depth - 1);
      case Opcode::offset:
      case Opcode::add: return plus(step_of(op.args[0], depth - 1), step_of(op.args[1], depth - 1));
      case Opcode::sub: return plus(step_of(op.args[0], depth - 1), negated(step_of(op.args[1], depth - 1)));
      case Opcode::mul: {
        const std::size_t side = outline_.is_invariant(op.args[0], loop) ? 0 : 1;
        return outline_.is_invariant(op.args[side], loop)
                   ? times(fixed(op.args[side], max_depth), step_of(op.args[1 - side], depth - 1))
                   : everything;
      }
      default: return everything;
    }
  };
  const Range step = step_of(address, 2 * max_depth);
  return smallest(step) > size - 0.5L && largest(step) < 0x1p62L && flow_.targets[address].size() == 1;
}

}  // namespace cldrift::bounds
