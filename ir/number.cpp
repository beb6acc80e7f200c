#include "ir/number.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

namespace cldrift::ir {
namespace {

double half_value(Bits bits) {
  const int exponent = static_cast<int>(bits >> 10) & 31;
  const auto fraction = static_cast<double>(bits & 1023);
  double magnitude =
      (fraction + (exponent == 0 ? 0 : 1024)) * 0x1p-25 * static_cast<double>(1U << std::max(exponent, 1));
  if (exponent == 31) magnitude = fraction == 0 ? HUGE_VAL : std::numeric_limits<double>::quiet_NaN();
  return (bits & sign_bit(Type::f16)) != 0 ? -magnitude : magnitude;
}

std::string show_half(Bits bits) {
  for (int digits = 1;; ++digits) {
    const double shortened = std::stod(fmt::format("{:.{}g}", half_value(bits), digits));
    if (round_to(Type::f16, shortened) == bits) return fmt::format("{}", shortened);
  }
}

}  // namespace

double float_value(Type type, Bits bits) {
  if (type == Type::f32) return as_float(bits);
  return type == Type::f64 ? as_double(bits) : half_value(bits);
}

Real largest_finite(Type type) { return float_value(type, infinity_bits(type) - 1); }

Real ulp_at(Type type, Real value) {
  const Format format = format_of(type);
  int exponent = format.max_exponent + 1;
  if (std::isfinite(value) && std::frexp(std::fabs(value), &exponent) == 0.5L) --exponent;
  if (value == 0) exponent = format.min_exponent;
  return std::ldexp(
      1.0L, std::clamp(exponent - 1, format.min_exponent, format.max_exponent) + 1 - format.precision);
}

// By `rint`, which is one instruction, where the library's other roundings of a long double take ten times as
// long.
Real round_to_whole(Real value, Rounding rounding) {
  const Real near = std::rint(value);
  const auto down = [&] { return std::copysign(near > value ? near - 1 : near, value); };
  const auto up = [&] { return std::copysign(near < value ? near + 1 : near, value); };
  switch (rounding) {
    case Rounding::nearest: return near;
    case Rounding::toward_zero: return value < 0 ? up() : down();
    case Rounding::up: return up();
    case Rounding::down: return down();
    default: return std::round(value);
  }
}

Bits round_to(Type type, Real value, Rounding rounding) {
  if (std::isnan(value)) return nan_bits(type);
  if (rounding == Rounding::nearest && type == Type::f32) return bits_of(static_cast<float>(value));
  if (rounding == Rounding::nearest && type == Type::f64) return bits_of(static_cast<double>(value));
  const Bits sign = std::signbit(value) ? sign_bit(type) : 0;
  if (std::isinf(value)) return sign | infinity_bits(type);
  if (value == 0) return sign;
  const Format format = format_of(type);
  const int exponent = std::max(std::ilogb(value), format.min_exponent);
  if (exponent > format.max_exponent) {
    const bool inward =
        rounding == Rounding::toward_zero || rounding == (sign != 0 ? Rounding::up : Rounding::down);
    return sign | (infinity_bits(type) - (inward ? 1 : 0));
  }
  // A significand that rounds up to the next power of two carries into the exponent by itself.
  const Real significand =
      std::fabs(round_to_whole(std::ldexp(value, format.precision - 1 - exponent), rounding));
  return sign | (static_cast<Bits>(exponent - format.min_exponent) * min_normal_bits(type) +
                 static_cast<Bits>(significand));
}

Real Scalar::value(Bits bits) const {
  if (is_float(type)) return float_value(type, bits);
  return is_signed ? static_cast<Real>(signed_value(type, bits)) : static_cast<Real>(bits);
}

Bits Scalar::bits(Real value) const {
  if (is_float(type)) return round_to(type, value);
  const Real whole = std::isnan(value) ? 0 : std::clamp(std::rint(value), lowest(), highest());
  return (whole < 0 ? static_cast<Bits>(static_cast<std::int64_t>(whole)) : static_cast<Bits>(whole)) &
         mask_of(type);
}

Real Scalar::lowest() const {
  if (is_float(type)) return -largest_finite(type);
  return is_signed ? -static_cast<Real>(sign_bit(type)) : 0;
}

Real Scalar::highest() const {
  if (is_float(type)) return largest_finite(type);
  return static_cast<Real>(is_signed ? sign_bit(type) - 1 : mask_of(type));
}

std::string Scalar::show(Bits bits) const {
  if (type == Type::i1) return bits != 0 ? "true" : "false";
  if (!is_float(type)) return is_signed ? std::to_string(signed_value(type, bits)) : std::to_string(bits);
  if (is_nan(type, bits)) return "nan";
  if (type == Type::f16) return show_half(bits);
  return type == Type::f32 ? fmt::format("{}", as_float(bits)) : fmt::format("{}", as_double(bits));
}

std::string_view name_of(Type type) {
  constexpr std::array names{"none", "i1", "i8", "i16", "i32", "i64", "f16", "f32", "f64", "ptr"};
  return names.at(static_cast<std::size_t>(type));
}

}  // namespace cldrift::ir
