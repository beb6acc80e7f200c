#include "bounds/texels.h"

#include "ir/texel.h"

namespace cldrift::bounds {
namespace {

using ir::ImageFormat;
using ir::Rounding;

Real least_normal(Type type) { return ir::float_value(type, ir::min_normal_bits(type)); }

AbstractValue fact_of(Type type, Range range, Real gap) {
  AbstractValue fact{
      .range = range, .gap = gap, .relative = infinity, .digits = ir::format_of(type).precision};
  fact.tighten(type);
  return fact;
}

// Each run may or may not turn a value below the least normal one into a zero of either sign.
AbstractValue flushed(Type type, Real least, const AbstractValue& fact) {
  if (is_empty(fact.range) || fact.range == Range{} || smallest(fact.range) >= least) return fact;
  AbstractValue result = fact_of(type, hull(fact.range, {}), up(fact.gap + least));
  result.nan = fact.nan;
  result.tighten(type);
  return result;
}

// The levels 0, 1 and -1 are read exactly, and no other passes them.
AbstractValue read_level(Type type, ImageFormat format, Real ulps, const AbstractValue& held) {
  const Range range = held.nan ? hull(held.range, {}) : held.range;
  const Range exact{ir::held_value(format, range.low), ir::held_value(format, range.high)};
  const auto end = [&](Real value, Rounding inward) -> Real {
    if (ulps == 0 || value == std::trunc(value)) return ir::rounded_value(type, value);
    const Real error = up(ulps * ir::ulp_at(type, value)) + 0x1p-60L;
    return ir::rounded_value(type, inward == Rounding::up ? value - error : value + error, inward);
  };
  const Real ulp = ir::ulp_at(type, largest(exact));
  // Two texels that differ are each within half an ulp of their levels.
  AbstractValue fact = fact_of(type, {end(exact.low, Rounding::up), end(exact.high, Rounding::down)},
                               up(2 * ulps * ulp + (held.gap > 0 ? held.gap + ulp : 0)));
  if (held.gap == 0) fact.relative = std::min(fact.relative, 8 * ulps * ir::ulp_at(type, 1));
  return fact;
}

AbstractValue read_half(Type type, const AbstractValue& held) {
  if (is_empty(held.range)) return held;
  AbstractValue fact = held;
  fact.range = {ir::held_value(ImageFormat::half, held.range.low),
                ir::held_value(ImageFormat::half, held.range.high)};
  fact.digits = ir::format_of(Type::f16).precision;
  fact.quantum = std::ilogb(ir::ulp_at(Type::f16, 0));
  fact.tighten(type);
  return fact;
}

// The product with the scale is rounded to float first. A NaN becomes 0. Below -1, a signed channel may take
// either of its two lowest levels.
AbstractValue written_level(Type type, ImageFormat format, bool varies, const AbstractValue& value) {
  const ir::Scalar channel = ir::channel_of(format);
  const Real scale = channel.highest();
  const Real reach = ir::texel_write_levels + ir::ulp_at(Type::f32, scale);
  const Range range = value.nan ? hull(value.range, {}) : value.range;
  const Real lowest_of_all = channel.is_signed ? -scale : 0;
  const Range levels{std::clamp(std::ceil(range.low * scale - reach), channel.lowest(), scale) + 0.0L,
                     std::clamp(std::floor(range.high * scale + reach), lowest_of_all, scale) + 0.0L};
  const Real apart = varies || value.gap > 0 ? std::floor(up(value.gap * scale + 2 * reach)) : 0;
  return fact_of(type,
                 {ir::rounded_value(type, levels.low / scale), ir::rounded_value(type, levels.high / scale)},
                 apart > 0 ? up(apart / scale + ir::ulp_at(type, 2)) : 0);
}

// To nearest or toward zero. Only the first overflows, and a subnormal half may be flushed.
AbstractValue written_half(Type type, bool varies, const AbstractValue& value) {
  constexpr Type half = Type::f16;
  if (is_empty(value.range)) return value;
  const auto ends = [&](Rounding rounding) {
    return Range{ir::rounded_value(half, value.range.low, rounding),
                 ir::rounded_value(half, value.range.high, rounding)};
  };
  const Range range = hull(ends(Rounding::nearest), ends(Rounding::toward_zero));
  const bool fits = value.digits <= ir::format_of(half).precision && is_finite(range) &&
                    value.quantum >= std::ilogb(ir::ulp_at(half, 0));
  const bool rounds_apart = !fits && (varies || value.gap > 0);
  const Real error = (value.gap > 0 ? 2 : 1) * ir::ulp_at(half, largest(range));
  AbstractValue fact = fact_of(type, range, rounds_apart ? up(value.gap + error) : value.gap);
  fact.nan = value.nan;
  fact.tighten(type);
  const bool is_coarse = fits && value.quantum >= ir::format_of(half).min_exponent;
  return varies && !is_coarse ? flushed(type, least_normal(half), fact) : fact;
}

// Whether a write takes what was read from one level of the same format, which then comes back.
bool copies_level(const ir::Kernel& kernel, const ir::Op& write, ImageFormat format, Real gap) {
  const ir::Op& source = kernel[write.args[1]];
  if (source.code != ir::Opcode::image_read || ir::image_of(kernel, source).image.format != format)
    return false;
  const std::optional<ir::Bits> sampler = kernel.constant(source.args[1]);
  const bool blends =
      ir::is_float(kernel[source.args[2]].type) && (!sampler || ir::Sampler{*sampler}.linear());
  return !blends && gap * ir::channel_of(format).highest() < 0.5L;
}

}  // namespace

AbstractValue read_texel(const fp_models::Model& model, ValueId read, const AbstractValue& held) {
  const Type type = model.kernel[read].type;
  const std::optional<ImageFormat> format =
      ir::format_in_force(ir::image_of(model.kernel, model.kernel[read]));
  if (!format || !ir::is_float(type) || held.is_unreached()) return held;
  const fp_models::Envelope envelope = model.envelope(read);
  if (ir::is_normalised(*format)) return read_level(type, *format, envelope.accuracy.ulps, held);
  if (ir::channel_of(*format).type != type) return read_half(type, held);
  return envelope.flushes ? flushed(type, least_normal(type), held) : held;
}

AbstractValue written_texel(const fp_models::Model& model, ValueId write, const AbstractValue& value) {
  const ir::Op& op = model.kernel[write];
  const Type type = model.kernel.access_type(op);
  const std::optional<ImageFormat> format = ir::format_in_force(ir::image_of(model.kernel, op));
  if (!format || !ir::is_float(type) || value.is_unreached()) return value;
  const fp_models::Envelope envelope = model.envelope(write);
  if (ir::is_normalised(*format)) {
    const AbstractValue fact = written_level(type, *format, envelope.is_inexact(), value);
    return copies_level(model.kernel, op, *format, value.gap) ? fact_of(type, fact.range, 0) : fact;
  }
  if (ir::channel_of(*format).type != type) return written_half(type, envelope.truncates, value);
  return envelope.flushes ? flushed(type, least_normal(type), value) : value;
}

}  // namespace cldrift::bounds
