// What the model takes from Clang, the solvers and the host, against those themselves.
#include <algorithm>
#include <array>
#include <cmath>

#include <catch2/catch.hpp>
#include <fmt/format.h>

#include "checker/generate/platform_picker.h"
#include "encoder/operations.h"
#include "encoder/solver.h"
#include "frontend/options.h"
#include "tests/support/execution.h"

namespace cldrift::tests {
namespace {

using ir::Opcode;

TEST_CASE("the engines read no pragma and no build option") {
  for (const char* folder : {"bounds", "encoder", "executor", "symmetry"}) {
    for (const auto& entry :
         std::filesystem::directory_iterator(std::filesystem::path(CLDRIFT_SOURCE_DIR) / folder)) {
      const std::string text = read_file(entry.path());
      for (const char* word : {".latitude", ".permits", ".options"}) {
        INFO(entry.path() << " reads " << word);
        CHECK(text.find(word) == std::string::npos);
      }
    }
  }
}

TEST_CASE("a product counts as in a sum exactly where Clang makes an fmuladd") {
  constexpr std::array expressions{
      "a * b + c",           "c - a * b",          "-(a * b) + c",        "-(-(a * b)) + c",
      "+(a * b) + c",        "(c += a * b)",       "(float)(a * b) + c",  "(c, a * b) + c",
      "(t = a * b) + c",     "(t = a * b, t + c)", "(1 ? a * b : c) + c", "(n ? a * b : c) + c",
      "(u * u).x + c",       "(u * u + c).x",      "(a * b + u).x",       "((float2)(a * b, c) + u).x",
      "as_float(a * b) + c", "product(a, b) + c",  "({ a * b; }) + c",    "(a *= b) + c",
      "a * b + 0.1",         "a / b + c",          "fabs(a * b) + c",     "(float){a * b} + c"};
  const auto kernel_for = [](std::size_t index, std::string_view expression) {
    return fmt::format(
        "kernel void k{}(global float *out, float a, float b, float c, float2 u, int n) {{ float t; *out = "
        "{}; }}\n",
        index, expression);
  };
  std::string source = "float product(float a, float b) { return a * b; }\n";
  for (std::size_t i = 0; i < expressions.size(); ++i) source += kernel_for(i, expressions[i]);
  const Scratch scratch;
  const Finished clang =
      run_program({CLDRIFT_CLANG, "-target", "spir64", "-cl-std=CL1.2", "-ffp-contract=on", "-O0", "-w", "-S",
                   "-emit-llvm", "-o", "-", scratch.write("k.cl", source)});
  REQUIRE(clang.status == 0);
  const std::vector<fp_models::Model> models = models_of({"k.cl", source}, {});
  for (std::size_t i = 0; i < expressions.size(); ++i) {
    // Clang 22 has the body in a function that follows the kernel, and whose name ends as the kernel's.
    const std::size_t start = clang.out.rfind(fmt::format("k{}(ptr", i));
    INFO(expressions[i]);
    CHECK(std::ranges::any_of(models.at(i).kernel.ops, &ir::Op::is_in_sum) ==
          (clang.out.find("llvm.fmuladd", start) < clang.out.find("ret void", start)));
  }
}

// Sums at and beside a tie, at overflow, among the subnormals, and exactly zero.
std::vector<std::array<Real, 3>> hard_sums(Type type) {
  const ir::Format format = ir::format_of(type);
  const Real ulp = std::ldexp(1.0L, 1 - format.precision);
  const Real least = ir::ulp_at(type, 0);
  const Real most = ir::largest_finite(type);
  std::vector<std::array<Real, 3>> sums{
      {1 + ulp, 1.5, 0},     {1 + ulp, 1.5, -least}, {1 + 3 * ulp, -1.5, -least},
      {1 + 3 * ulp, 1.5, 0}, {most, 2, -most},       {most, most, -ir::infinity},
      {least, 0.5, 0},       {least, -0.75, 0},      {3, 2, -6},
      {0, -1, -0.0L},        {most, 1, most * ulp}};
  if (type == Type::f32) sums.push_back({0x1.b4253cp0, 1.9375, 1.5});  // Z3's own fp.fma rounds this down
  return sums;
}

TEST_CASE("a random platform computes one quotient in one way, wherever it is written") {
  const fp_models::Model model = model_of(
      "kernel void k(global const float *x, global float *y, int n) { y[0] = x[0] / n; y[1] = x[0] / n; y[2] "
      "= x[1] / n; }");
  std::vector<fp_models::ChoiceId> quotients;
  for (const fp_models::ChoiceId id : model.choices.ids())
    if (model.choices[id].freedom == fp_models::Freedom::division) quotients.push_back(id);
  REQUIRE(quotients.size() == 3);
  checker::Random random{1};
  bool parts_others = false;
  for (unsigned round = 0; round < 64; ++round) {
    const fp_models::Platform platform = checker::random_platform(model, random);
    CHECK(platform[quotients[0]] == platform[quotients[1]]);
    parts_others |= platform[quotients[0]] != platform[quotients[2]];
  }
  CHECK(parts_others);
}

TEST_CASE("an fma that is spelled out is the executor's, to Z3") {
  const Type type = GENERATE(Type::f16, Type::f32, Type::f64);
  ir::Kernel kernel;
  const ir::ValueId operand = kernel.ops.add({.type = type});
  const fp_models::Operation fma(kernel, kernel.ops.add({Opcode::fma, type, {operand, operand, operand}}),
                                 {});
  encoder::Terms terms;
  encoder::Operations operations(terms);
  encoder::Term wrong = terms.truth(false);
  for (const std::array<Real, 3>& sum : hard_sums(type)) {
    std::vector<Bits> bits;
    std::vector<encoder::Term> args;
    for (const Real value : sum) {
      const Bits own = bits.emplace_back(ir::round_to(type, value));
      const encoder::Term variable = args.emplace_back(terms.variable(type, "x"));
      terms.add_fact(variable, terms.same(variable, terms.constant(type, own)));
    }
    const encoder::Term expected = terms.constant(type, fp_models::evaluate(fma, bits));
    wrong = terms.either(wrong, terms.negate(terms.same(operations.encode(fma, args), expected)));
  }
  const std::string text = terms.define(terms.cone({wrong}), encoder::all_bits, encoder::Fma::spelled_out);
  CHECK(text.find("fp.fma") == std::string::npos);
  using Status = encoder::Answer::Status;
  CHECK(encoder::ask(encoder::Solver::z3, {text}, 30).status == Status::sat);
  CHECK(encoder::ask(encoder::Solver::z3, {text + "(assert " + terms.name(wrong) + ")\n"}, 30).status ==
        Status::unsat);
}

TEST_CASE("an option string is split as clBuildProgram splits it") {
  using frontend::split_options;
  CHECK(split_options({" -DN=1  -cl-mad-enable", ""}) == Words{"-DN=1", "-cl-mad-enable"});
  CHECK(split_options({"-D N=1 -I \"my headers\""}) == Words{"-D", "N=1", "-I", "my headers"});
  CHECK(split_options({"-DT=unsigned int", "-D", "X=a -b"}) == Words{"-DT=unsigned int", "-D", "X=a -b"});
  const Words quoted = split_options({"-w -DX=\"a -b\""});
  CHECK(quoted == Words{"-w", "-D", "X=a -b"});
  CHECK(split_options(quoted) == quoted);
  CHECK(split_options({"-DN=1 \"-cl-mad-enable\""}) == Words{"-DN=1", "-cl-mad-enable"});
  for (const char* unknown : {"-DN=1 -cl-fast", "-DN=\"1 -cl-mad-enable", "-Ofast", "-fuse-native", "-Wp,-DN",
                              "-cl-nv-maxrregcount=x"})
    CHECK_THROWS_AS(frontend::parse_build_options({unknown}), ir::InputError);
}

}  // namespace
}  // namespace cldrift::tests
