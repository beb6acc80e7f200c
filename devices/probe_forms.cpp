// The expressions that the probe measures.
//
// In each, a to h are random numbers in [-10, 10], `one` is an integer 1 and `tiny`, `huge`, `nan` and `zero`
// are what they say. The compiler knows none of them.
#include <algorithm>

#include <fmt/format.h>

#include "devices/probe.h"

namespace cldrift::devices {
namespace {

using fp_models::Freedom;
using Forms = std::vector<Form>;

constexpr unsigned samples_of_rule = 64;
constexpr unsigned samples_of_function = 512;

// The ways in which a product can reach a sum. {0} to {2} are inputs, {3} is a variable and {4} a spare
// output.
struct Operand {
  std::string_view expression;
  std::string_view before;
  std::string_view after;
  bool is_invariant = false;
};
constexpr std::array<Operand, 9> operands{{
    {"{0}"},
    {"{0} * {1}"},
    {"-({0} * {1})"},
    {"{0} / (T)3"},
    {"{3}", "T {3} = {0} * {1};"},
    {"{3}", "T {3} = {0} * {1};", "{4} = {3} + {2};"},
    {"{3}", "T {3} = {0} * {1};", "{4} = {3};"},
    {"{3}", "T {3} = {2}; if (one > 0) {{ {3} = {0} * {1}; {4} = {2}; }}"},
    {"{3}", "T {3} = {0} * {1};", "", true},
}};

Form sum_of(const Operand& left, char sign, const Operand& right) {
  const auto first = [](std::string_view text) {
    return fmt::format(fmt::runtime(text), "a", "b", "c", "s", "spare[2 * at]");
  };
  const auto second = [](std::string_view text) {
    return fmt::format(fmt::runtime(text), "d", "e", "f", "t", "spare[2 * at + 1]");
  };
  std::string outside;
  std::string inside;
  (left.is_invariant ? outside : inside) += first(left.before);
  (right.is_invariant ? outside : inside) += second(right.before);
  Form form{Freedom::contraction,
            fmt::format("{} {} {}", first(left.expression), sign, second(right.expression)), inside,
            first(left.after) + second(right.after)};
  if (outside.empty()) return form;
  form.before =
      outside + " for (int k = 0; k < one; ++k) { T a = in[from + k + 8], d = in[from + k + 9]; " + inside;
  form.after += "}";
  return form;
}

Forms sums() {
  Forms forms;
  for (const char sign : {'+', '-'})
    for (const Operand& left : operands)
      for (const Operand& right : operands)
        if (&left != operands.data() || &right != operands.data()) forms.push_back(sum_of(left, sign, right));
  return forms;
}

void add(Forms& forms, Freedom freedom, std::initializer_list<std::string> expressions) {
  for (const std::string& expression : expressions) forms.push_back({freedom, expression});
}

void add_calls(Forms& forms, std::string_view arguments, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names)
    forms.push_back({name.find('_') != std::string_view::npos ? Freedom::native : Freedom::builtin,
                     fmt::format("{}({})", name, arguments)});
}

void add_vectors(Forms& forms, std::initializer_list<std::string_view> of_one,
                 std::initializer_list<std::string_view> of_two) {
  const std::array<std::array<std::string, 2>, 3> vectors{{{"(T2)(a, b)", "(T2)(e, f)"},
                                                           {"(T3)(a, b, c)", "(T3)(e, f, g)"},
                                                           {"(T4)(a, b, c, d)", "(T4)(e, f, g, h)"}}};
  for (const auto& [first, second] : vectors) {
    add_calls(forms, fmt::format("{}, {}", first, second), of_two);
    for (const std::string_view name : of_one) {
      add_calls(forms, first, {name});
      if (name.ends_with("normalize")) forms.back().expression += ".x";
    }
  }
}

Forms functions() {
  Forms forms;
  add(forms, Freedom::builtin,
      {"mad(a, b, c)", "mix(a, b, fabs(c) / 16)", "cross((T3)(a, b, c), (T3)(e, f, g)).x",
       "cross((T4)(a, b, c, d), (T4)(e, f, g, h)).x", "smoothstep((T)-10, (T)10, a)", "pown(a, one + 2)",
       "rootn(fabs(a), one + 2)", "acosh(fmax(fabs(a), (T)1))"});
  add_vectors(forms, {"length", "normalize"}, {"dot", "distance"});
  add_calls(forms, "a", {"cbrt",   "degrees", "radians", "exp",   "exp2",  "exp10", "expm1",
                         "sin",    "cos",     "tan",     "sinpi", "cospi", "tanpi", "atan",
                         "atanpi", "sinh",    "cosh",    "tanh",  "asinh", "erf",   "erfc"});
  add_calls(forms, "fabs(a)", {"rsqrt", "log", "log2", "log10", "log1p", "tgamma", "lgamma"});
  add_calls(forms, "a / 16", {"asin", "acos", "asinpi", "acospi", "atanh"});
  add_calls(forms, "fabs(a), b", {"pow", "powr", "hypot", "atan2", "atan2pi"});
  return forms;
}

Forms divisions() {
  Forms forms;
  add(forms, Freedom::division, {"a / b", "1 / a", "a / 3", "a / 0.7f", "a / 255"});
  return forms;
}

Forms float_functions() {
  Forms forms = functions();
  std::ranges::copy(divisions(), std::back_inserter(forms));
  add(forms, Freedom::division, {"sqrt(fabs(a))"});
  add_vectors(forms, {"fast_length", "fast_normalize"}, {"fast_distance"});
  for (const std::string family : {"native_", "half_"}) {
    for (const char* name :
         {"sin", "cos", "tan", "recip", "sqrt", "rsqrt", "exp", "exp2", "exp10", "log", "log2", "log10"})
      add_calls(forms, "fabs(a)", {family + name});
    add_calls(forms, "fabs(a), b", {family + "divide", family + "powr"});
  }
  return forms;
}

Forms special_values() {
  Forms forms;
  for (const char* type : {"char", "uchar", "short", "ushort", "int", "uint", "long", "ulong"})
    for (const char* value : {"huge", "-fabs(a)", "a * 16384", "nan"})
      forms.push_back({Freedom::conversion, fmt::format("({})({})", type, value)});
  add(forms, Freedom::unspecified,
      {"min(nan, a)", "min(a, nan)", "max(nan, a)", "max(a, nan)", "clamp(a, b, c)", "fmin(zero, -zero)",
       "fmax(zero, -zero)"});
  return forms;
}

}  // namespace

std::vector<Suite> probe_suites() {
  const std::string doubles = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable";
  Forms relaxed = float_functions();
  add(relaxed, Freedom::reassociation,
      {"a + b + c + d", "a * b * c * d", "((a + b) - a) - b", "(a + 0x1.8p23f) - 0x1.8p23f"});
  add(relaxed, Freedom::finite_math, {"isnan(nan)", "nan != nan"});
  add(relaxed, Freedom::signed_zero, {"-fabs(zero) * fabs(a)"});
  add(relaxed, Freedom::subnormals, {"tiny * fabs(a)"});
  Forms plain = special_values();
  add(plain, Freedom::subnormals, {"tiny * fabs(a)"});
  add(plain, Freedom::fp64, {"a * 0.1"});
  const Forms sampled{{Freedom::sampling, "read_imagef(picture, blend, (float2)(fabs(a), fabs(b))).x"}};
  Forms double_sums = sums();  // a division of doubles is exact, and so no product
  std::erase_if(double_sums, [](const Form& form) { return form.expression.find('/') != std::string::npos; });
  return {
      {"float", {}, "", samples_of_function, float_functions()},
      {"float", {}, "#pragma OPENCL FP_CONTRACT OFF", samples_of_function, divisions()},
      {"float", {}, "", samples_of_rule, sums()},
      {"float", {}, "", samples_of_rule, plain},
      {"float", {"-cl-fast-relaxed-math"}, "", samples_of_function, relaxed},
      {"float", {"-cl-denorms-are-zero"}, "", samples_of_rule, {{Freedom::subnormals, "tiny * fabs(a)"}}},
      {"float",
       {"-cl-mad-enable"},
       "#pragma OPENCL FP_CONTRACT OFF",
       samples_of_rule,
       {{Freedom::contraction, "a * b + c"}}},
      {"float",
       {},
       "constant sampler_t blend = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;",
       samples_of_rule,
       sampled},
      {"double", {}, doubles, samples_of_function, functions()},
      {"double", {}, doubles, samples_of_rule, special_values()},
      {"double", {}, doubles, samples_of_rule, double_sums},
      {"half",
       {},
       "#pragma OPENCL EXTENSION cl_khr_fp16 : enable",
       samples_of_rule,
       {{Freedom::half, "a * b"}, {Freedom::subnormals, "tiny * fabs(a)"}}},
  };
}

}  // namespace cldrift::devices
