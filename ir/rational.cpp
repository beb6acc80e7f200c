#include "ir/rational.h"

#include <cmath>
#include <string>

namespace cldrift::ir {
namespace {

constexpr int part_bits = 64;

long bits_in(const mpz_class& whole) { return static_cast<long>(mpz_sizeinbase(whole.get_mpz_t(), 2)); }

}  // namespace

Rational exactly(Real value) {
  int exponent = 0;
  const Real significand = std::ldexp(std::frexp(std::fabs(value), &exponent), part_bits);
  Rational exact(static_cast<unsigned long>(significand));
  if (exponent >= part_bits)
    exact <<= static_cast<mp_bitcnt_t>(exponent - part_bits);
  else
    exact >>= static_cast<mp_bitcnt_t>(part_bits - exponent);
  return value < 0 ? -exact : exact;
}

Rational exact_decimal(std::string_view text) {
  const std::size_t mark = text.find_first_of("eE");
  std::string digits(text.substr(0, mark));
  long exponent = mark == std::string_view::npos ? 0 : std::stol(std::string(text.substr(mark + 1)));
  if (const std::size_t point = digits.find('.'); point != std::string::npos) {
    digits.erase(point, 1);
    exponent -= static_cast<long>(digits.size() - point);
  }
  mpz_class power;
  mpz_ui_pow_ui(power.get_mpz_t(), 10, static_cast<unsigned long>(std::abs(exponent)));
  const Rational whole(mpz_class(digits, 10));
  return exponent < 0 ? Rational(whole / power) : Rational(whole * power);
}

std::vector<Real> parts_of(const Rational& value) {
  const long scale = bits_in(value.get_den()) - 1;
  std::vector<Real> parts;
  for (mpz_class left = abs(value.get_num()); left != 0;) {
    const long shift = std::max(bits_in(left) - part_bits, 0L);
    const mpz_class top = left >> static_cast<mp_bitcnt_t>(shift);
    parts.push_back(sgn(value) *
                    std::ldexp(static_cast<Real>(top.get_ui()), static_cast<int>(shift - scale)));
    left -= top << static_cast<mp_bitcnt_t>(shift);
  }
  return parts;
}

}  // namespace cldrift::ir
