// Scalar types, and the meaning of their bits.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

namespace cldrift::ir {

// The integers, and the floats, are in order of width.
enum class Type : std::uint8_t { none, i1, i8, i16, i32, i64, f16, f32, f64, ptr };
enum class Rounding : std::uint8_t { nearest, toward_zero, up, down, away };  // `away` breaks ties only

// Any scalar, zero-extended.
using Bits = std::uint64_t;

// Holds every 64-bit integer and every double exactly.
using Real = long double;
static_assert(std::numeric_limits<Real>::digits >= 64);
inline constexpr Real infinity = std::numeric_limits<Real>::infinity();

constexpr bool is_float(Type type) { return type == Type::f16 || type == Type::f32 || type == Type::f64; }

inline constexpr std::array<std::uint8_t, 10> type_widths{0, 1, 8, 16, 32, 64, 16, 32, 64, 64};
constexpr unsigned width_of(Type type) { return type_widths[static_cast<std::size_t>(type)]; }

constexpr unsigned size_of(Type type) { return (width_of(type) + 7) / 8; }
constexpr Bits mask_of(Type type) { return static_cast<Bits>((__uint128_t{1} << width_of(type)) - 1); }
constexpr Bits sign_bit(Type type) { return mask_of(type) - (mask_of(type) >> 1); }

constexpr Type integer_type(unsigned width) {
  if (width <= 8) return width == 1 ? Type::i1 : Type::i8;
  if (width <= 32) return width <= 16 ? Type::i16 : Type::i32;
  return Type::i64;
}

constexpr std::int64_t signed_value(Type type, Bits bits) {
  return static_cast<std::int64_t>((bits ^ sign_bit(type)) - sign_bit(type));
}

// An IEEE 754 binary format. Normal magnitudes lie in [2^min_exponent, 2^(max_exponent + 1)).
struct Format {
  int precision;
  int min_exponent;
  int max_exponent;
};

constexpr Format format_of(Type type) {
  if (type == Type::f16) return {11, -14, 15};
  return type == Type::f32 ? Format{24, -126, 127} : Format{53, -1022, 1023};
}

constexpr Bits min_normal_bits(Type type) { return Bits{1} << (format_of(type).precision - 1); }
constexpr Bits infinity_bits(Type type) { return sign_bit(type) - min_normal_bits(type); }
constexpr Bits nan_bits(Type type) { return infinity_bits(type) | (min_normal_bits(type) >> 1); }
constexpr Bits magnitude_bits(Type type, Bits bits) { return bits & (sign_bit(type) - 1); }
constexpr bool is_nan(Type type, Bits bits) { return magnitude_bits(type, bits) > infinity_bits(type); }
constexpr bool is_finite(Type type, Bits bits) { return magnitude_bits(type, bits) < infinity_bits(type); }
constexpr bool is_zero(Type type, Bits bits) { return magnitude_bits(type, bits) == 0; }
constexpr bool is_subnormal(Type type, Bits bits) {
  return !is_zero(type, bits) && magnitude_bits(type, bits) < min_normal_bits(type);
}

// Numbers the floats in order, with both zeros at 0, so that neighbours differ by one.
constexpr std::int64_t rank_of(Type type, Bits bits) {
  const auto magnitude = static_cast<std::int64_t>(magnitude_bits(type, bits));
  return (bits & sign_bit(type)) != 0 ? -magnitude : magnitude;
}
constexpr Bits from_rank(Type type, std::int64_t rank) {
  return rank < 0 ? static_cast<Bits>(-rank) | sign_bit(type) : static_cast<Bits>(rank);
}

inline float as_float(Bits bits) { return std::bit_cast<float>(static_cast<std::uint32_t>(bits)); }
inline double as_double(Bits bits) { return std::bit_cast<double>(bits); }
inline Bits bits_of(float value) { return std::bit_cast<std::uint32_t>(value); }
inline Bits bits_of(double value) { return std::bit_cast<Bits>(value); }

double float_value(Type type, Bits bits);
Real largest_finite(Type type);
// The spacing of `type` around a real number; at a power of two, the smaller one (OpenCL C, 7.4).
Real ulp_at(Type type, Real value);
// Every NaN becomes `nan_bits`.
Bits round_to(Type type, Real value, Rounding rounding = Rounding::nearest);
inline Real rounded_value(Type type, Real value, Rounding rounding = Rounding::nearest) {
  return float_value(type, round_to(type, value, rounding));
}
Real round_to_whole(Real value, Rounding rounding);

// A type as the source declares it: unlike the operations, declarations know their signedness.
struct Scalar {
  Type type = Type::none;
  bool is_signed = false;

  Real value(Bits bits) const;
  Bits bits(Real value) const;  // the nearest; integers saturate
  Real lowest() const;
  Real highest() const;
  // The shortest text that reads back to the same bits.
  std::string show(Bits bits) const;
};

std::string_view name_of(Type type);

}  // namespace cldrift::ir
