// Each exactness rule of the bounds, beside a case just outside it. A solver is the judge of both: an
// operation is exact if rounding up and rounding down agree.
#include <catch2/catch.hpp>
#include <fmt/core.h>

#include "bounds/bounds.h"
#include "checker/dependence.h"
#include "encoder/solver.h"
#include "tests/support/support.h"

namespace cldrift::tests {
namespace {

struct Operand {
  double low;
  double high;
  std::string code = "{}";  // how the kernel makes the operand of its input
  std::string term = "{}";  // and the same in SMT-LIB, of the input as a float or, as `{}_bits`, as bits
};

Operand whole(double low, double high) { return {low, high, "rint({})", "(fp.roundToIntegral RNE {})"}; }
Operand masked(unsigned mask) {
  return {1, 1000, fmt::format("as_half((ushort)(as_ushort({{}}) & {}))", mask),
          fmt::format("((_ to_fp 5 11) (bvand {{}}_bits #x{:04x}))", mask)};
}

struct Rule {
  std::string name;
  Operand x;
  char operation;
  Operand y;
  bool exact;
};

// Half arithmetic may round toward zero, so the bounds give no gap only if they find the operation exact.
bool bounds_find_exact(const Rule& rule) {
  const fp_models::Model model =
      model_of(fmt::format("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\nkernel void k(global half *a, "
                           "global half *b, global half *out) {{ *out = {} {} {}; }}",
                           fmt::format(fmt::runtime(rule.x.code), "*a"), rule.operation,
                           fmt::format(fmt::runtime(rule.y.code), "*b")));
  const ir::Question question(model.kernel,
                              {{ir::parse_range(fmt::format("a=[{},{}]", rule.x.low, rule.x.high)),
                                ir::parse_range(fmt::format("b=[{},{}]", rule.y.low, rule.y.high))}});
  const checker::Dependence dependence(model, checker::Dormant::ignored);
  return bounds::analyse({model, question, dependence})[dependence.stores.at(0)].gap == 0;
}

encoder::Answer::Status solver_finds_inexact(const Rule& rule) {
  const auto declare = [](const char* name, const Operand& operand) {
    return fmt::format(
        "(declare-const {0}_bits (_ BitVec 16)) (define-fun {0} () Float16 ((_ to_fp 5 11) {0}_bits))\n"
        "(assert (fp.leq ((_ to_fp 5 11) #x{1:04x}) {0} ((_ to_fp 5 11) #x{2:04x})))\n",
        name, ir::round_to(ir::Type::f16, operand.low), ir::round_to(ir::Type::f16, operand.high));
  };
  const std::string operation =
      rule.operation == '*' ? "fp.mul" : (rule.operation == '+' ? "fp.add" : "fp.sub");
  const std::string operands =
      fmt::format(fmt::runtime(rule.x.term), "x") + " " + fmt::format(fmt::runtime(rule.y.term), "y");
  const std::string goal =
      fmt::format("(assert (not (fp.eq ({0} RTP {1}) ({0} RTN {1}))))\n", operation, operands);
  return encoder::ask(encoder::Solver::z3, {declare("x", rule.x) + declare("y", rule.y) + goal}, 30).status;
}

}  // namespace

TEST_CASE("a solver agrees with each exactness rule, and with its limit") {
  Operand small_masked = masked(0xffe0);
  small_masked.high = 60;
  const std::vector<Rule> rules{
      {"a power of two", {-16000, 16000}, '*', {4, 4}, true},
      {"a power of two that overflows", {-17000, 17000}, '*', {4, 4}, false},
      {"a factor of three", {1, 2}, '*', {3, 3}, false},
      {"small whole products", whole(-32, 32), '*', whole(-64, 64), true},
      {"larger whole products", whole(-47, 47), '*', whole(-47, 47), false},
      {"small whole sums", whole(-1024, 1024), '+', whole(-1024, 1024), true},
      {"larger whole sums", whole(-1025, 1025), '+', whole(-1024, 1024), false},
      {"significands of 5 and 6 bits", masked(0xffc0), '*', small_masked, true},
      {"significands of 6 and 6 bits", masked(0xffe0), '*', small_masked, false},
      {"Sterbenz's lemma", {1, 2}, '-', {1, 2}, true},
      {"beyond Sterbenz's lemma", {1, 8}, '-', {1, 2}, false},
      {"adding zero", {-1000, 1000}, '+', {0, 0}, true},
  };
  for (const Rule& rule : rules) {
    INFO(rule.name);
    CHECK(bounds_find_exact(rule) == rule.exact);
    CHECK(solver_finds_inexact(rule) ==
          (rule.exact ? encoder::Answer::Status::unsat : encoder::Answer::Status::sat));
  }
}

}  // namespace cldrift::tests
