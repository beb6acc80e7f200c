// What is left of a number once a whole number that was made from it is taken away, as in `x - floor(x)`, or
// in `x - min((int)x, n - 2)` for an x of at most n - 1. All of it speaks of one run.
#include "bounds/analysis.h"

namespace cldrift::bounds {
namespace {

using ir::Opcode;
using ir::Rounding;

constexpr unsigned max_depth = 6;
constexpr Real largest_whole = 0x1p22L;

Range left_by(Rounding rounding, Range rounded) {
  switch (rounding) {
    case Rounding::down: return {0, 1};
    case Rounding::up: return {-1, 0};
    case Rounding::toward_zero: return {rounded.low < 0 ? -1.0L : 0.0L, rounded.high > 0 ? 1.0L : 0.0L};
    default: return {-0.5, 0.5};
  }
}

}  // namespace

class Analysis::Fraction {
 public:
  Fraction(const Analysis& analysis, ValueId number)
      : analysis_(analysis), model_(analysis.problem_.model), kernel_(analysis.kernel_), number_(number) {}

  // The range of the number less this one.
  Range beyond(ValueId whole, unsigned depth) const {
    if (!is_small(number_) || !is_small(whole)) return everything;
    Range range = plus(range_of(number_), negated(range_of(whole)));
    range.high = std::min(range.high, above(number_, whole, max_depth));
    if (depth == 0 || !is_plain(whole)) return range;
    return both_of({range}, {by_operation(whole, depth - 1)}).range;
  }

  bool is_small(ValueId id) const {
    const AbstractValue fact = analysis_.fact_of(id, analysis_.path_);
    return !fact.nan && !fact.polynomial && !is_empty(fact.range) && ir::width_of(kernel_[id].type) >= 32 &&
           largest(range_of(id)) <= largest_whole;
  }

  // It and its operands are too small to wrap round or to saturate, and it reads them as they are.
  bool is_plain(ValueId id) const {
    const ir::Op& op = kernel_[id];
    const Envelope envelope = model_.envelope(id);
    const bool is_unsigned =
        op.code == Opcode::umin || op.code == Opcode::umax || op.code == Opcode::zext ||
        ((op.code == Opcode::int_to_float || op.code == Opcode::float_to_int) && !op.is_signed);
    const auto fits = [&](ValueId arg) { return is_small(arg) && (!is_unsigned || range_of(arg).low >= 0); };
    constexpr fp_models::Conditions ruled_out =
        fp_models::out_of_range | fp_models::nonfinite | fp_models::crossed_limits;
    return ir::is_pure(op.code) && is_small(id) && std::ranges::all_of(op.args, fits) && !envelope.flushes &&
           !envelope.regrouped && !envelope.is_inexact() && (envelope.open & ~ruled_out) == 0 &&
           (envelope.unrounded == 0 || is_sum(op.code)) && !model_.leeway[id].regroups &&
           !model_.leeway[id].narrows;
  }

  // Its own rounding, and those that it may undo by fusing.
  Real error_of(ValueId id) const {
    const Type type = std::min(kernel_[id].type, model_.envelope(id).narrowest);
    Real error = ir::ulp_at(kernel_[id].type, largest(range_of(id)));
    for (const ValueId arg : kernel_[id].args)
      error += analysis_.transfer_.spread_of(arg, analysis_.fact_of(arg, analysis_.path_), type);
    return up(error);
  }

 private:
  Range range_of(ValueId id) const {
    const Range range = analysis_.fact_of(id, analysis_.path_).range;
    return ir::is_float(kernel_[id].type) ? range : values_as({kernel_[id].type, true}, range);
  }

  Range by_operation(ValueId whole, unsigned depth) const {
    const ir::Op& op = kernel_[whole];
    const auto least = [](Real x, Real y) { return std::min(x, y); };
    const auto most = [](Real x, Real y) { return std::max(x, y); };
    switch (op.code) {
      case Opcode::fround:
      case Opcode::float_to_int:
        return analysis_.outline_.numbers[op.args[0]] == analysis_.outline_.numbers[number_]
                   ? left_by(op.rounding, range_of(number_))
                   : everything;
      case Opcode::int_to_float:
      case Opcode::sext:
      case Opcode::zext:
      case Opcode::trunc: return beyond(op.args[0], depth);
      case Opcode::add: return plus(beyond(op.args[0], depth), negated(range_of(op.args[1])));
      case Opcode::sub: return plus(beyond(op.args[0], depth), range_of(op.args[1]));
      case Opcode::fmin:
      case Opcode::smin:
      case Opcode::umin: return corners(beyond(op.args[0], depth), beyond(op.args[1], depth), most);
      case Opcode::fmax:
      case Opcode::smax:
      case Opcode::umax: return corners(beyond(op.args[0], depth), beyond(op.args[1], depth), least);
      default: return everything;
    }
  }

  // The most that a float exceeds an integer by, where both were made from one size.
  Real above(ValueId id, ValueId whole, unsigned depth) const {
    const ir::Op& op = kernel_[id];
    if (depth == 0 || !analysis_.values_[whole].index) return infinity;
    const auto of = [&](std::size_t i) { return above(op.args[i], whole, depth - 1); };
    if (is_upper_limit(id)) return op.args.size() == 3 ? of(2) : std::min(of(0), of(1));
    if (!is_plain(id)) return infinity;
    if (op.code == Opcode::int_to_float) return offset_between(op.args[0], whole);
    if (is_sum(op.code)) {
      const Range added = op.code == Opcode::fsub ? negated(range_of(op.args[1])) : range_of(op.args[1]);
      return up(up(of(0) + added.high) + error_of(id));
    }
    for (std::size_t i = 0; i < 2 && op.code == Opcode::fmul; ++i)
      if (covers({0, 1}, range_of(op.args[1 - i])) && range_of(op.args[i]).low >= 0 && of(i) < infinity)
        return up(of(i) + error_of(id));
    return infinity;
  }

  // `min` and `clamp` may give anything for a NaN or an Inf, and `clamp` for limits that cross.
  bool is_upper_limit(ValueId id) const {
    const ir::Op& op = kernel_[id];
    const bool clamps = op.code == Opcode::call && op.name == "clamp";
    if (!clamps && op.code != Opcode::fmin && (op.code != Opcode::call || op.name != "min")) return false;
    const auto is_number = [&](ValueId arg) {
      return !analysis_.fact_of(arg, analysis_.path_).may_be_nonfinite();
    };
    return is_small(id) && std::ranges::all_of(op.args, is_number) && !model_.envelope(id).flushes &&
           !model_.leeway[id].narrows && (!clamps || range_of(op.args[1]).high <= range_of(op.args[2]).low);
  }

  // Both are small, so an offset that is small too has not come of wrapping round.
  Real offset_between(ValueId first, ValueId second) const {
    const IndexPtr& a = analysis_.values_[first].index;
    try {
      const std::optional<std::int64_t> offset =
          a ? (*a - *analysis_.values_[second].index).constant() : std::nullopt;
      return offset && std::fabs(static_cast<Real>(*offset)) <= largest_whole ? static_cast<Real>(*offset)
                                                                              : infinity;
    } catch (const ir::CoefficientOverflow&) {
      return infinity;
    }
  }

  const Analysis& analysis_;
  const fp_models::Model& model_;
  const ir::Kernel& kernel_;
  ValueId number_;
};

Range Analysis::fraction_of(ValueId number, ValueId whole) const {
  return Fraction(*this, number).beyond(whole, max_depth);
}

void Analysis::narrow_fraction(ValueId id, AbstractValue& fact) {
  const ir::Op& op = kernel_[id];
  const Opcode taken = kernel_[op.args[1]].code;
  if (taken != Opcode::int_to_float && taken != Opcode::fround && taken != Opcode::fmin &&
      taken != Opcode::fmax)
    return;
  values_[id] = {fact};
  const Fraction fraction(*this, op.args[0]);
  if (!fraction.is_plain(id)) return;
  Range range = fraction.beyond(op.args[1], max_depth);
  // Rounding takes no number past a whole one, but an operand that is fused may lie there.
  const Real error = fraction.error_of(id);
  const bool is_fused = !problem_.model.envelope(id).moves_only_zeros();
  range = is_fused ? widened(range, error) : Range{std::floor(range.low), std::ceil(range.high)};
  fact.range = both_of({fact.range}, {range}).range;
  fact.tighten(op.type);
}

}  // namespace cldrift::bounds
