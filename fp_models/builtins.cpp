#include "fp_models/builtins.h"

#include <algorithm>

namespace cldrift::fp_models {
namespace {

constexpr Builtin exact(std::string_view name) { return {name}; }

constexpr Builtin within(std::string_view name, std::array<float, 3> ulps, Rule relaxed = Rule::exact,
                         float relaxed_ulps = 8192) {
  return {.name = name, .rule = Rule::ulps, .ulps = ulps, .relaxed = relaxed, .relaxed_ulps = relaxed_ulps};
}

constexpr Builtin geometric(std::string_view name, std::array<float, 3> ulps, float per_lane) {
  return {.name = name, .rule = Rule::ulps, .ulps = ulps, .per_lane = per_lane};
}

constexpr Builtin fast(std::string_view name, float ulps, float per_lane) {
  return {.name = name,
          .rule = Rule::fast_norm,
          .ulps = {ulps},
          .per_lane = per_lane,
          .family = Family::half,
          .computes = name.substr(5)};
}

constexpr Builtin half(std::string_view name, Rule rule = Rule::ulps) {
  return {.name = name, .rule = rule, .ulps = {8192}, .family = Family::half, .computes = name.substr(5)};
}

constexpr Builtin native(std::string_view name) {
  return {.name = name, .rule = Rule::unbounded, .family = Family::native, .computes = name.substr(7)};
}

// OpenCL C, "Relative Error as ULPs": the full profile's tables, and the one for unsafe math.
// A name with a dot is the second result of that function.
// clang-format off
constexpr std::array table{
    within("divide", {2.5, 0, 1}, Rule::quotient, 2.5),
    within("sqrt", {3, 0, 1.5}),
    within("rsqrt", {2, 2, 1}),
    within("cbrt", {2, 2, 2}, Rule::formula),
    within("hypot", {4, 4, 2}),
    within("degrees", {2, 2, 2}),
    within("radians", {2, 2, 2}),
    within("exp", {3, 3, 2}, Rule::exponential, 3),
    within("exp2", {3, 3, 2}, Rule::exponential, 3),
    within("exp10", {3, 3, 2}, Rule::formula),
    within("expm1", {3, 3, 2}, Rule::formula),
    within("log", {3, 3, 2}, Rule::logarithm, 3),
    within("log2", {3, 3, 2}, Rule::logarithm, 3),
    within("log10", {3, 3, 2}, Rule::logarithm, 3),
    within("log1p", {2, 2, 2}, Rule::formula),
    within("pow", {16, 16, 4}, Rule::formula),
    within("pown", {16, 16, 4}, Rule::formula),
    within("powr", {16, 16, 4}, Rule::formula),
    within("rootn", {16, 16, 4}, Rule::formula),
    within("sin", {4, 4, 2}, Rule::trig),
    within("cos", {4, 4, 2}, Rule::trig),
    within("tan", {5, 5, 2.5}, Rule::formula),
    within("sinpi", {4, 4, 2}, Rule::trig_pi),
    within("cospi", {4, 4, 2}, Rule::trig_pi),
    within("tanpi", {6, 6, 2}, Rule::formula),
    within("asin", {4, 4, 2}, Rule::ulps, 4096),
    within("acos", {4, 4, 2}, Rule::ulps, 4096),
    within("atan", {5, 5, 2}, Rule::ulps, 4096),
    within("atan2", {6, 6, 2}, Rule::formula),
    within("asinpi", {5, 5, 2}, Rule::formula),
    within("acospi", {5, 5, 2}, Rule::formula),
    within("atanpi", {5, 5, 2}, Rule::formula),
    within("atan2pi", {6, 6, 2}, Rule::formula),
    within("sinh", {4, 4, 2}, Rule::formula),
    within("cosh", {4, 4, 2}, Rule::formula),
    within("tanh", {5, 5, 2}, Rule::formula),
    within("asinh", {4, 4, 2}, Rule::formula),
    within("acosh", {4, 4, 2}, Rule::formula),
    within("atanh", {5, 5, 2}, Rule::formula),
    within("erf", {16, 16, 4}),
    within("erfc", {16, 16, 4}),
    within("tgamma", {16, 16, 4}),
    Builtin{"lgamma", Rule::unbounded},

    Builtin{"dot", Rule::products},
    Builtin{"cross", Rule::products},
    Builtin{"mix", Rule::mix},
    Builtin{"smoothstep", Rule::smoothstep},
    geometric("length", {2.75, 5.5, 0.25}, 0.5),
    geometric("distance", {2.5, 5.5, 0}, 2),
    geometric("normalize", {2, 4.5, 1}, 1),
    fast("fast_length", 8191.5, 1),
    fast("fast_distance", 8191.5, 2),
    fast("fast_normalize", 8192, 1),

    // `mad` is one of two formulas; `min`, `max` and `clamp` are exact where they are defined.
    exact("mad"), exact("min"), exact("max"), exact("clamp"),
    exact("sign"), exact("fdim"), exact("maxmag"), exact("minmag"), exact("fract"), exact("modf"),
    exact("fmod"), exact("remainder"), exact("remquo.quotient"), exact("ldexp"), exact("frexp"),
    exact("frexp.exponent"), exact("ilogb"), exact("logb"), exact("nextafter"), exact("nan"), exact("lgamma_r.sign"),

    half("half_sin", Rule::half_trig), half("half_cos", Rule::half_trig), half("half_tan", Rule::half_trig),
    half("half_divide"), half("half_recip"), half("half_sqrt"), half("half_rsqrt"), half("half_powr"),
    half("half_exp"), half("half_exp2"), half("half_exp10"), half("half_log"), half("half_log2"), half("half_log10"),

    native("native_sin"), native("native_cos"), native("native_tan"),
    native("native_divide"), native("native_recip"), native("native_sqrt"), native("native_rsqrt"), native("native_powr"),
    native("native_exp"), native("native_exp2"), native("native_exp10"),
    native("native_log"), native("native_log2"), native("native_log10"),
};
// clang-format on

}  // namespace

const Builtin* find_builtin(std::string_view name) {
  const auto* found = std::ranges::find(table, name, &Builtin::name);
  return found != table.end() ? found : nullptr;
}

std::span<const Builtin> all_builtins() { return table; }

unsigned lanes_of(const ir::Op& op) {
  const auto count = static_cast<unsigned>(op.args.size());
  if (op.name == "dot" || op.name == "cross" || op.name.ends_with("distance")) return count / 2;
  return op.name.ends_with("length") || op.name.ends_with("normalize") ? count : 1;
}

}  // namespace cldrift::fp_models
