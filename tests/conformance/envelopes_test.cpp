// What PoCL's built-ins give lies inside the envelopes, for every row of the table.
#include <algorithm>
#include <cmath>

#include <catch2/catch.hpp>
#include <fmt/format.h>

#include "tests/conformance/pocl.h"
#include "tests/support/probes.h"

namespace cldrift::tests {
namespace {

constexpr std::size_t evaluations = 2000;

struct Row {
  const fp_models::Builtin* builtin;
  Probe probe;
};

// Where PoCL 3.1 departs from a result that OpenCL C prescribes in "Edge Case Behavior", or takes from C99.
bool is_fault_of_pocl(const Row& row, const Point& point) {
  const std::string_view name = row.builtin->name;
  const Type type = row.probe.type;
  const double x = ir::float_value(type, point.args[0]);
  const bool other_zero = ir::is_zero(type, point.ieee) && ir::is_zero(type, point.result);
  // sinpi(n) has the sign of n, cospi(n + 0.5) is +0, and tanpi(n) has the sign of -n when n is odd.
  if (name == "sinpi" || name == "tanpi") return other_zero && std::fabs(std::fmod(x, 2)) == 1;
  if (name == "cospi") return other_zero && std::fabs(std::fmod(x, 1)) == 0.5;
  // atanpi(-0), fract(-0) and fract(-Inf) are -0.
  if (name == "atanpi") return other_zero && x == 0 && type == Type::f64;
  if (name == "fract") return other_zero && (x == 0 || std::isinf(x));
  // tanh(Inf) is exactly 1.
  if (name == "tanh") return std::isinf(x) && type == Type::f32 && point.result == point.ieee - 1;
  // The sign is 0 at zero and at the negative integers.
  return name == "lgamma_r.sign" && x <= 0 && x == std::floor(x);
}

// One kernel for all rows, since each costs a compilation. Every row has its own run of work-items.
std::vector<Bits> results_on_pocl(const std::vector<Row>& rows) {
  std::string cases;
  std::vector<Bits> arguments;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    cases += fmt::format("case {}: {} break;\n", i, rows[i].probe.block());
    std::ranges::copy(rows[i].probe.arguments(evaluations), std::back_inserter(arguments));
  }
  const std::string source =
      kernel_around(fmt::format("switch (get_global_id(0) / {}) {{\n{}}}", evaluations, cases));
  const Bytes bytes =
      PoclProgram(source, {}).run(model_of(source).kernel, launch_of(arguments))[ir::ObjectId{1}];
  std::vector<Bits> results(bytes.size() / sizeof(Bits));
  std::memcpy(results.data(), bytes.data(), bytes.size());
  return results;
}

void check_row(const Row& row, std::span<const Bits> theirs) {
  const fp_models::Model model = model_of(kernel_around(row.probe.block()));
  const std::vector<fp_models::ChoiceId>& choices = model.choices_at[call_of(model, *row.builtin)];
  const std::vector<Bits> arguments = row.probe.arguments(evaluations);
  const std::vector<Bits> ieee = results_of(model, arguments, fp_models::ieee(model));
  std::vector<std::vector<Bits>> listed{ieee};
  for (const fp_models::ChoiceId id : choices)
    for (std::size_t i = 1; i < model.choices[id].alternatives.size(); ++i)
      if (model.choices[id].envelope.listed)
        listed.push_back(results_of(model, arguments, departing(model, id, i)));
  Words outside;
  for (std::size_t i = 0; i < evaluations; ++i) {
    const Point point{row.probe.arguments_at(arguments, i), ieee[i], theirs[i]};
    if (is_fault_of_pocl(row, point) ||
        std::ranges::any_of(listed,
                            [&](const auto& all) { return alike(row.probe.result, all[i], theirs[i]); }) ||
        std::ranges::any_of(choices, [&](auto id) { return holds(model, model.choices[id], point); }))
      continue;
    outside.push_back(row.probe.show(point.args, theirs[i]) + "; ieee gives " +
                      ir::Scalar{row.probe.result, true}.show(ieee[i]));
  }
  INFO(
      fmt::format("{}", fmt::join(std::span(outside).first(std::min<std::size_t>(outside.size(), 5)), "\n")));
  CHECK(outside.size() == 0);  // NOLINT(readability-container-size-empty): a failure shows the count
}

void check_rows(Type type) {
  std::vector<Row> rows;
  for (const fp_models::Builtin& builtin : fp_models::all_builtins())
    if (const std::optional<Probe> probe = probe_of(builtin, type)) rows.push_back({&builtin, *probe});
  REQUIRE(rows.size() > 60);
  const std::vector<Bits> theirs = results_on_pocl(rows);
  for (std::size_t i = 0; i < rows.size(); ++i)
    check_row(rows[i], std::span(theirs).subspan(i * evaluations, evaluations));
}

TEST_CASE("PoCL's float built-ins lie inside the envelopes") { check_rows(Type::f32); }
TEST_CASE("PoCL's double built-ins lie inside the envelopes") { check_rows(Type::f64); }

}  // namespace
}  // namespace cldrift::tests
