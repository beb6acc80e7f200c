#include "tests/math/inputs.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>

namespace cldrift::math {
namespace {

template <class Real>
class Chooser {
  using Limits = std::numeric_limits<Real>;
  static constexpr int digits = Limits::digits;
  static constexpr int top = Limits::max_exponent;
  static constexpr Real half_pi = std::numbers::pi_v<Real> / 2;
  // The last one, as a double, is the nearest to a multiple of pi / 2.
  static constexpr std::array<Real, 16> specials{0,
                                                 1,
                                                 2,
                                                 3,
                                                 0.5,
                                                 2.5,
                                                 10,
                                                 1 - Limits::epsilon() / 2,
                                                 1 + Limits::epsilon(),
                                                 2 / Limits::epsilon() - 1,
                                                 Limits::denorm_min(),
                                                 Limits::min(),
                                                 Limits::max(),
                                                 Limits::infinity(),
                                                 Limits::quiet_NaN(),
                                                 digits == 24 ? half_pi : 6381956970095103.0 * 0x1p797};

 public:
  explicit Chooser(std::uint64_t number) : number_(number), state_(scramble(number + 1)) {}

  void choose(const Function& function, std::span<Real> in) {
    const std::size_t count = 2 * specials.size();
    if (number_ < count * count) {
      for (std::size_t i = 0; i < in.size(); ++i)
        in[i] = special(i == 0 ? number_ % count : i == 1 ? number_ / count : below(count));
    } else if (in.size() == 1 || below(4) == 0) {
      for (Real& x : in) x = any();
    } else {
      choose_related(in);
      if (below(2) == 0) aim(function, in);
    }
    if (function.parameters.ends_with('n')) {
      const int n = std::isnan(in[1]) ? 0 : static_cast<int>(std::clamp<double>(in[1], -0x1p31, 0x1p31 - 1));
      in[1] = std::bit_cast<Real>(static_cast<Word<Real>>(std::abs(in[1]) > 0x1p24 ? n ^ below(256) : n));
    }
  }

 private:
  std::uint64_t next() { return scramble(++state_); }
  int below(int limit) { return next() % limit; }
  int within(int limit) { return below(2 * limit + 1) - limit; }
  Real either_sign(Real x) { return below(2) ? x : -x; }
  Real fraction() { return static_cast<Real>(next() * 0x1p-64L); }
  static Real special(std::size_t index) { return index % 2 ? -specials[index / 2] : specials[index / 2]; }

  // A neighbour, from a few ulps to a few percent away.
  Real near(Real x) {
    const Word<Real> step = next() >> (63 - below(below(2) ? 3 : digits - 4));
    return std::bit_cast<Real>(below(2) ? std::bit_cast<Word<Real>>(x) + step
                                        : std::bit_cast<Word<Real>>(x) - step);
  }

  // Some have few digits, which makes ties and exact results.
  Real of_size(int exponent) {
    const int kept = below(4) ? digits : 1 + below(digits);
    return either_sign(std::ldexp(std::floor(std::ldexp(1 + fraction(), kept - 1)), exponent - kept + 1));
  }

  // Where exponentials overflow, become subnormal and vanish.
  Real range_limit() {
    const std::array<Real, 4> powers{top, top + 1, top - 2, top + digits - 2};
    const Real power = powers[below(4)];
    const std::array<Real, 4> limits{power, power * std::numbers::ln2_v<Real>,
                                     power * Real(0.30102999566398120),
                                     std::sqrt(power * std::numbers::ln2_v<Real> - Real(3.5))};
    return limits[below(4)];
  }

  Real any() {
    switch (below(12)) {
      case 0:
      case 1: return std::bit_cast<Real>(static_cast<Word<Real>>(next()));
      case 2: return of_size(within(70));
      case 3: return either_sign(near(std::ldexp(Real(1), within(below(2) ? 2 : top))));
      case 4:
        return either_sign(near((1 + (next() >> (30 + below(34)))) * (std::numbers::pi_v<long double> / 4)));
      case 5: return near(within(below(2) ? 6 : 2 * top) * std::numbers::ln2_v<Real> / 2);
      case 6: return either_sign(near(range_limit()));
      case 7: return below(8) ? near(std::ldexp(std::numbers::sqrt2_v<Real>, within(2))) : special(below(32));
      case 8: return either_sign(fraction());
      default: return of_size(below(14) - 4);
    }
  }

  // Arguments of about one size, which is often where they or their products leave the normal range.
  void choose_related(std::span<Real> in) {
    const std::array sizes{
        0, 0, within(top), top - 2, within(digits) - top / 2, top / 2, below(2 * digits) - top};
    const int size = sizes[below(sizes.size())];
    const std::array spreads{1, 3, digits, top};
    const int spread = spreads[below(spreads.size())];
    for (Real& x : in) x = below(16) ? of_size(size + within(spread)) : 0;
  }

  // A quotient that misses a midpoint by as little as it can: midpoint * b = a * 2^(digits + 1) + miss.
  void aim_at_midpoint(std::span<Real> in) {
    const std::uint64_t b = next() >> (64 - digits) | std::uint64_t{1} << (digits - 1) | 1;
    std::uint64_t inverse = b;
    for (int step = 0; step < 5; ++step) inverse *= 2 - b * inverse;
    const std::uint64_t midpoint = inverse * (2 * within(3) + 1) % (std::uint64_t{2} << digits);
    const int size = within(below(2) ? 4 : top) - digits;
    in[0] = either_sign(
        std::ldexp(std::rint(std::ldexp(static_cast<long double>(midpoint) * b, -digits - 1)), size));
    in[1] = either_sign(std::ldexp(b, size + within(below(2) ? 4 : top)));
  }

  // A power anywhere in the range, and often near its ends, where the logarithm's error counts most.
  void aim_at_power(std::span<Real> in) {
    in[0] = below(3) == 0 ? near(1) : std::abs(of_size(within(below(2) ? 1 : top - 2)));
    int exponent = 0;
    const Real m = std::frexp(in[0] * std::numbers::sqrt2_v<Real>, &exponent) * std::numbers::sqrt2_v<Real>;
    const Real logarithm = exponent - 1 + 2 * std::numbers::log2e_v<Real> * (m - 1) / (m + 1);
    in[1] = either_sign(below(2) ? near(top) : top * fraction()) / logarithm;
    if (below(4) != 0) return;
    in[0] = -in[0];
    in[1] = std::rint(in[1]);
  }

  // Moves related arguments to where the function is hard to get right.
  void aim(const Function& function, std::span<Real> in) {
    const int width = function.width;
    if (function.name == "divide") {
      aim_at_midpoint(in);
    } else if (function.name.starts_with("pow")) {
      aim_at_power(in);
    } else if (function.name == "mix") {
      in[2] = fraction();
    } else if (function.name == "smoothstep") {
      if (in[0] > in[1]) std::swap(in[0], in[1]);
      in[2] = in[0] + (in[1] - in[0]) * fraction();
    } else if (function.name == "dot" && width > 1) {
      in[width] = near(in[1]);
      in[width + 1] = -near(in[0]);
    } else if (function.parameters.size() == 2) {
      const Real factor = width == 1 ? std::ldexp(Real(1), within(1)) : 1;
      for (int lane = 0; lane < width; ++lane) in[width + lane] = near(in[lane]) * factor;
    }
  }

  std::uint64_t number_;
  std::uint64_t state_;
};

}  // namespace

template <class Real>
void choose_inputs(const Function& function, std::uint64_t number, std::span<Real> in) {
  Chooser<Real>(number).choose(function, in);
}

template void choose_inputs(const Function&, std::uint64_t, std::span<float>);
template void choose_inputs(const Function&, std::uint64_t, std::span<double>);

}  // namespace cldrift::math
