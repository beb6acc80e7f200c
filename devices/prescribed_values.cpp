// The table of prescribed values.
#include <limits>

#include <llvm/ADT/StringExtras.h>

#include "devices/prescribed.h"

namespace cldrift::devices {
namespace {

constexpr double inf = std::numeric_limits<double>::infinity();
constexpr double nan = std::numeric_limits<double>::quiet_NaN();

// A number in a row. A row with `both` or `opposite` stands for two: that is the specification's ± and ∓.
struct Entry {
  double value;
  int sign = 0;

  Entry(double number) : value(number) {}  // NOLINT(google-explicit-constructor): so that rows stay short
};
Entry with_sign(Entry entry, int sign) {
  entry.sign = sign;
  return entry;
}
Entry both(double value) { return with_sign(value, 1); }
Entry opposite(double value) { return with_sign(value, -1); }

struct Row {
  std::string_view functions;
  std::vector<Entry> arguments;
  Entry result;
};

// OpenCL C, "Edge Case Behavior", which adds to section F.9 of C99; and the definitions of fmin, fmax, clamp
// and sign. Where a rule covers many arguments, a row has one of each kind. Results that are rounded, such as
// pi, and subnormal ones, which a device may flush, are left out.
// clang-format off
std::vector<Row> smooth_functions() {
  return {
    {"acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos cosh cospi erf erfc exp exp2 exp10 "
     "expm1 fabs floor fract fract.whole frexp lgamma log log10 log1p log2 logb modf modf.whole rint round sin "
     "sinh sinpi sqrt tan tanh tanpi tgamma trunc", {nan}, nan},
    {"asin asinh asinpi atan atanh atanpi cbrt ceil erf expm1 floor fract fract.whole frexp log1p modf "
     "modf.whole rint round sign sin sinh sinpi sqrt tan tanh tanpi trunc", {both(0)}, both(0)},
    {"asinh cbrt ceil floor fract.whole frexp modf.whole rint round sinh trunc", {both(inf)}, both(inf)},
    {"cos cosh cospi exp exp2", {both(0)}, 1},
    {"cos cospi sin sinpi tan tanpi", {both(inf)}, nan},

    {"acos acosh acospi lgamma log log10 log2", {1}, 0},
    {"acos acospi asin asinpi atanh", {both(2)}, nan},
    {"acosh", {0.5}, nan},
    {"atanh", {both(1)}, both(inf)},
    {"atanpi", {both(inf)}, both(0.5)},
    {"erf tanh", {both(inf)}, both(1)},
    {"erfc", {-inf}, 2},
    {"erfc", {inf}, 0},
    {"cosh fabs lgamma logb", {both(inf)}, inf},
    {"fabs", {both(0)}, 0},

    {"cospi", {both(0.5)}, 0},
    {"cospi", {both(1.5)}, 0},
    {"sinpi", {both(1)}, both(0)},
    {"sinpi tanpi", {both(2)}, both(0)},
    {"sinpi", {both(3)}, both(0)},
    {"tanpi", {both(1)}, opposite(0)},
    {"tanpi", {both(3)}, opposite(0)},
    {"tanpi", {both(0.5)}, both(inf)},
    {"tanpi", {both(1.5)}, opposite(inf)},

    {"atan2 atan2pi", {both(0), 0}, both(0)},
    {"atan2 atan2pi", {both(0), 2.5}, both(0)},
    {"atan2 atan2pi", {both(2.5), inf}, both(0)},
    {"atan2pi", {both(0), -0.0}, both(1)},
    {"atan2pi", {both(0), -2.5}, both(1)},
    {"atan2pi", {both(2.5), 0}, both(0.5)},
    {"atan2pi", {both(2.5), -0.0}, both(0.5)},
    {"atan2pi", {both(2.5), -inf}, both(1)},
    {"atan2pi", {both(inf), 2.5}, both(0.5)},
    {"atan2pi", {both(inf), -inf}, both(0.75)},
    {"atan2pi", {both(inf), inf}, both(0.25)},

    {"acosh exp exp2 exp10 expm1 log log10 log1p log2 sqrt tgamma", {inf}, inf},
    {"exp exp2 exp10", {-inf}, 0},
    {"expm1", {-inf}, -1},
    {"log log10 log2 logb", {both(0)}, -inf},
    {"log log10 log1p log2 sqrt", {-2.5}, nan},
    {"log log10 log1p log2 sqrt tgamma", {-inf}, nan},
    {"log1p", {-1}, -inf},
    {"lgamma", {2}, 0},
    {"lgamma", {both(0)}, inf},
    {"lgamma", {-2}, inf},
    {"lgamma_r.sign", {both(0)}, 0},
    {"lgamma_r.sign", {-2}, 0},
    {"tgamma", {both(0)}, both(inf)},
    {"tgamma", {-2}, nan},
  };
}

std::vector<Row> powers() {
  return {
    {"pow pown rootn", {both(0), -3}, both(inf)},
    {"pow pown powr rootn", {both(0), -2}, inf},
    {"pow pown rootn", {both(0), 3}, both(0)},
    {"pow pown powr rootn", {both(0), 2}, 0},
    {"pow powr", {both(0), -2.5}, inf},
    {"pow powr", {both(0), 2.5}, 0},
    {"pow powr", {both(0), -inf}, inf},
    {"pow pown", {both(0), 0}, 1},
    {"pow pown", {both(2.5), 0}, 1},
    {"pow pown", {both(inf), 0}, 1},
    {"pow pown", {nan, 0}, 1},
    {"pow powr", {1, both(2.5)}, 1},
    {"pow", {1, nan}, 1},
    {"pow", {1, both(inf)}, 1},
    {"pow", {-1, both(inf)}, 1},
    {"pow powr", {-2.5, 0.5}, nan},
    {"pow", {both(0.5), -inf}, inf},
    {"pow", {both(2.5), -inf}, 0},
    {"pow", {both(0.5), inf}, 0},
    {"pow", {both(2.5), inf}, inf},
    {"pow", {both(inf), -3}, both(0)},
    {"pow", {both(inf), -2}, 0},
    {"pow", {both(inf), 3}, both(inf)},
    {"pow", {both(inf), 2}, inf},
    {"powr", {2.5, both(0)}, 1},
    {"powr rootn", {-2.5, 2}, nan},
    {"powr", {both(0), 0}, nan},
    {"powr", {inf, both(0)}, nan},
    {"powr", {1, both(inf)}, nan},
    {"powr", {1, nan}, nan},
    {"powr", {nan, 0}, nan},
    {"rootn", {2.5, 0}, nan},
  };
}

std::vector<Row> other_functions() {
  return {
    {"ceil rint round trunc", {-0.25}, -0.0},
    {"ceil rint trunc", {-0.5}, -0.0},
    {"fract modf", {both(inf)}, both(0)},
    {"frexp.exponent", {both(0)}, 0},
    {"frexp.exponent", {both(inf)}, 0},
    {"frexp.exponent sign", {nan}, 0},
    {"ldexp", {both(0), 3}, both(0)},
    {"ldexp", {both(inf), -3}, both(inf)},
    {"ldexp", {both(2.5), 0}, both(2.5)},

    {"atan2 atan2pi fdim fmod hypot pow powr remainder remquo", {nan, 2.5}, nan},
    {"atan2 atan2pi fdim fmod hypot pow powr remainder remquo", {2.5, nan}, nan},
    {"fmod", {both(0), 2.5}, both(0)},
    {"fmod", {both(0), nan}, nan},
    {"fmod", {both(2.5), inf}, both(2.5)},
    {"fmod remainder remquo", {both(inf), 2.5}, nan},
    {"fmod remainder remquo", {2.5, both(0)}, nan},
    {"remquo.quotient", {both(inf), 2.5}, 0},
    {"remquo.quotient", {2.5, both(0)}, 0},
    {"remquo.quotient", {nan, 2.5}, 0},
    {"hypot", {both(2.5), 0}, 2.5},
    {"hypot", {both(inf), 2.5}, inf},
    {"hypot", {both(inf), nan}, inf},
    {"hypot", {nan, both(inf)}, inf},
    {"fma", {inf, 0, 2.5}, nan},
    {"fma", {inf, 2.5, -inf}, nan},
    {"fmax fmin", {nan, both(2.5)}, both(2.5)},
    {"fmax fmin", {both(2.5), nan}, both(2.5)},
    {"fmax fmin", {nan, nan}, nan},
    {"clamp", {nan, 0.5, 2.5}, 0.5},

    // The first lane of the result.
    {"normalize", {both(0)}, both(0)},
    {"normalize", {both(0), 0}, both(0)},
    {"normalize", {both(0), 0, 0}, both(0)},
    {"normalize", {both(0), 0, 0, 0}, both(0)},
    {"normalize", {2.5, nan}, nan},
    {"normalize", {2.5, nan, 2.5}, nan},
    {"normalize", {2.5, nan, 2.5, 2.5}, nan},
    {"normalize", {both(2.5), inf}, both(0)},
    {"normalize", {both(2.5), inf, 2.5}, both(0)},
    {"normalize", {both(2.5), inf, 2.5, 2.5}, both(0)},

    // These are for floats only, and have the edge cases of the functions without the prefix.
    {"half_sin half_sqrt half_tan", {both(0)}, both(0)},
    {"half_cos half_exp half_exp2", {both(0)}, 1},
    {"half_exp half_exp2 half_exp10 half_log half_log10 half_log2 half_sqrt", {inf}, inf},
    {"half_exp half_exp2 half_exp10", {-inf}, 0},
    {"half_log half_log10 half_log2", {1}, 0},
    {"half_log half_log10 half_log2", {both(0)}, -inf},
    {"half_log half_log10 half_log2 half_sqrt", {-2.5}, nan},
    {"half_powr", {both(0), 2.5}, 0},
    {"half_powr", {2.5, both(0)}, 1},
    {"half_powr", {-2.5, 2}, nan},
  };
}
// clang-format on

std::vector<Row> rows() {
  std::vector<Row> all;
  for (const auto part : {smooth_functions, powers, other_functions})
    std::ranges::copy(part(), std::back_inserter(all));
  return all;
}

PrescribedValue value_of(llvm::StringRef function, const Row& row, int sign) {
  const auto number = [&](const Entry& entry) { return entry.sign * sign < 0 ? -entry.value : entry.value; };
  PrescribedValue value{function.str(), {}, number(row.result)};
  std::ranges::transform(row.arguments, std::back_inserter(value.arguments), number);
  return value;
}

}  // namespace

std::vector<PrescribedValue> prescribed_values(std::string_view type) {
  std::vector<PrescribedValue> values;
  for (const Row& row : rows())
    for (const llvm::StringRef function : llvm::split(row.functions, ' ')) {
      if (type != "float" && function.starts_with("half_")) continue;
      values.push_back(value_of(function, row, 1));
      if (std::ranges::any_of(row.arguments, &Entry::sign)) values.push_back(value_of(function, row, -1));
    }
  std::ranges::stable_sort(values, {}, [](const PrescribedValue& value) {
    return std::pair(value.function, value.arguments.size());
  });
  return values;
}

}  // namespace cldrift::devices
