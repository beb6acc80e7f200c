// Witnesses use alternatives and proofs use envelopes, so every alternative has to lie inside its envelope.
#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include <catch2/catch.hpp>
#include <fmt/format.h>

#include "tests/support/probes.h"

namespace cldrift::tests {
namespace {

using fp_models::Choice;
using fp_models::Freedom;
using fp_models::Model;

constexpr std::size_t evaluations = 600;
constexpr std::array float_types{Type::f32, Type::f64, Type::f16};
const Words fast_math{"-cl-std=CL2.0", "-cl-fast-relaxed-math"};

using Filter = std::function<bool(const Choice&)>;
using Judge = std::function<bool(const Choice&, const fp_models::Alternative&, const Point&)>;

// Runs each alternative of the wanted choices alone. Gives how many of them ever differed from `ieee`.
std::size_t check_alternatives(const Model& model, const Probe& probe, const Filter& wanted,
                               const Judge& inside) {
  const std::vector<Bits> arguments = probe.arguments(evaluations);
  const std::vector<Bits> ieee = results_of(model, arguments, fp_models::ieee(model));
  std::size_t differing = 0;
  for (const fp_models::ChoiceId id : model.choices.ids()) {
    const Choice& choice = model.choices[id];
    for (std::size_t picked = 0; picked < choice.alternatives.size() && wanted(choice); ++picked) {
      const std::vector<Bits> results =
          picked == 0 ? ieee : results_of(model, arguments, departing(model, id, picked));
      differing += results != ieee ? 1 : 0;
      std::string outside;
      for (std::size_t i = 0; i < evaluations && outside.empty(); ++i)
        if (const Point point{probe.arguments_at(arguments, i), ieee[i], results[i]};
            !inside(choice, choice.alternatives[picked], point))
          outside =
              fmt::format("{} when {}; ieee gives {}", probe.show(point.args, point.result),
                          choice.alternatives[picked].effect, ir::Scalar{probe.result, true}.show(ieee[i]));
      CHECK(outside == "");  // NOLINT(readability-container-size-empty): a failure shows the text
    }
  }
  return differing;
}

Model model_for(const Probe& probe, const Words& options = {}) {
  return model_of(kernel_around(probe.block()), options);
}
Filter of(Freedom freedom) {
  return [freedom](const Choice& choice) { return choice.freedom == freedom; };
}
Real value_of(const Probe& probe, Bits bits) { return ir::float_value(probe.type, bits); }

// a * b + c, rounded once. For halves, a long double holds it exactly.
Bits fused(Type type, Real a, Real b, Real c) {
  if (type == Type::f32) return ir::bits_of(std::fma(float(a), float(b), float(c)));
  return type == Type::f64 ? ir::bits_of(std::fma(double(a), double(b), double(c)))
                           : ir::round_to(type, a * b + c);
}

std::size_t check_builtin(const fp_models::Builtin& builtin, const Probe& probe, const Words& options) {
  const Model model = model_for(probe, options);
  const ir::ValueId call = call_of(model, builtin);
  fp_models::Accuracy accuracy = model.envelope(call).accuracy;
  accuracy.binding = true;  // witnesses keep to it all the same
  const auto is_accurate = [&](const Point& point) {
    return fp_models::admits({accuracy}, {model.kernel, call, {}}, point.args, point.result);
  };
  const Filter at_call = [&](const Choice& choice) {
    return choice.ops == std::vector{call} && choice.freedom != Freedom::reassociation;
  };
  return check_alternatives(
      model, probe, at_call, [&](const Choice& choice, const auto& alternative, const Point& point) {
        const auto x = [&](std::size_t i) { return value_of(probe, point.args[i]); };
        if (choice.envelope.listed)
          return alike(probe.type, point.result,
                       alternative.formula ? fused(probe.type, x(0), x(1), x(2)) : point.ieee);
        if (choice.envelope.is_inexact() && !choice.envelope.is_any())
          return (alternative.formula && accuracy.or_formula) || is_accurate(point);
        // The steps of a definition meet subnormals and overflow of their own, where the accuracy has to
        // cover it.
        const bool has_steps = model.definitions[call] && !choice.envelope.either_zero;
        if (has_steps && builtin.name == "mad" && choice.envelope.flushes &&
            std::fabs(x(0) * x(1)) < 0x1p-14L)
          return true;
        // A comparison in place of min or max also picks a zero, which the same freedom's other choice
        // covers.
        const bool covered = std::ranges::any_of(model.choices_at[call], [&](fp_models::ChoiceId id) {
          return model.choices[id].freedom == choice.freedom && holds(model, model.choices[id], point);
        });
        return covered || (has_steps && builtin.rule != fp_models::Rule::exact && is_accurate(point));
      });
}

TEST_CASE("the alternatives of each built-in lie inside their envelopes") {
  const Words options = GENERATE(Words{}, fast_math);
  for (const fp_models::Builtin& builtin : fp_models::all_builtins()) {
    for (const Type type : float_types) {
      const std::optional<Probe> probe = probe_of(builtin, type);
      if (!probe) continue;
      INFO(builtin.name << " " << ir::name_of(type) << (options.empty() ? "" : " under fast math"));
      const std::size_t differing = check_builtin(builtin, *probe, options);
      if (builtin.rule != fp_models::Rule::exact && type == Type::f32) CHECK(differing >= 2);
    }
  }
}

TEST_CASE("the alternatives of arithmetic and conversions lie inside their envelopes") {
  const Words options = GENERATE(Words{"-cl-denorms-are-zero"}, fast_math);
  for (const Type type : float_types) {
    std::vector<Probe> probes{{"fma(x0, x1, x2)", type, type, 3}, {"(T)n", type, type, 0, true}};
    for (const char* text : {"x0 + x1", "x0 - x1", "x0 * x1", "fmin(x0, x1)", "fmax(x0, x1)"})
      probes.push_back({text, type, type, 2});
    for (const char* text : {"-x0", "fabs(x0)", "ceil(x0)"}) probes.push_back({text, type, type});
    for (const char* text : {"(int)x0", "convert_uint_rtp(x0)", "convert_int_rtn(x0)"})
      probes.push_back({text, type, Type::i32});
    for (const Type to : float_types)
      if (to != type)
        probes.push_back(
            {to == Type::f16 ? "(half)x0" : (to == Type::f32 ? "(float)x0" : "(double)x0"), type, to});
    std::size_t differing = 0;
    for (const Probe& probe : probes) {
      const Model model = model_for(probe, options);
      differing += check_alternatives(
          model, probe,
          [](const Choice& choice) {
            return choice.envelope.open != fp_models::last_is_nan && choice.freedom != Freedom::fp64;
          },
          [&](const Choice& choice, const auto&, const Point& point) { return holds(model, choice, point); });
    }
    CHECK(differing >= 12);
  }
}

TEST_CASE("contraction fuses the product that reaches the sum") {
  using Args = std::array<Real, 4>;
  using Forms = std::vector<std::array<Real, 3>>;  // the permitted a * b + c
  const Type type = GENERATE(from_range(float_types));
  const auto rounded = [&](Real value) { return Real(ir::float_value(type, ir::round_to(type, value))); };
  const auto product = [&](Real a, Real b) { return Real(ir::float_value(type, fused(type, a, b, -0.0L))); };
  std::vector<std::pair<std::string, std::function<Forms(Args)>>> cases{
      {"x0 * x1 + x2", [](Args x) { return Forms{{x[0], x[1], x[2]}}; }},
      {"x0 * x1 - x2", [](Args x) { return Forms{{x[0], x[1], -x[2]}}; }},
      {"x2 - x0 * x1", [](Args x) { return Forms{{-x[0], x[1], x[2]}}; }},
      {"-(x0 * x1) - x2", [](Args x) { return Forms{{-x[0], x[1], -x[2]}}; }},
      {"x2 - -(x0 * x1)", [](Args x) { return Forms{{x[0], x[1], x[2]}}; }},
      {"x0 * x1 - x2 * x3",
       [&](Args x) { return Forms{{x[0], x[1], -product(x[2], x[3])}, {-x[2], x[3], product(x[0], x[1])}}; }},
      {"(x3 > 0 ? x0 * x1 : x3) + x2",
       [](Args x) { return Forms{{x[3] > 0 ? x[0] : x[3], x[3] > 0 ? x[1] : 1, x[2]}}; }},
      {"x2 - select(x0 * x0, x0 * x1, (U)(x3 > 0))",
       [](Args x) { return Forms{{-x[0], x[3] > 0 ? x[1] : x[0], x[2]}}; }},
      {"x0 / 4 + x1", [](Args x) { return Forms{{x[0], 0.25L, x[1]}}; }},
  };
  if (type == Type::f32)
    cases.emplace_back("x1 - x0 / 3", [&](Args x) { return Forms{{-x[0], rounded(1 / 3.0L), x[1]}}; });
  for (const auto& example : cases) {
    const Probe probe{example.first, type, type, 4};
    INFO(probe.expression << " " << ir::name_of(type));
    const Model model = model_for(probe);
    const std::size_t differing = check_alternatives(
        model, probe, of(Freedom::contraction),
        [&](const auto&, const auto& alternative, const Point& point) {
          Args x{};
          std::ranges::transform(point.args, x.begin(), [&](Bits bits) { return value_of(probe, bits); });
          return !alternative.formula || std::ranges::any_of(example.second(x), [&](const auto& form) {
            return alike(type, point.result, fused(type, form[0], form[1], form[2]));
          });
        });
    // Fusing a division by a power of two shows only beside subnormals.
    if (probe.expression != "x0 / 4 + x1") CHECK(differing >= 1);
  }
}

TEST_CASE("every regrouping stays within the bound from the magnitudes of its terms") {
  using Args = std::array<Real, 5>;
  using Terms = std::vector<Real>;
  const std::vector<std::pair<std::string, Terms (*)(Args)>> cases{
      {"x0 + x1 - x2 + x3 - x4", [](Args x) { return Terms{x[0], x[1], -x[2], x[3], -x[4]}; }},
      {"-(x0 - x1) - (x2 - -x3)", [](Args x) { return Terms{-x[0], x[1], -x[2], -x[3]}; }},
      {"((x0 + x1) - x0) - x2", [](Args x) { return Terms{x[0], x[1], -x[0], -x[2]}; }},
      {"x0 * x1 - x2 * x3 + x4", [](Args x) { return Terms{x[0] * x[1], -x[2] * x[3], x[4]}; }},
      {"x3 - x0 * (x1 - x2) + x4", [](Args x) { return Terms{x[3], -x[0] * x[1], x[0] * x[2], x[4]}; }},
      {"(x1 - x2) * x0", [](Args x) { return Terms{x[0] * x[1], -x[0] * x[2]}; }},
      {"x0 * x1 / x2 * x3", [](Args x) { return Terms{x[0] * x[1] / x[2] * x[3]}; }},
      {"x0 / (x1 / x2) / x0", [](Args x) { return Terms{x[0] / (x[1] / x[2]) / x[0]}; }},
      {"({ T s = x0; T v[4] = {x1, x2, x3, x4}; for (int i = 0; i < 4; ++i) s -= v[i]; s; })",
       [](Args x) { return Terms{x[0], -x[1], -x[2], -x[3], -x[4]}; }},
  };
  const Type type = GENERATE(Type::f32, Type::f64);
  for (const auto& example : cases) {
    const Probe probe{example.first, type, type, 5};
    INFO(probe.expression << " " << ir::name_of(type));
    std::size_t judged = 0;
    const std::size_t differing = check_alternatives(
        model_for(probe, fast_math), probe, of(Freedom::reassociation),
        [&](const auto&, const auto&, const Point& point) {
          Args x{};
          std::ranges::transform(point.args, x.begin(), [&](Bits bits) { return value_of(probe, bits); });
          // Beyond these magnitudes some order may overflow or underflow.
          if (!std::ranges::all_of(x,
                                   [](Real v) { return std::fabs(v) > 0x1p-30L && std::fabs(v) < 0x1p30L; }))
            return true;
          Real sum = 0;
          Real magnitude = 0;
          for (const Real term : example.second(x)) sum += term, magnitude += std::fabs(term);
          ++judged;
          return std::fabs(value_of(probe, point.result) - sum) <= 6 * ir::ulp_at(type, 1) * magnitude;
        });
    CHECK(differing >= 1);
    CHECK(judged > 100);
  }
}

TEST_CASE("half arithmetic is rounded toward zero, or done in float") {
  const Probe probe{"(x0 + x1) * x2", Type::f16, Type::f16, 3};
  const auto half = [](Real value, ir::Rounding mode) { return ir::round_to(Type::f16, value, mode); };
  const std::size_t differing = check_alternatives(
      model_for(probe), probe, of(Freedom::half), [&](const auto&, const auto&, const Point& point) {
        const auto x = [&](std::size_t i) { return static_cast<float>(value_of(probe, point.args[i])); };
        std::set<Bits> permitted{half((x(0) + x(1)) * x(2), ir::Rounding::nearest)};
        for (const ir::Rounding mode : {ir::Rounding::nearest, ir::Rounding::toward_zero})
          permitted.insert(half(value_of(probe, half(Real(x(0)) + x(1), mode)) * x(2), mode));
        return permitted.contains(point.result);
      });
  CHECK(differing == 2);
}

TEST_CASE("without doubles, unsuffixed literals compute as floats do") {
  const Probe probe{GENERATE("x0 * 0.1 + x1", "sqrt(x0 / 3.0) - 1e-3", "x0 < 0.1 ? floor(x1 * 0.3) : x1"),
                    Type::f32, Type::f32, 2};
  const std::string source =
      "kernel void probe(global const ulong* in, global ulong* out) {\n"
      "const size_t i = get_global_id(0); const float x0 = as_float((uint)in[8 * i]), x1 = "
      "as_float((uint)in[8 * i + 1]);\n"
      "out[i] = as_uint((float)(" +
      probe.expression + ")); }";
  const Model model = model_of(source);
  const Model single = model_of(source, {"-cl-single-precision-constant"});
  const auto choice =
      std::ranges::find(model.choices.begin(), model.choices.end(), Freedom::fp64, &Choice::freedom);
  REQUIRE(choice != model.choices.end());
  const fp_models::ChoiceId id{static_cast<std::uint32_t>(choice - model.choices.begin())};
  const std::vector<Bits> arguments = probe.arguments(evaluations);
  const std::vector<Bits> narrow = results_of(model, arguments, departing(model, id, 1));
  CHECK(narrow == results_of(single, arguments, fp_models::ieee(single)));
  CHECK(narrow != results_of(model, arguments, fp_models::ieee(model)));
}

}  // namespace
}  // namespace cldrift::tests
