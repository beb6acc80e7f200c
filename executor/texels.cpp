#include "executor/texels.h"

#include <cmath>

#include "ir/texel.h"

namespace cldrift::executor {
namespace {

using ir::Bits;
using ir::Real;
using ir::Type;

// Of a level, and within `ir::texel_write_levels` with the half level of rounding.
constexpr Real bias = 0.0625;

Bits flushed(Type type, fp_models::Behaviour how, Bits bits) {
  return how.has(fp_models::flushes) && ir::is_subnormal(type, bits) ? bits & ir::sign_bit(type) : bits;
}

}  // namespace

Bits read_texel(const ir::Object& image, fp_models::Behaviour how, Bits held) {
  const std::optional<ir::ImageFormat> format = ir::format_in_force(image);
  if (!format) return held;
  const Type type = image.layout.fields[0].scalar.type;
  if (format == ir::exact_format(image)) return flushed(type, how, held);
  const Real value = ir::held_value(*format, ir::float_value(type, held));
  const Bits nearest = ir::round_to(type, value);
  if (!ir::is_normalised(*format) || std::abs(how.ulps) != 1 || value == std::trunc(value)) return nearest;
  const Bits moved = ir::from_rank(type, ir::rank_of(type, nearest) + how.ulps);
  const Real error = std::fabs(ir::float_value(type, moved) - value);
  return error < ir::texel_read_ulps * ir::ulp_at(type, value) ? moved : nearest;
}

Bits written_texel(const ir::Object& image, fp_models::Behaviour how, Bits value) {
  const std::optional<ir::ImageFormat> format = ir::format_in_force(image);
  if (!format) return value;
  const Type type = image.layout.fields[0].scalar.type;
  if (format == ir::exact_format(image)) return flushed(type, how, value);
  const ir::Scalar channel = ir::channel_of(*format);
  const Real number = ir::float_value(type, value);
  if (!ir::is_normalised(*format)) {
    const Bits half =
        ir::round_to(channel.type, number,
                     how.has(fp_models::truncates) ? ir::Rounding::toward_zero : ir::Rounding::nearest);
    return ir::round_to(type, channel.value(flushed(channel.type, how, half)));
  }
  const Real scaled = ir::rounded_value(Type::f32, number * channel.highest()) + how.ulps * bias;
  return ir::round_to(type, channel.value(channel.bits(std::isnan(scaled) ? 0 : scaled)) / channel.highest());
}

}  // namespace cldrift::executor
