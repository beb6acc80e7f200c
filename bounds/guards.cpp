#include "bounds/guards.h"

namespace cldrift::bounds {
namespace {

using ir::Opcode;

// The values that stand in one of these relations to some value of `other`.
Range related(Type type, Range own, std::uint8_t relations, Range other) {
  if ((relations & (ir::less | ir::equal | ir::greater)) == 0 || is_empty(other)) return nothing;
  const auto next = [&](Real value, int direction) -> Real {
    if ((relations & ir::equal) != 0 || std::isinf(value)) return value;
    if (!ir::is_float(type)) return value + direction;
    return ir::rounded_value(type, std::nextafter(value, direction * infinity),
                             direction > 0 ? ir::Rounding::up : ir::Rounding::down);
  };
  if ((relations & ir::less) == 0 || (is_point(other) && own.low == other.low))
    own.low = std::max(own.low, next(other.low, 1));
  if ((relations & ir::greater) == 0 || (is_point(other) && own.high == other.high))
    own.high = std::min(own.high, next(other.high, -1));
  return is_empty(own) ? nothing : own;
}

}  // namespace

void keep_common(Path& path, const Path& other) {
  std::erase_if(path, [&](const auto& entry) { return !other.contains(entry.first); });
  for (auto& [id, narrowed] : path)
    narrowed = {hull(narrowed.range, other.at(id).range), narrowed.nan || other.at(id).nan};
}

void narrow_to(const Narrowed& narrowed, Type type, AbstractValue& fact) {
  // Two ranges of an integer can be met only when both read it with one signedness.
  const ir::Scalar scalar{type, narrowed.range.low < 0};
  fact.range = ir::is_float(type) || covers(fact.range, narrowed.range)
                   ? meet(fact.range, narrowed.range)
                   : meet(values_as(scalar, fact.range), values_as(scalar, narrowed.range));
  fact.nan &= narrowed.nan;
}

bool compares_plainly(const fp_models::Model& model, ValueId test, bool may_be_nonfinite) {
  const Type type = model.kernel[model.kernel[test].args[0]].type;
  const fp_models::Envelope envelope = model.envelope(test);
  return !envelope.flushes && !envelope.regrouped && envelope.unrounded == 0 && type != Type::f16 &&
         type != Type::ptr && type != Type::i1 &&
         (envelope.open == fp_models::never || (envelope.open == fp_models::nonfinite && !may_be_nonfinite));
}

bool Guards::narrow(ValueId id, Narrowed to, Path& path) const {
  const ir::Op& op = kernel_[id];
  if (is_empty(to.range) && !to.nan) return false;
  if (ir::is_immediate(op.code)) return true;
  path[numbers_[id]] = to;
  const bool widens =
      op.code == Opcode::sext || op.code == Opcode::zext ||
      (op.code == Opcode::fconvert && op.type == Type::f64 && kernel_[op.args[0]].type == Type::f32);
  if (!widens && op.code != Opcode::fabs) return true;
  if (!model_.envelope(id).moves_only_zeros()) return true;
  const Type inner_type = kernel_[op.args[0]].type;
  const AbstractValue inner = fact_of_(op.args[0], path);
  if (ir::is_float(op.type))
    return narrow(op.args[0],
                  {meet(inner.range, op.code == Opcode::fabs ? hull(to.range, negated(to.range)) : to.range),
                   inner.nan && to.nan},
                  path);
  const bool is_signed = op.code == Opcode::sext;
  return inner_type == Type::i1 || narrow(op.args[0],
                                          {meet(values_as({inner_type, is_signed}, inner.range),
                                                values_as({op.type, is_signed}, to.range)),
                                           false},
                                          path);
}

bool Guards::assume(ValueId guard, bool holds, Path& path) const {
  const ir::Op& op = kernel_[guard];
  if (!fact_of_(guard, path).range.contains(holds ? 1 : 0)) return false;
  if (ir::is_immediate(op.code)) return true;
  path[numbers_[guard]] = {holds ? Range{1, 1} : Range{0, 0}, false};
  if (op.code == Opcode::bit_xor && kernel_.constant(op.args[1]) == 1U)
    return assume(op.args[0], !holds, path);
  if (op.code == (holds ? Opcode::bit_and : Opcode::bit_or))
    return assume(op.args[0], holds, path) && assume(op.args[1], holds, path);
  if (op.code != Opcode::fcmp && op.code != Opcode::icmp && op.code != Opcode::classify) return true;

  const Type type = kernel_[op.args[0]].type;
  std::array sides{fact_of_(op.args.front(), path), fact_of_(op.args.back(), path)};
  if (!compares_plainly(model_, guard, std::ranges::any_of(sides, &AbstractValue::may_be_nonfinite)))
    return true;
  const std::uint8_t mask = holds ? op.mask : op.mask ^ 15U;
  if (op.code == Opcode::classify) {
    const Real limit = (mask & ir::infinite_class) != 0 ? infinity : ir::largest_finite(type);
    return narrow(op.args[0],
                  {mask == ir::nan_class ? nothing : meet(sides[0].range, {-limit, limit}),
                   sides[0].nan && (mask & ir::nan_class) != 0},
                  path);
  }
  for (AbstractValue& side : sides)
    if (!ir::is_float(type))
      side.range = values_as({type, op.is_signed || ((mask & ir::less) != 0) == ((mask & ir::greater) != 0)},
                             side.range);
  const bool unordered = (mask & ir::unordered) != 0;
  for (std::size_t side = 0; side < 2; ++side) {
    if (unordered && sides[1 - side].nan) continue;
    const Range range =
        related(type, sides[side].range, side == 0 ? mask : ir::mirrored(mask), sides[1 - side].range);
    if (!narrow(op.args[side], {range, sides[side].nan && unordered}, path)) return false;
  }
  return true;
}

}  // namespace cldrift::bounds
