#include "fp_models/builtins.h"

#include <algorithm>
#include <unordered_map>

namespace cldrift::fp_models {
namespace {

// A smooth function of one operand, which is continuous at zero.
constexpr std::uint32_t plain = rounds | hides_zero_sign;
constexpr std::uint32_t limit = selects | representable | picks_zero | hides_zero_sign;
constexpr std::uint32_t part = representable | hides_zero_sign;
constexpr std::uint32_t of_lanes = geometric | hides_zero_sign;
constexpr std::uint32_t of_differences = of_lanes | of_two_vectors | subtracts;

constexpr Builtin exact(std::string_view name, std::uint32_t traits, Condition unspecified = never) {
  return {.name = name, .traits = traits, .unspecified = unspecified};
}

constexpr Builtin within(std::string_view name, std::uint32_t traits, std::array<float, 3> ulps,
                         Rule relaxed = Rule::exact, float relaxed_ulps = 8192) {
  return {.name = name,
          .rule = Rule::ulps,
          .ulps = ulps,
          .relaxed = relaxed,
          .relaxed_ulps = relaxed_ulps,
          .traits = traits};
}

constexpr Builtin by_rule(std::string_view name, std::uint32_t traits, Rule rule,
                          std::array<float, 3> ulps = {}, std::array<float, 3> per_lane = {}) {
  return {.name = name, .rule = rule, .ulps = ulps, .per_lane = per_lane, .traits = traits};
}

constexpr Builtin approximate(Builtin row, Family family) {
  row.family = family;
  row.computes = row.name.substr(row.name.find('_') + 1);
  return row;
}

constexpr Builtin fast(std::string_view name, std::uint32_t traits, float ulps, float per_lane) {
  return approximate(by_rule(name, traits, Rule::fast_norm, {ulps}, {per_lane}), Family::half);
}

constexpr Builtin half(std::string_view name, std::uint32_t traits, Rule rule = Rule::ulps) {
  return approximate(by_rule(name, traits, rule, {8192}), Family::half);
}

constexpr Builtin native(std::string_view name, std::uint32_t traits) {
  return approximate(by_rule(name, traits, Rule::unbounded), Family::native);
}

constexpr Builtin operator|(Builtin row, Curve curve) {
  row.curve = curve;
  return row;
}

// OpenCL C, "Relative Error as ULPs": the full profile's tables, and the one for unsafe math.
// A name with a dot is the second result of that function.
// clang-format off
constexpr std::array table{
    within("divide", quotient, {2.5, 0, 1}, Rule::quotient, 2.5),
    within("sqrt", plain, {3, 0, 1.5}) | Curve::root,
    within("rsqrt", rounds, {2, 2, 1}) | Curve::reciprocal_root,
    within("cbrt", plain, {2, 2, 2}, Rule::formula),
    within("hypot", hides_zero_sign, {4, 4, 2}) | Curve::length,
    within("degrees", plain, {2, 2, 2}),
    within("radians", plain, {2, 2, 2}),
    within("exp", plain | underflows, {3, 3, 2}, Rule::exponential, 3),
    within("exp2", plain | underflows, {3, 3, 2}, Rule::exponential, 3),
    within("exp10", plain | underflows, {3, 3, 2}, Rule::formula),
    within("expm1", plain | underflows, {3, 3, 2}, Rule::formula),
    within("log", plain | exact_zeros, {3, 3, 2}, Rule::logarithm, 3),
    within("log2", plain | exact_zeros, {3, 3, 2}, Rule::logarithm, 3),
    within("log10", plain | exact_zeros, {3, 3, 2}, Rule::logarithm, 3),
    within("log1p", plain, {2, 2, 2}, Rule::formula),
    within("pow", power | underflows, {16, 16, 4}, Rule::formula) | Curve::power,
    within("pown", power | underflows, {16, 16, 4}, Rule::formula) | Curve::power,
    within("powr", power | underflows, {16, 16, 4}, Rule::formula) | Curve::positive_power,
    within("rootn", 0, {16, 16, 4}, Rule::formula),
    within("sin", plain, {4, 4, 2}, Rule::trig) | Curve::sine,
    within("cos", plain, {4, 4, 2}, Rule::trig) | Curve::cosine,
    within("tan", plain, {5, 5, 2.5}, Rule::formula) | Curve::tangent,
    within("sinpi", plain | in_half_turns, {4, 4, 2}, Rule::trig_pi) | Curve::sine,
    within("cospi", plain | in_half_turns, {4, 4, 2}, Rule::trig_pi) | Curve::cosine,
    within("tanpi", plain | in_half_turns, {6, 6, 2}, Rule::formula),
    within("asin", plain, {4, 4, 2}, Rule::ulps, 4096),
    within("acos", plain | exact_zeros, {4, 4, 2}, Rule::ulps, 4096),
    within("atan", plain, {5, 5, 2}, Rule::ulps, 4096),
    within("atan2", rounds, {6, 6, 2}, Rule::formula) | Curve::angle,
    within("asinpi", plain | in_half_turns, {5, 5, 2}, Rule::formula),
    within("acospi", plain | exact_zeros | in_half_turns, {5, 5, 2}, Rule::formula),
    within("atanpi", plain | in_half_turns, {5, 5, 2}, Rule::formula),
    within("atan2pi", rounds | in_half_turns, {6, 6, 2}, Rule::formula) | Curve::angle,
    within("sinh", plain, {4, 4, 2}, Rule::formula),
    within("cosh", plain, {4, 4, 2}, Rule::formula) | Curve::catenary,
    within("tanh", plain, {5, 5, 2}, Rule::formula),
    within("asinh", plain, {4, 4, 2}, Rule::formula),
    within("acosh", plain | exact_zeros, {4, 4, 2}, Rule::formula),
    within("atanh", plain, {5, 5, 2}, Rule::formula),
    within("erf", plain, {16, 16, 4}),
    within("erfc", plain | underflows, {16, 16, 4}),
    within("tgamma", rounds | underflows, {16, 16, 4}),
    by_rule("lgamma", rounds, Rule::unbounded),

    by_rule("dot", of_lanes | of_two_vectors | polynomial, Rule::products, {-1, -1, -1}, {2, 2, 2}),
    by_rule("cross", of_lanes | of_two_vectors | crosses | polynomial, Rule::products, {3, 3, 3}),
    by_rule("mix", polynomial | hides_zero_sign, Rule::mix),
    by_rule("smoothstep", plain | plateau, Rule::smoothstep) | Curve::step,
    by_rule("length", of_lanes, Rule::ulps, {2.75, 5.5, 0.25}, {0.5, 1, 0.5}) | Curve::length,
    by_rule("distance", of_differences, Rule::ulps, {2.5, 5.5, 0}, {2, 2, 2}) | Curve::length,
    by_rule("normalize", of_lanes | rounds | normalises, Rule::ulps, {2, 4.5, 1}, {1, 1, 1}) | Curve::within_one,
    fast("fast_length", of_lanes, 8191.5, 1) | Curve::length,
    fast("fast_distance", of_differences, 8191.5, 2) | Curve::length,
    fast("fast_normalize", of_lanes | rounds | normalises, 8192, 1) | Curve::within_one,

    exact("mad", polynomial | multiply_add | hides_zero_sign),  // it is one of two formulas
    // OpenCL C, "Common Functions": min and max of NaN or Inf are undefined, and so is a clamp with crossed limits.
    exact("min", limit, nonfinite),
    exact("max", limit, nonfinite),
    exact("clamp", limit, crossed_limits),
    exact("maxmag", limit) | Curve::either,
    exact("minmag", limit) | Curve::either,
    exact("sign", part | selects | rounds) | Curve::sign,
    exact("fdim", subtracts | exact_zeros | hides_zero_sign) | Curve::excess,
    exact("fract", splits | exact_zeros | hides_zero_sign) | Curve::fraction,
    exact("ldexp", scales | hides_zero_sign),
    exact("modf", part | splits) | Curve::within_one,
    exact("fmod", part) | Curve::modulo,
    exact("remainder", part) | Curve::remainder,
    exact("frexp", part) | Curve::within_one,
    exact("frexp.exponent", part | rounds),
    exact("logb", part | rounds),
    exact("nextafter", representable),
    exact("nan", part | rounds),
    exact("ilogb", part | rounds, zero_or_nan),               // FP_ILOGB0 and FP_ILOGBNAN
    exact("remquo.quotient", part | rounds, large_quotient),  // seven bits are promised
    exact("lgamma_r.sign", representable | rounds, nonfinite),  // the gamma function has no sign at NaN or -Inf

    half("half_sin", plain, Rule::half_trig) | Curve::sine,
    half("half_cos", plain, Rule::half_trig) | Curve::cosine,
    half("half_tan", plain, Rule::half_trig) | Curve::tangent,
    half("half_divide", quotient),
    half("half_recip", rounds) | Curve::reciprocal,
    half("half_sqrt", plain) | Curve::root,
    half("half_rsqrt", rounds) | Curve::reciprocal_root,
    half("half_powr", power | underflows) | Curve::positive_power,
    half("half_exp", plain | underflows),
    half("half_exp2", plain | underflows),
    half("half_exp10", plain | underflows),
    half("half_log", plain | exact_zeros),
    half("half_log2", plain | exact_zeros),
    half("half_log10", plain | exact_zeros),

    native("native_sin", plain | sine_unit) | Curve::sine,
    native("native_cos", plain | sine_unit) | Curve::cosine,
    native("native_tan", plain) | Curve::tangent,
    native("native_divide", quotient),
    native("native_recip", rounds) | Curve::reciprocal,
    native("native_sqrt", plain) | Curve::root,
    native("native_rsqrt", rounds) | Curve::reciprocal_root,
    native("native_powr", power | underflows) | Curve::positive_power,
    native("native_exp", plain | underflows),
    native("native_exp2", plain | underflows),
    native("native_exp10", plain | underflows),
    native("native_log", plain | exact_zeros),
    native("native_log2", plain | exact_zeros),
    native("native_log10", plain | exact_zeros),
};
// clang-format on

// The library keeps to OpenCL's bounds, which are wider than its measured errors. A compiler sees its code,
// which hands a tiny argument on as the result, but finds nothing in it to fuse.
Builtin portable_row(const math::Function& function) {
  Builtin row = *std::ranges::find(table, function.stem(), &Builtin::name);
  row.name = function.name;
  row.portable = &function;
  row.traits &= ~(rounds | polynomial);
  if (function.is_correctly_rounded) row.ulps = {};
  return row;
}

}  // namespace

const Builtin* find_builtin(std::string_view name) {
  static const auto by_name = [] {
    std::unordered_map<std::string_view, Builtin> rows;
    for (const Builtin& row : table) rows.emplace(row.name, row);
    for (const math::Function& function : math::functions())
      if (function.of_floats != nullptr) rows.emplace(function.name, portable_row(function));
    return rows;
  }();
  const auto found = by_name.find(name);
  return found != by_name.end() ? &found->second : nullptr;
}

std::span<const Builtin> all_builtins() { return table; }

const Builtin* builtin_of(const ir::Op& op) {
  if (op.code == ir::Opcode::fdiv) return find_builtin("divide");
  if (op.code == ir::Opcode::sqrt) return find_builtin("sqrt");
  return op.code == ir::Opcode::call ? find_builtin(op.name) : nullptr;
}

bool calls(const ir::Op& op, Trait trait) {
  const Builtin* builtin = op.code == ir::Opcode::call ? find_builtin(op.name) : nullptr;
  return builtin != nullptr && builtin->has(trait);
}

unsigned lanes_of(const ir::Op& op) {
  if (!calls(op, geometric)) return 1;
  return static_cast<unsigned>(op.args.size()) / (calls(op, of_two_vectors) ? 2 : 1);
}

}  // namespace cldrift::fp_models
