// Bounds and the encoder against the truth: small half-precision kernels, on every input and every platform.
#include <cmath>

#include <catch2/catch.hpp>
#include <fmt/core.h>

#include "bounds/bounds.h"
#include "checker/dependence.h"
#include "encoder/product.h"
#include "tests/support/execution.h"

namespace cldrift::tests {
namespace {

using fp_models::Freedom;
using Status = encoder::Answer::Status;

struct Example {
  std::string body;  // sets `r` from `x`, `y` and `z`
  std::array<ir::Range, 3> ranges;
  Words options;
};

// Each range holds 9 to 17 halves. Some cross a power of two, or end at the largest half.
constexpr ir::Range near_one{1 - 0x1p-8L, 1 + 0x1p-7L};
constexpr ir::Range near_three{3, 3 + 0x1p-6L};
constexpr ir::Range near_minus_three{-3 - 0x1p-6L, -3};
constexpr ir::Range near_root_two{1.41015625L, 1.41796875L};
constexpr ir::Range largest{65248, 65504};

const std::vector<Example> fused_only{
    {"r = x * y + z;", {near_one, near_three, near_minus_three}},
    {"r = x * y - z * z;", {near_root_two, near_root_two, near_root_two}},
    {"r = 2.0h * x + y + z;", {near_one, near_three, near_minus_three}},
    {"r = x * y - z;", {largest, near_one, largest}},
    {"r = fmax(x * y + z, 0.0h) * y + x;", {near_one, near_three, near_minus_three}},
    {"r = z; for (int k = 0; k < 2; k++) r = r * x + y;", {near_one, near_three, near_minus_three}},
    {"r = x * y + z > 0.0h ? x : y;", {near_one, near_three, near_minus_three}},
    {"r = x * y + z > 0.0h ? x : y;", {near_one, near_three, near_three}},
    {"r = x * y + z; if (r > 0.01h) r = 0.01h;", {near_one, near_three, near_minus_three}},
    {"r = floor(x * y + z);", {near_one, near_three, near_three}},
};

const std::vector<Example> any_freedom{
    {"r = x / y + z;", {near_three, near_one, near_minus_three}},
    {"r = sqrt(x * x + y) - z;", {near_one, near_three, near_root_two}},
    {"r = exp(x) * log(y) + sin(z);", {near_one, near_three, near_minus_three}},
    {"r = pow(x, y) - cos(z);", {near_root_two, near_three, near_minus_three}},
    {"r = hypot(x, y) / z;", {near_one, near_three, near_root_two}},
    {"r = dot((half2)(x, y), (half2)(y, z));", {near_three, near_one, near_minus_three}},
    {"r = clamp(y / x, z, 4.0h);", {near_one, near_three, near_three}},
    {"half t = x * y; r = t * t - t;", {near_one, near_root_two, near_one}},
    {"r = (half)(int)(y / x / z);", {near_one, near_three, near_one}},
    {"r = x + y + z;", {near_one, near_three, near_minus_three}, {"-cl-unsafe-math-optimizations"}},
    {"r = x * (y + z) + x;",
     {near_root_two, near_three, near_minus_three},
     {"-cl-unsafe-math-optimizations"}},
};

class Truth {
 public:
  Truth(const Example& example, const fp_models::Overrides& overrides)
      : model(model_of("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
                       "kernel void k(global const half *a, global const half *b, global const half *c, "
                       "global half *out) {"
                       "size_t i = get_global_id(0); half x = a[i], y = b[i], z = c[i], r;" +
                           example.body + "out[i] = r; }",
                       example.options, overrides)),
        dependence(model, checker::Dormant::ignored),
        store(model.flow.writers[ir::ObjectId{3}].at(0)) {
    std::array<std::vector<std::uint16_t>, 3> inputs{{{0}, {0}, {0}}};
    for (std::size_t i = 0; i < 3; ++i) {
      const auto [low, high] = example.ranges[i];
      request.ranges.push_back(ir::parse_range(fmt::format("{}=[{},{}]", "abc"[i], low, high)));
      const std::array<std::vector<std::uint16_t>, 3> before = std::exchange(inputs, {});
      for (std::int64_t rank = rank_of(low); rank <= rank_of(high); ++rank) {
        for (std::size_t j = 0; j < 3; ++j)
          inputs[j].insert(inputs[j].end(), before[j].begin(), before[j].end());
        std::fill(inputs[i].end() - std::ssize(before[i]), inputs[i].end(), ir::from_rank(Type::f16, rank));
      }
    }
    launch_ = launch_of(
        inputs[0].size(), 1,
        {argument_of(inputs[0]), argument_of(inputs[1]), argument_of(inputs[2]), argument_of(inputs[0])});
    spread_.resize(inputs[0].size(), {ir::infinity, -ir::infinity});
    fp_models::Platform platform = fp_models::ieee(model);
    do {
      run(platform);
    } while (advance(platform));
  }

  fp_models::Model model;
  checker::Dependence dependence;
  ir::ValueId store;
  ir::Request request;
  ir::Range range{ir::infinity, -ir::infinity};
  Real gap = 0;
  Real relative_gap = 0;
  Real gap_in_ulps = 0;
  bool flips = false;

 private:
  static std::int64_t rank_of(Real value) { return ir::rank_of(Type::f16, ir::round_to(Type::f16, value)); }

  // Counts through the platforms. The sign of a zero is no gap, so those choices are left alone.
  bool advance(fp_models::Platform& platform) const {
    for (const fp_models::ChoiceId id : platform.ids()) {
      if (model.choices[id].dormant || model.choices[id].envelope.either_zero) continue;
      if (++platform[id] < model.choices[id].alternatives.size()) return true;
      platform[id] = 0;
    }
    return false;
  }

  void run(const fp_models::Platform& platform) {
    Execution execution(model, launch_, {platform, dependence.decisions});
    REQUIRE(execution.ending() == "cleanly");
    std::vector<Bits> decided;
    for (const executor::Event& event : execution.outcome().events) decided.push_back(event.value);
    if (!decided_) decided_ = decided;
    flips |= decided != *decided_;
    const std::vector<Bits> results = execution.elements(3, Type::f16);
    for (std::size_t i = 0; i < results.size(); ++i) {
      const Real value = ir::float_value(Type::f16, results[i]);
      spread_[i] = {std::min(spread_[i].low, value), std::max(spread_[i].high, value)};
      range = {std::min(range.low, value), std::max(range.high, value)};
      const auto [low, high] = spread_[i];
      if (!(low < high)) continue;
      gap = std::max(gap, high - low);
      relative_gap = std::max(relative_gap, (high - low) / std::max(std::fabs(low), std::fabs(high)));
      gap_in_ulps = std::max(gap_in_ulps, static_cast<Real>(rank_of(high) - rank_of(low)));
    }
  }

  ir::Launch launch_;
  std::vector<ir::Range> spread_;
  std::optional<std::vector<Bits>> decided_;
};

void check_bounds(const Truth& truth) {
  const ir::Question question(truth.model.kernel, truth.request);
  for (const std::uint64_t work : {0U, 20'000U}) {
    const bounds::Bounds agreed =
        bounds::analyse({truth.model, question, truth.dependence, {}, truth.dependence.decisions, work});
    const bool stable = std::ranges::all_of(truth.dependence.decisions, [&](ir::ValueId id) {
      return agreed[id].agreement == bounds::Agreement::same;
    });
    CHECK_FALSE((stable && truth.flips));
    const checker::ValueSet after_flip =
        stable ? checker::ValueSet() : truth.dependence.downstream(truth.dependence.decisions);
    const bounds::Bound bound = bounds::analyse(
        {truth.model, question, truth.dependence, after_flip, {truth.store}, work})[truth.store];
    CHECK(bound.gap >= truth.gap);
    CHECK(bound.range.low <= truth.range.low);
    CHECK(bound.range.high >= truth.range.high);
    if (work > 0) CHECK(std::isfinite(bound.gap) == std::isfinite(truth.gap));
  }
}

Status ask(const Truth& truth, ir::ValueId site, encoder::Purpose purpose,
           std::optional<Real> tolerance = std::nullopt) {
  ir::Request request = truth.request;
  if (tolerance) request.tolerances.push_back({{}, {ir::Tolerance::Kind::abs, *tolerance}});
  const ir::Question question(truth.model.kernel, request);
  return encoder::ask(encoder::Solver::z3,
                      encoder::Product({truth.model, question, truth.dependence, purpose}).query({site}), 30)
      .status;
}

}  // namespace

TEST_CASE("bounds hold on every input and platform") {
  for (const std::vector<Example>* examples : {&fused_only, &any_freedom}) {
    for (const Example& example : *examples) {
      INFO(example.body);
      check_bounds(Truth(example, {.forbid = {Freedom::half}}));
      check_bounds(Truth(example, {}));
    }
  }
}

TEST_CASE("neither engine proves a relative or ulp tolerance just below the true gap") {
  using Kind = ir::Tolerance::Kind;
  for (const Example& example : fused_only) {
    INFO(example.body);
    const Truth truth(example, {.forbid = {Freedom::half}});
    if (!truth.dependence.decisions.empty() || truth.gap == 0 || std::isinf(truth.gap)) continue;
    for (const ir::Tolerance tolerance : {ir::Tolerance{Kind::rel, truth.relative_gap * 0.99L},
                                          ir::Tolerance{Kind::ulp, truth.gap_in_ulps - 1}}) {
      ir::Request request = truth.request;
      request.tolerances.push_back({{}, tolerance});
      const ir::Question question(truth.model.kernel, request);
      CHECK(bounds::analyse({truth.model, question, truth.dependence, {}, {truth.store}, 20'000})[truth.store]
                .agreement == bounds::Agreement::open);
      const encoder::Query query =
          encoder::Product({truth.model, question, truth.dependence}).query({truth.store});
      CHECK(encoder::ask(encoder::Solver::z3, query, 30).status == Status::sat);
    }
  }
}

TEST_CASE("the encoder is exact where contraction is the only freedom") {
  for (const Example& example : fused_only) {
    INFO(example.body);
    const Truth truth(example, {.forbid = {Freedom::half}});
    const std::vector<ir::ValueId>& decisions = truth.dependence.decisions;
    for (const encoder::Purpose purpose : {encoder::Purpose::proof, encoder::Purpose::witness}) {
      const ir::ValueId site = decisions.empty() ? truth.store : decisions[0];
      CHECK(ask(truth, site, purpose) ==
            ((decisions.empty() ? truth.gap > 0 : truth.flips) ? Status::sat : Status::unsat));
    }
    // In a loop, envelopes are chosen afresh for each iteration, which no one platform does.
    if (!decisions.empty() || truth.gap == 0 || std::isinf(truth.gap) || !truth.model.flow.loops.empty())
      continue;
    CHECK(ask(truth, truth.store, encoder::Purpose::proof, truth.gap) == Status::unsat);
    CHECK(ask(truth, truth.store, encoder::Purpose::proof, truth.gap * 0.99L) == Status::sat);
  }
}

TEST_CASE("the encoder proves no gap smaller than the true one") {
  for (const Example& example : any_freedom) {
    INFO(example.body);
    const Truth truth(example, {.forbid = {Freedom::half}});
    REQUIRE(truth.gap > 0);
    CHECK(ask(truth, truth.flips ? truth.dependence.decisions[0] : truth.store, encoder::Purpose::proof,
              truth.gap * 0.99L) == Status::sat);
  }
}

}  // namespace cldrift::tests
