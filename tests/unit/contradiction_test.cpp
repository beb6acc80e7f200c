// A wrong proof, planted where a prover would record it, ends a check loudly.
#include "checker/contradiction.h"

#include <catch2/catch.hpp>

#include "checker/engines.h"
#include "checker/prove/assumptions.h"
#include "checker/summary.h"
#include "frontend/frontend.h"

namespace cldrift::tests {
namespace {

using Catch::Contains;
using checker::Problem;
using checker::Proofs;
using checker::Verdicts;

report::Kernel check_with(const std::string& body, checker::Prover planted, const ir::Request& request = {}) {
  const std::string source = "kernel void k(global float *x, global int *n) {\n" + body + "\n}";
  const fp_models::Model model = fp_models::mark(frontend::compile({"k.cl", source}, {}).kernels.at(0), {});
  const ir::Question question(model.kernel, request);
  const checker::Settings settings{.effort = checker::Effort::quick};
  const Problem problem(model, question, settings);
  Verdicts verdicts(problem);
  checker::SearchState search(problem, verdicts);
  std::vector<checker::Step> steps = checker::steps_for(settings);
  steps.insert(steps.begin() + std::ssize(checker::first_steps()) + 1, {"planted", "", planted});
  for (const checker::Step& step : steps) step.take(search);
  return summarise(search);
}

Proofs prove_everything(const Problem& problem, const Verdicts& known) {
  const checker::Premises premises(problem, checker::Premises::Rules::of_values);
  Proofs proofs;
  for (const std::vector<ir::ValueId>& sites : {known.open_decisions(), known.open_stores()})
    for (const ir::ValueId site : sites)
      proofs.sites.push_back({site, report::Engine::z3, premises.of(site)});
  return proofs;
}

}  // namespace

TEST_CASE("a witness at a proved site is an internal error that shows both sides") {
  CHECK_THROWS_WITH(check_with("x[0] = x[1] * x[2] + x[3];", prove_everything),
                    Contains("internal error") && Contains("by z3, the store at k.cl:2:6") &&
                        Contains("x[1] = ") && Contains("fused"));
  CHECK_THROWS_WITH(check_with("*n = x[1] / 3.0f > x[2];", prove_everything),
                    Contains("the decision at k.cl:2:18"));
}

TEST_CASE("an exact zero from a built-in is no underflow that would excuse a wrong proof") {
  const std::string zero =
      GENERATE("max(-1 - fabs(x[1]), 0.0f)", "fdim(-1 - fabs(x[1]), 0.0f)", "fmod(4.0f + *n, 1.0f)");
  CHECK_THROWS_WITH(check_with("x[4] = " + zero + "; x[0] = x[1] * x[2] + x[3];", prove_everything),
                    Contains("internal error"));
}

TEST_CASE("a witness above a proved gap is an internal error") {
  const auto understate = [](const Problem& problem, const Verdicts& known) {
    Proofs proofs{.bounds = checker::ProvedBounds{known.bounds()}};
    for (const ir::ValueId store : problem.dependence.stores) proofs.bounds->of[store].gap = 1e-20L;
    return proofs;
  };
  CHECK_THROWS_WITH(check_with("x[0] = exp(x[1]);", understate), Contains("the gap in 'x' is at most 1e-20"));
}

TEST_CASE("a witness above a proved relative gap is an internal error") {
  const auto understate = [](const Problem& problem, const Verdicts& known) {
    Proofs proofs{.bounds = checker::ProvedBounds{known.bounds()}};
    for (const ir::ValueId store : problem.dependence.stores) proofs.bounds->of[store].relative = 1e-20L;
    return proofs;
  };
  const ir::Request request{.tolerances = {ir::parse_tolerance("rel:1e-9")}};
  CHECK_THROWS_WITH(check_with("x[0] = sin(x[1]);", understate, request),
                    Contains("the relative gap in 'x' is at most 1e-20"));
}

TEST_CASE("a race in a kernel that is proved free of them is an internal error") {
  const auto deny = [](const Problem&, const Verdicts&) {
    return Proofs{.race_freedom = checker::RaceFreedom{}};
  };
  CHECK_THROWS_WITH(check_with("*n = get_global_id(0);", deny),
                    Contains("nothing races") && Contains("race on n[0]"));
}

TEST_CASE("a witness that breaks an assumption of the proof withdraws it") {
  const auto nothing = [](const Problem&, const Verdicts&) { return Proofs{}; };
  const report::Kernel kernel = check_with("x[0] = x[1] * 1e-39f * 1e30f;", nothing);
  CHECK(kernel.results == report::Results::differ);
  CHECK(kernel.findings.at(0).causes.at(0).freedom == "subnormals");
}

}  // namespace cldrift::tests
