#include "tests/math/truth.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <map>
#include <numbers>

#include "tests/math/inputs.h"

namespace cldrift::math {
namespace {

static_assert(std::numeric_limits<long double>::digits >= 64);
constexpr double wrong = std::numeric_limits<double>::infinity();

template <class Real>
struct Oracle {
  using Limits = std::numeric_limits<Real>;
  using Wide = std::conditional_t<sizeof(Real) == 4, double, long double>;
  using In = std::span<const Wide>;

  struct Truth {
    Truth(Wide result) : value(result) {}
    Truth(Wide result, Wide size) : value(result), scale(size) {}

    Wide value;
    Wide scale =
        -1;  // if it is not negative, the error counts in ulps of this; if it is infinite, any result will do
  };
  using Formula = Truth (*)(In x, int lane);

  static constexpr Wide pi = std::numbers::pi_v<Wide>;

  static Truth undefined() { return {0, wrong}; }

  static Wide norm(In x) {
    Wide sum = 0;
    for (const Wide lane : x) sum += lane * lane;
    return std::sqrt(sum);
  }

  static Truth distance(In x, int /*lane*/) {
    std::array<Wide, 4> difference{};
    for (std::size_t i = 0; i < x.size() / 2; ++i) difference[i] = x[i] - x[x.size() / 2 + i];
    return norm(difference);
  }

  static Truth dot(In x, int /*lane*/) {
    Wide sum = 0;
    Wide largest = 0;
    for (std::size_t i = 0; i < x.size() / 2; ++i) {
      sum += x[i] * x[x.size() / 2 + i];
      largest = std::max(largest, std::abs(x[i] * x[x.size() / 2 + i]));
    }
    return largest > Limits::max() / 4 ? undefined() : Truth(sum, largest);
  }

  static Truth cross(In x, int lane) {
    if (lane == 3) return 0;
    const In y = x.subspan(x.size() / 2);
    const int i = (lane + 1) % 3;
    const int j = (lane + 2) % 3;
    return dot(std::array{x[i], -x[j], y[j], y[i]}, 0);
  }

  static Truth normalize(In x, int lane) {
    const Wide length = norm(x);
    if (length == 0) return x[lane];
    if (!std::isinf(length)) return x[lane] / length;
    const Wide infinite = std::ranges::count_if(x, [](Wide value) { return std::isinf(value); });
    return std::copysign(std::isinf(x[lane]) ? 1 / std::sqrt(infinite) : 0, x[lane]);
  }

  // The angle is brought near zero before it meets pi. A whole number gives a zero of its own sign.
  static Wide sinpi(Wide x) {
    const Wide rest = std::remainder(x, Wide(1));
    if (rest == 0) return std::copysign(Wide(0), x);
    return std::fmod(x - rest, Wide(2)) == 0 ? std::sin(pi * rest) : -std::sin(pi * rest);
  }

  static Wide cospi(Wide x) { return sinpi(Wide(0.5) - std::abs(std::remainder(x, Wide(2)))); }

  static bool is_below(Wide a, Wide b) { return a < b || (a == b && std::signbit(a)); }

  static Truth powr(In x, int /*lane*/) {
    if (x[0] < 0 || std::isnan(x[1] * std::log(std::abs(x[0])))) return Limits::quiet_NaN();
    return std::pow(std::abs(x[0]), x[1]);
  }

  // A difference of the ends may be dropped if it is subnormal, so an ulp counts as the least normal number
  // at least.
  static Truth mix(In x, int /*lane*/) {
    const Wide larger =
        std::max<Wide>({std::abs(x[0]), std::abs(x[1]), 2 * Limits::min() / Limits::epsilon()});
    if (!(x[2] >= 0 && x[2] <= 1) || larger > Limits::max() / 2) return undefined();
    return {x[0] + (x[1] - x[0]) * x[2], larger};
  }

  static Truth smoothstep(In x, int /*lane*/) {
    if (!(x[0] < x[1]) || std::isinf(x[1] - x[0]) || std::isnan(x[2])) return undefined();
    const Wide t = std::clamp<Wide>((x[2] - x[0]) / (x[1] - x[0]), 0, 1);
    return {t * t * (3 - 2 * t), 1};
  }

  static Formula formula_of(const std::string& name) {
    const std::map<std::string, Formula> formulas{
        {"divide", [](In x, int) -> Truth { return x[0] / x[1]; }},
        {"sqrt", [](In x, int) -> Truth { return std::sqrt(x[0]); }},
        {"rsqrt", [](In x, int) -> Truth { return 1 / std::sqrt(x[0]); }},
        {"cbrt", [](In x, int) -> Truth { return std::cbrt(x[0]); }},
        {"hypot", [](In x, int) -> Truth { return std::hypot(x[0], x[1]); }},
        {"exp", [](In x, int) -> Truth { return std::exp(x[0]); }},
        {"exp2", [](In x, int) -> Truth { return std::exp2(x[0]); }},
        {"exp10", [](In x, int) -> Truth { return std::pow(Wide(10), x[0]); }},
        {"expm1", [](In x, int) -> Truth { return std::expm1(x[0]); }},
        {"log", [](In x, int) -> Truth { return std::log(x[0]); }},
        {"log2", [](In x, int) -> Truth { return std::log2(x[0]); }},
        {"log10", [](In x, int) -> Truth { return std::log10(x[0]); }},
        {"log1p", [](In x, int) -> Truth { return std::log1p(x[0]); }},
        {"pow", [](In x, int) -> Truth { return std::pow(x[0], x[1]); }},
        {"pown", [](In x, int) -> Truth { return std::pow(x[0], x[1]); }},
        {"sin", [](In x, int) -> Truth { return std::sin(x[0]); }},
        {"cos", [](In x, int) -> Truth { return std::cos(x[0]); }},
        {"sincos", [](In x, int lane) -> Truth { return lane == 0 ? std::sin(x[0]) : std::cos(x[0]); }},
        {"tan", [](In x, int) -> Truth { return std::tan(x[0]); }},
        {"asin", [](In x, int) -> Truth { return std::asin(x[0]); }},
        {"acos", [](In x, int) -> Truth { return std::acos(x[0]); }},
        {"atan", [](In x, int) -> Truth { return std::atan(x[0]); }},
        {"atan2", [](In x, int) -> Truth { return std::atan2(x[0], x[1]); }},
        {"sinpi", [](In x, int) -> Truth { return sinpi(x[0]); }},
        {"cospi", [](In x, int) -> Truth { return cospi(x[0]); }},
        {"tanpi", [](In x, int) -> Truth { return sinpi(x[0]) / cospi(x[0]); }},
        {"asinpi", [](In x, int) -> Truth { return std::asin(x[0]) / pi; }},
        {"acospi", [](In x, int) -> Truth { return std::acos(x[0]) / pi; }},
        {"atanpi", [](In x, int) -> Truth { return std::atan(x[0]) / pi; }},
        {"atan2pi", [](In x, int) -> Truth { return std::atan2(x[0], x[1]) / pi; }},
        {"asinh", [](In x, int) -> Truth { return std::asinh(x[0]); }},
        {"acosh", [](In x, int) -> Truth { return std::acosh(x[0]); }},
        {"atanh", [](In x, int) -> Truth { return std::atanh(x[0]); }},
        {"sinh", [](In x, int) -> Truth { return std::sinh(x[0]); }},
        {"cosh", [](In x, int) -> Truth { return std::cosh(x[0]); }},
        {"tanh", [](In x, int) -> Truth { return std::tanh(x[0]); }},
        {"erf", [](In x, int) -> Truth { return std::erf(x[0]); }},
        {"erfc", [](In x, int) -> Truth { return std::erfc(x[0]); }},
        {"length", [](In x, int) -> Truth { return norm(x); }},
        {"fmin", [](In x, int) -> Truth { return is_below(x[0], x[1]) || std::isnan(x[1]) ? x[0] : x[1]; }},
        {"fmax", [](In x, int) -> Truth { return is_below(x[1], x[0]) || std::isnan(x[1]) ? x[0] : x[1]; }},
        {"powr", powr},
        {"dot", dot},
        {"cross", cross},
        {"distance", distance},
        {"normalize", normalize},
        {"mix", mix},
        {"smoothstep", smoothstep}};
    return formulas.at(name);
  }

  // The gap between the numbers round a size. At a power of two it is the smaller gap, as OpenCL defines it.
  static Wide ulp(Wide size) {
    const Real normal = std::clamp<Wide>(size, Limits::min(), Limits::max());
    const Wide power = std::bit_cast<Real>(std::bit_cast<Word<Real>>(normal) &
                                           std::bit_cast<Word<Real>>(Limits::infinity()));
    return (size <= power && power > Limits::min() ? power / 2 : power) * Limits::epsilon();
  }

  static bool same_bits(Real a, Real b) {
    return std::bit_cast<Word<Real>>(a) == std::bit_cast<Word<Real>>(b);
  }

  // A result is prescribed if an argument is zero or infinite.
  static double error(Real result, Truth truth, bool is_prescribed) {
    if (std::isnan(result) && !same_bits(result, Limits::quiet_NaN())) return wrong;
    if (std::isinf(truth.scale)) return 0;
    if (std::isnan(truth.value) || std::isnan(result))
      return std::isnan(truth.value) == std::isnan(result) ? 0 : wrong;
    const Wide size = std::abs(truth.value);
    if (truth.scale < 0) {
      if (std::signbit(result) != std::signbit(truth.value)) return wrong;
      if (is_prescribed || size == 0 || std::isinf(size))
        return result == static_cast<Real>(truth.value) ? 0 : wrong;
    }
    const Wide unit = ulp(truth.scale < 0 ? size : truth.scale);
    if (std::isinf(result)) return std::max<Wide>(Limits::max() + unit - size, 0) / unit;
    if (result == 0 && sizeof(Real) == 4) return std::max<Wide>(size - Limits::min(), 0) / unit;
    return std::abs(result - truth.value) / unit;
  }

  explicit Oracle(const Function& function)
      : formula(formula_of(function.name)),
        flushes(function.flushes),
        takes_int(function.parameters.ends_with('n')) {}

  double operator()(std::span<const Real> in, std::span<const Real> out) const {
    std::array<Wide, 8> x{};
    bool is_prescribed = false;
    for (std::size_t i = 0; i < in.size(); ++i) {
      x[i] = in[i];
      if (takes_int && i == 1) {
        x[i] = static_cast<int>(std::bit_cast<Word<Real>>(in[i]));
      } else if (sizeof(Real) == 4 && std::fpclassify(in[i]) == FP_SUBNORMAL) {
        if (!flushes) return 0;
        x[i] = std::copysign(Wide(0), x[i]);
      }
      is_prescribed = is_prescribed || (in.size() <= 2 && (x[i] == 0 || std::isinf(x[i])));
    }
    double largest = 0;
    for (std::size_t lane = 0; lane < out.size(); ++lane) {
      if (flushes && std::fpclassify(out[lane]) == FP_SUBNORMAL) return wrong;
      largest = std::max(largest, error(out[lane], formula(In(x).first(in.size()), lane), is_prescribed));
    }
    return largest;
  }

  Formula formula;
  bool flushes;
  bool takes_int;
};

}  // namespace

template <class Real>
Judge<Real> judge_of(const Function& function) {
  return Oracle<Real>(function);
}

template Judge<float> judge_of(const Function&);
template Judge<double> judge_of(const Function&);

}  // namespace cldrift::math
