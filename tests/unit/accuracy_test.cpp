// The accuracy table against the specification, and the quick references against MPFR.
#include <cmath>

#include <catch2/catch.hpp>

#include "tests/support/probes.h"

namespace cldrift::tests {
namespace {

fp_models::Accuracy accuracy_for(const std::string& name, Type type, const Words& options = {}) {
  const fp_models::Builtin& builtin = *fp_models::find_builtin(name);
  const fp_models::Model model = model_of(kernel_around(probe_of(builtin, type).value().block()), options);
  return model.envelope(call_of(model, builtin)).accuracy;
}

// OpenCL C, "Relative Error as ULPs". The probes give length and normalize three lanes, and distance two.
TEST_CASE("the bounds for float, double and half are the specification's") {
  const std::vector<std::pair<std::string, std::array<Real, 3>>> rows{
      {"divide", {2.5, 0, 1}},   {"sqrt", {3, 0, 1.5}},         {"rsqrt", {2, 2, 1}},
      {"log1p", {2, 2, 2}},      {"exp10", {3, 3, 2}},          {"cospi", {4, 4, 2}},
      {"hypot", {4, 4, 2}},      {"atanh", {5, 5, 2}},          {"tan", {5, 5, 2.5}},
      {"tanpi", {6, 6, 2}},      {"rootn", {16, 16, 4}},        {"tgamma", {16, 16, 4}},
      {"fmod", {0, 0, 0}},       {"length", {4.25, 8.5, 1.75}}, {"distance", {6.5, 9.5, 4}},
      {"normalize", {5, 7.5, 4}}};
  for (const auto& row : rows) {
    INFO(row.first);
    CHECK(std::array{accuracy_for(row.first, Type::f32).ulps, accuracy_for(row.first, Type::f64).ulps,
                     accuracy_for(row.first, Type::f16).ulps} == row.second);
  }
  CHECK(accuracy_for("dot", Type::f32).of_square == 7 * 0x1p-23L);
  CHECK(accuracy_for("dot", Type::f64).of_square == 7 * 0x1p-23L);
  CHECK(accuracy_for("dot", Type::f16).of_square == 7 * 0x1p-10L);
  CHECK(accuracy_for("cross", Type::f32).of_square == 3 * 0x1p-23L);
  CHECK(accuracy_for("half_exp", Type::f32).ulps == 8192);
  CHECK(accuracy_for("fast_distance", Type::f32).ulps == 8195.5);
  CHECK(accuracy_for("native_sqrt", Type::f32).is_unbounded());
  CHECK(accuracy_for("lgamma", Type::f32).is_unbounded());
  CHECK(accuracy_for("divide", Type::f32, {"-cl-fp32-correctly-rounded-divide-sqrt"}).is_exact());
  CHECK(accuracy_for("rsqrt", Type::f32, {"-cl-fp32-correctly-rounded-divide-sqrt"}).ulps == 2);
}

TEST_CASE("the bounds under fast math are the specification's") {
  const Words options{"-cl-std=CL2.0", "-cl-fast-relaxed-math"};
  const auto error = [&](const std::string& name, Real x, Real result) {
    const std::array args{fp_models::Values::of(x)};
    return fp_models::allowed_error(accuracy_for(name, Type::f32, options),
                                    {{}, Type::f32, args, fp_models::Values::of(result)});
  };
  CHECK(error("sin", 3, 0.14) == 0x1p-11L);
  CHECK(error("sin", 3.2, -0.06) == ir::infinity);
  CHECK(error("cospi", 1.5, 0) == ir::infinity);
  CHECK(error("exp2", 2.75, 6.7) == 8 * 0x1p-21L);
  CHECK(error("log", 1.5, 0.4) == 0x1p-21L);
  CHECK(error("log", 3, 1.1) == 3 * 0x1p-23L);
  CHECK(error("atan", 3, 1.25) == 4096 * 0x1p-23L);
  CHECK(error("erf", 1, 0.84) == 16 * 0x1p-24L);
  CHECK(accuracy_for("exp", Type::f32, options).binding);
  CHECK(!accuracy_for("pow", Type::f32, options).binding);
  CHECK(!accuracy_for("exp", Type::f64, options).binding);
  CHECK(!accuracy_for("exp", Type::f32, {"-cl-fast-relaxed-math"}).binding);
}

// A double result always comes from MPFR, with a value that can be rounded again to any narrower type.
TEST_CASE("the quick references round as MPFR does") {
  for (const fp_models::Builtin& builtin : fp_models::all_builtins()) {
    for (const Type type : {Type::f32, Type::f16}) {
      const std::optional<Probe> probe = probe_of(builtin, type);
      if (!probe || probe->result != type) continue;
      const std::vector<Bits> arguments = probe->arguments(1000);
      const fp_models::Function& function = fp_models::function_of(builtin);
      std::string wrong;
      for (std::size_t i = 0; i < 1000; ++i) {
        std::vector<Real> values;
        for (const Bits bits : probe->arguments_at(arguments, i))
          values.push_back(ir::Scalar{values.size() < probe->floats ? type : Type::i32, true}.value(bits));
        const fp_models::Reference quick = fp_models::reference(function, {values, type}, type);
        const Real exact = fp_models::reference(function, {values, type}, Type::f64).value;
        const bool near =
            !std::isnormal(static_cast<double>(exact)) || std::fabs(quick.value / exact - 1) <= 0x1p-48L;
        if (!near || !alike(type, quick.rounded, ir::round_to(type, exact)))
          wrong = probe->show(probe->arguments_at(arguments, i), quick.rounded);
      }
      CHECK(wrong == "");  // NOLINT(readability-container-size-empty): a failure shows the text
    }
  }
}

}  // namespace
}  // namespace cldrift::tests
