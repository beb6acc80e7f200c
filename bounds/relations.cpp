#include "bounds/relations.h"

#include "bounds/expansion.h"
#include "bounds/ratio.h"
#include "bounds/saturation.h"
#include "fp_models/reciprocals.h"

namespace cldrift::bounds {

using fp_models::Curve;
using ir::Opcode;

namespace {

// An error that is a share of a number leaves its sign.
const Term& unrounded(const Term& term) {
  return term.kind == Term::Kind::perturbed && term.error.share < 1 ? unrounded(*term.parts[0].term) : term;
}

// (c x) x has the sign of c.
Range signs_by_square(const Use& product, const Use& factor) {
  const Term& term = unrounded(*product.term);
  for (std::size_t i = 0; i < 2 && term.kind == Term::Kind::product; ++i)
    if (const Range other = term.parts[1 - i].known.range;
        &unrounded(*term.parts[i].term) == &unrounded(*factor.term))
      return {other.low >= 0 ? 0 : -infinity, other.high <= 0 ? 0 : infinity};
  return everything;
}

}  // namespace

// The term of one evaluation. Each thing that its envelope permits is an error of its own.
class Relations::Builder {
 public:
  Builder(Relations& relations, ValueId id, std::span<const Value> args, const AbstractValue& result)
      : relations_(relations),
        terms_(relations.terms),
        model_(relations.model_),
        id_(id),
        op_(model_.kernel[id]),
        envelope_(model_.envelope(id)),
        precision_(relations.transfer_.precision_of(id)),
        args_(args),
        result_(result),
        alike_(result.gap == 0 &&
               std::ranges::all_of(args, [](const Value& arg) { return arg.fact.gap == 0; })) {}

  std::optional<Use> build() {
    if (envelope_.regrouped || model_.leeway[id_].regroups ||
        (envelope_.open & ~fp_models::nonfinite & ~fp_models::crossed_limits) != 0)
      return std::nullopt;
    for (std::size_t i = 0; i < args_.size(); ++i) operands_.push_back(operand(i));
    const std::optional<Use> value = fp_models::builtin_of(op_) != nullptr ? of_builtin() : of_primitive();
    return value ? std::optional(flushed(*value)) : std::nullopt;
  }

 private:
  Real least_normal() const { return std::ldexp(1.0L, ir::format_of(precision_.type).min_exponent); }

  Real share_of(Real ulps, Type type, Range range) const {
    return model_.assumes_no_subnormals ||
                   smallest(range) > 2 * std::ldexp(1.0L, ir::format_of(type).min_exponent)
               ? 2 * ulps * ir::ulp_at(type, 1) * (1 + 0x1p-20L)
               : infinity;
  }

  Use flushed(const Use& value) {
    // A conversion may flush on either side.
    const Real size = op_.code == Opcode::fconvert ? 0x1p-126L : least_normal();
    return envelope_.flushes && smallest(value.known.range) <= size
               ? terms_.perturbed(value, Error::rounding(size, infinity, false))
               : value;
  }

  // How far from an operand the number may lie that is used in its place, by fusing.
  Real slack(std::size_t i) const {
    const Type type = std::min(precision_.type, envelope_.narrowest);
    if (fp_models::has_operand(envelope_.unrounded, i))
      return relations_.transfer_.spread_of(op_.args[i], args_[i].fact, type);
    return is_sum(op_.code) && (envelope_.listed || envelope_.unrounded != 0) ? args_[i].fact.slack : 0;
  }

  Use operand(std::size_t i) {
    const Use value = flushed(args_[i].use());
    const bool by_reciprocal = fp_models::has_operand(envelope_.unrounded, i) &&
                               fp_models::may_be_fused_by_reciprocal(model_, op_.args[i]);
    const Real share = share_of(by_reciprocal ? fp_models::ulps_by_reciprocal : precision_.ulps,
                                std::min(precision_.type, envelope_.narrowest), value.known.range);
    return terms_.perturbed(value, Error::rounding(slack(i), share, false));
  }

  Use rounded(const Use& exact, Real at_most = infinity) {
    const Real size = precision_.ulps * ir::ulp_at(precision_.type, up(largest(exact.known.range)));
    return terms_.perturbed(
        exact, Error::rounding(std::min(size, at_most),
                               share_of(precision_.ulps, precision_.type, exact.known.range), alike_));
  }

  Use sum(const Use& a, const Use& b) {
    Use total = terms_.sum(a, b);
    if (!Expansion::has_common_term(a, b)) return total;
    const Expansion expansion({&total, 1}, [](const Term&) { return Expansion::Opening::if_shared; });
    const Multinomial& expanded = expansion.sums[0];
    total.known = both_of(total.known, {expansion.range_of(expanded),
                                        total.known.gap > 0 ? expansion.gap_of(expanded) : 0, infinity});
    relations_.work_ += expansion.work;
    return total;
  }

  Use product(const Use& a, const Use& b) {
    Use both = terms_.product(a, b);
    both.known =
        both_of(both.known, {meet(signs_by_square(a, b), signs_by_square(b, a)), infinity, infinity});
    if (const std::optional<Known> known = by_ratio(both, relations_.work_))
      both.known = both_of(both.known, *known);
    return both;
  }

  // The nearest float to a sum is no further from it than an operand that is a float.
  Use rounded_sum(const Use& a, const Use& b) {
    Real at_most = infinity;
    if (!precision_.varies && precision_.ulps == 0.5L && !envelope_.flushes)
      for (std::size_t i = 0; i < 2; ++i)
        if (slack(i) == 0 && !model_.leeway[op_.args[i]].narrows)
          at_most = std::min(at_most, largest((i == 0 ? b : a).known.range));
    return rounded(sum(a, b), at_most);
  }

  // An operand that is beyond a limit in both runs adds nothing to the gap.
  Use limited(std::string_view how) {
    Use result = terms_.like(operands_);
    const auto below = [&](std::size_t i, std::size_t limit) {
      return gap_where(operands_[i], {-infinity, operands_[limit].known.range.high}, relations_.work_);
    };
    const auto above = [&](std::size_t i, std::size_t limit) {
      return gap_where(operands_[i], {operands_[limit].known.range.low, infinity}, relations_.work_);
    };
    Real gap = infinity;
    if (how == "min") gap = std::max(below(0, 1), below(1, 0));
    if (how == "max") gap = std::max(above(0, 1), above(1, 0));
    if (how == "clamp")
      gap = std::max({std::min(above(0, 1), below(0, 2)), operands_[1].known.gap, operands_[2].known.gap});
    result.known.gap = std::min(result.known.gap, gap);
    return result;
  }

  std::optional<Use> of_primitive() {
    if (envelope_.is_inexact() || (envelope_.listed && !is_sum(op_.code))) return std::nullopt;
    const Use& a = operands_.front();
    const Use& b = operands_.back();
    switch (op_.code) {
      case Opcode::fadd: return rounded_sum(a, b);
      case Opcode::fsub: return rounded_sum(a, terms_.negated(b));
      case Opcode::fmul: return rounded(product(a, b), envelope_.flushes ? infinity : result_.slack);
      case Opcode::fma: return rounded(sum(product(a, operands_[1]), b));
      case Opcode::fneg: return terms_.negated(a);
      case Opcode::fabs:
        if (a.known.range.low < 0 && a.known.range.high > 0) return std::nullopt;
        return a.known.range.low >= 0 ? a : terms_.negated(a);
      case Opcode::fmin: return limited("min");
      case Opcode::fmax: return limited("max");
      case Opcode::fconvert: return op_.type > model_.kernel[op_.args[0]].type ? a : rounded(a);
      default: return std::nullopt;
    }
  }

  Use inner_product(std::span<const Use> left, std::span<const Use> right) {
    Use total = terms_.product(left[0], right[0]);
    for (std::size_t i = 1; i < left.size(); ++i)
      total = terms_.sum(total, terms_.product(left[i], right[i]));
    return total;
  }

  std::optional<Use> true_value(const fp_models::Builtin& builtin) {
    const Use& x = operands_.front();
    const Use& y = operands_.back();
    const std::span<const Use> lanes = operands_;
    if (builtin.has(fp_models::quotient) && smallest(y.known.range) > 0)
      return product(x, terms_.reciprocal(y));
    if (builtin.curve == Curve::reciprocal && smallest(x.known.range) > 0) return terms_.reciprocal(x);
    if (builtin.curve == Curve::power && y.known.is_constant() && y.known.range.low == 2)
      return terms_.product(x, x);
    if (builtin.curve == Curve::root && x.known.range.low >= 0) return terms_.root(x);
    if (builtin.curve == Curve::reciprocal_root && x.known.range.low > 0)
      return terms_.reciprocal(terms_.root(x));
    if (builtin.curve == Curve::length && !builtin.has(fp_models::subtracts))
      return terms_.root(inner_product(lanes, lanes));
    if (builtin.computes == "dot")
      return inner_product(lanes.first(lanes.size() / 2), lanes.last(lanes.size() / 2));
    if (builtin.computes == "mix") return sum(x, product(sum(operands_[1], terms_.negated(x)), y));
    return std::nullopt;
  }

  std::optional<Use> of_builtin() {
    const fp_models::Builtin& builtin = *fp_models::builtin_of(op_);
    const fp_models::Accuracy accuracy =
        precision_.type != op_.type ? model_.leeway[id_].narrowed : envelope_.accuracy;
    const bool has_formula = model_.definitions[id_].has_value();
    if (builtin.has(fp_models::multiply_add) && accuracy.is_exact()) {
      // Its product may be rounded or not, even where all else is alike.
      alike_ = false;
      return rounded(sum(flushed(rounded(product(operands_[0], operands_[1]))), operands_[2]));
    }
    if (builtin.has(fp_models::selects) && has_formula && accuracy.is_exact()) return limited(builtin.name);
    const std::optional<Use> truth = true_value(builtin);
    if (!truth || (envelope_.flushes && builtin.has(fp_models::geometric))) return std::nullopt;
    if (has_formula && (envelope_.flushes || accuracy.is_exact())) return std::nullopt;
    if (accuracy.is_exact() || fp_models::divides_by_power_of_two(model_.kernel, id_)) return rounded(*truth);
    Operands seen;
    for (const Use& each : operands_) seen.facts.push_back({each.known.range});
    const Real size =
        (has_formula ? 2 : 1) * relations_.transfer_.error_of_function(id_, seen, truth->known.range);
    if (std::isinf(size)) return std::nullopt;
    Real share = accuracy.is_in_ulps() && !has_formula
                     ? share_of(accuracy.ulps, precision_.type, truth->known.range)
                     : infinity;
    // The square of the largest lane is no more than the sum of the squares.
    const std::span<const Use> lanes = operands_;
    if (builtin.computes == "dot" && model_.assumes_no_subnormals && accuracy.ulps == 0 &&
        accuracy.absolute == 0 &&
        std::ranges::equal(lanes.first(lanes.size() / 2), lanes.last(lanes.size() / 2), {}, &Use::term,
                           &Use::term))
      share = 4 * accuracy.of_square;
    return terms_.perturbed(*truth, Error::rounding(size, share, false));
  }

  Relations& relations_;
  Terms& terms_;
  const fp_models::Model& model_;
  ValueId id_;
  const ir::Op& op_;
  Envelope envelope_;
  Precision precision_;
  std::span<const Value> args_;
  const AbstractValue& result_;
  bool alike_;  // both runs make the same errors
  std::vector<Use> operands_;
};

std::optional<Use> Relations::term_of(ValueId id, std::span<const Value> args, const AbstractValue& result) {
  if (!ir::is_float_arithmetic(kernel_[id].code) || kernel_[id].type == Type::f16 ||
      result.may_be_nonfinite() || is_empty(result.range) || result.polynomial)
    return std::nullopt;
  for (std::size_t i = 0; i < args.size(); ++i)
    if (!args[i].term || is_empty(args[i].fact.range) || !ir::is_float(kernel_[kernel_[id].args[i]].type))
      return std::nullopt;
  return Builder(*this, id, args, result).build();
}

void Relations::relate(ValueId id, std::span<const Value> args, Value& result) {
  const ir::Op& op = kernel_[id];
  if (!ir::is_float(op.type)) {
    result.index = index_of(id, args);
  } else if (ir::reads_memory(op.code)) {
    if (const std::optional<std::uint32_t> name = name_of(id, args))
      result.term = inputs_.try_emplace(*name, terms.leaf()).first->second;
  } else if (const std::optional<Use> use = term_of(id, args, result.fact);
             use && is_finite(use->known.range)) {
    result.term = use->term;
    result.draw_on(use->known, op.type);
    // Its own rounding is no larger than that of its range.
    if ((op.code == Opcode::fmul || op.code == Opcode::fdiv) && result.fact.gap > 0 &&
        !model_.envelope(id).flushes) {
      const Precision precision = transfer_.precision_of(id);
      result.fact.slack =
          std::min(result.fact.slack,
                   precision.ulps * ir::ulp_at(precision.type, 1.001L * largest(result.fact.range)));
    }
  }
  complete(op.type, result);
}

Value Relations::either(Type type, std::span<const Value* const> values, std::uint64_t label) {
  Value all{.index = values[0]->index};
  std::vector<Use> parts;
  for (const Value* value : values) {
    all.fact = join(all.fact, value->fact);
    if (!all.has_index_of(*value)) all.index = nullptr;
    if (value->term) parts.push_back(value->use());
  }
  if (parts.size() == values.size()) all.term = terms.either(std::move(parts), label).term;
  complete(type, all);
  return all;
}

}  // namespace cldrift::bounds
