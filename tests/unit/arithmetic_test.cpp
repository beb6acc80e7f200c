// The shortcuts of the executor's arithmetic, against one rounding of the exact result.
#include "fp_models/arithmetic.h"

#include <cmath>

#include <catch2/catch.hpp>
#include <fmt/core.h>

#include "checker/generate/random.h"
#include "tests/support/probes.h"

namespace cldrift::tests {
namespace {

using ir::Opcode;
using ir::Rounding;

fp_models::Operation operation_of(const ir::Kernel& kernel, Opcode code) {
  const std::vector<ir::ValueId> ops = kernel.placed();
  const auto found = std::ranges::find(ops, code, [&](ir::ValueId id) { return kernel[id].code; });
  REQUIRE(found != ops.end());
  return {kernel, *found, {}};
}

// Zeros, subnormals, the largest values and ties are far more common than by chance.
Bits drawn(Type type, checker::Random& random) {
  const Bits bits = random.bits() & ir::mask_of(type);
  const Bits sign = bits & ir::sign_bit(type);
  switch (random.below(8)) {
    case 0: return sign;
    case 1: return sign | (ir::min_normal_bits(type) + random.below(5) - 2);
    case 2: return sign | (ir::infinity_bits(type) - random.below(3));
    case 3: return bits & ~(ir::min_normal_bits(type) / 8 - 1);
    default: return bits;
  }
}

// Exact, or for a quotient and for floats so nearly that no rounding to the type can tell.
Real true_result(Opcode code, Type type, const std::array<Real, 3>& x) {
  switch (code) {
    case Opcode::fadd: return x[0] + x[1];
    case Opcode::fmul: return x[0] * x[1];
    case Opcode::fdiv: return x[0] / x[1];
    default:
      return type == Type::f16
                 ? x[0] * x[1] + x[2]
                 : std::fma(static_cast<float>(x[0]), static_cast<float>(x[1]), static_cast<float>(x[2]));
  }
}

TEST_CASE("float and half arithmetic rounds once, under each quirk") {
  const Type type = GENERATE(Type::f16, Type::f32);
  const Opcode code = GENERATE(Opcode::fadd, Opcode::fmul, Opcode::fdiv, Opcode::fma);
  const auto quirk =
      GENERATE(fp_models::swaps_zeros, fp_models::flushes, fp_models::drops_zero_sign, fp_models::truncates);
  const fp_models::Model model = model_of(fmt::format(
      "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\nkernel void k(global {} *x) "
      "{{ x[3] = x[0] + x[1]; x[4] = x[0] * x[1]; x[5] = x[0] / x[1]; x[6] = fma(x[0], x[1], x[2]); }}",
      type == Type::f16 ? "half" : "float"));
  fp_models::Operation operation = operation_of(model.kernel, code);
  operation.behaviour.quirks = quirk;
  const auto flushed = [&](Bits bits) {
    return quirk == fp_models::flushes && ir::is_subnormal(type, bits) ? bits & ir::sign_bit(type) : bits;
  };
  checker::Random random{1};
  for (int i = 0; i < 20'000; ++i) {
    const std::array args{drawn(type, random), drawn(type, random), drawn(type, random)};
    std::array<Real, 3> values{};
    std::ranges::transform(args, values.begin(),
                           [&](Bits bits) { return ir::float_value(type, flushed(bits)); });
    Bits expected =
        flushed(ir::round_to(type, true_result(code, type, values),
                             quirk == fp_models::truncates ? Rounding::toward_zero : Rounding::nearest));
    if (quirk == fp_models::drops_zero_sign && ir::is_zero(type, expected)) expected = 0;
    if (const Bits given = evaluate(operation, std::span(args).first(operation.op->args.size()));
        given != expected)
      FAIL(fmt::format("{} of {:x}, {:x} and {:x} gives {:x}, not {:x}", name_of(code), args[0], args[1],
                       args[2], given, expected));
  }
  SUCCEED();
}

TEST_CASE("every half goes to a float and back, and the floats between halves go to the nearest") {
  const auto conversion = [](const char* from, const char* to) {
    return model_of(
        fmt::format("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
                    "kernel void k(global {} *x, global {} *y) {{ *y = *x; }}",
                    from, to));
  };
  const fp_models::Model up = conversion("half", "float");
  const fp_models::Model down = conversion("float", "half");
  const fp_models::Operation widen = operation_of(up.kernel, Opcode::fconvert);
  const fp_models::Operation narrow = operation_of(down.kernel, Opcode::fconvert);
  unsigned wrong = 0;
  for (Bits half = 0; half < 0x10000; ++half) {
    const Bits single = evaluate(widen, std::array{half});
    wrong += single != ir::round_to(Type::f32, ir::float_value(Type::f16, half)) ? 1 : 0;
    for (const Bits step : {0, 0xfff, 0x1000, 0x1001})
      wrong +=
          evaluate(narrow, std::array{single + step}) != ir::round_to(Type::f16, ir::as_float(single + step))
              ? 1
              : 0;
  }
  CHECK(wrong == 0);
}

// There are more calls than are kept, so that some take the places of others.
TEST_CASE("a true value that was asked for before is not that of another function or argument") {
  const auto error = [](const char* name, Real (*wanted)(Real), Real x) {
    const fp_models::Function& function = fp_models::function_of(*fp_models::find_builtin(name));
    return std::fabs(fp_models::reference(function, {{&x, 1}, Type::f64}, Type::f64).value / wanted(x) - 1);
  };
  Real worst = 0;
  for (int i = 0; i < 40'000; ++i) {
    const Real x = 1 + (i % 20'000) / 32768.0L;
    worst = std::max({worst, error("exp", expl, x), error("sin", sinl, x)});
  }
  CHECK(worst < 0x1p-60L);
}

}  // namespace
}  // namespace cldrift::tests
