#include "tests/fuzz/claims.h"

#include <algorithm>

#include <fmt/core.h>

#include "symmetry/expansion.h"
#include "symmetry/networks.h"
#include "symmetry/races.h"

namespace cldrift::fuzz {
namespace {

// Enough to divide the ranges of a small kernel a few times.
constexpr std::uint64_t bounds_work = 1500;

bool can_analyse(const fp_models::Model& model) {
  return model.flow.reducible && !model.kernel.contains(ir::Opcode::unsupported);
}

bounds::Bounds bounds_of(const Claims& claims, const checker::Dependence& dependence, bool by_symmetry) {
  if (!can_analyse(claims.model)) return bounds::no_bounds(claims.model);
  bounds::Problem problem{
      .model = claims.model, .question = claims.question, .exposure = dependence, .work = bounds_work};
  if (!by_symmetry) return symmetry::analyse_expanded(problem).value_or(bounds::no_bounds(claims.model));
  if (!dependence.stores.empty()) problem.sums = symmetry::sums_of(claims.model, claims.question);
  if (claims.question.restricts_any()) {
    problem.wanted = dependence.decisions;
    std::ranges::copy(dependence.stores, std::back_inserter(problem.wanted));
  }
  return bounds::analyse(problem);
}

}  // namespace

Fault fault_at(const fp_models::Model& model, ValueId op, std::string kind, const std::string& message) {
  const ir::Span& span = model.kernel.span_of(op);
  return {std::move(kind),
          fmt::format("{}:{}: %{} `{}`: {}", span.line, span.column, ir::index_of(op), span.text(), message)};
}

Claims::Claims(const ir::Kernel& kernel, const driver::KernelTask& task)
    : model(driver::model_of(kernel, task)), question(model.kernel, task.request) {}

bool Claims::has(report::Control verdict) const {
  return std::ranges::count(reports, verdict, &report::Kernel::control) > 0;
}

bool Claims::has(report::Results verdict) const {
  return std::ranges::count(reports, verdict, &report::Kernel::results) > 0;
}

double Claims::proved_gap(ir::ObjectId result) const {
  double least = std::numeric_limits<double>::infinity();
  for (const report::Kernel& report : reports)
    for (const report::Output& output : report.outputs)
      if (output.name == model.kernel.objects[result].name) least = std::min(least, output.proved_gap);
  return least;
}

bool Claims::limits_results() const {
  return has(report::Results::identical) || has(report::Results::within_tolerance) ||
         std::ranges::any_of(reports, [](const report::Kernel& report) {
           return std::ranges::any_of(
               report.outputs, [](const report::Output& output) { return output.proved_gap < ir::infinity; });
         });
}

bool Lemmas::rules_out_race(const Claims& claims, const executor::Race& race,
                            const ir::Launch& launch) const {
  const auto covers = [&](const symmetry::PossibleRace& open) {
    const auto has = [](const std::vector<ValueId>& ops, ValueId op) {
      return std::ranges::count(ops, op) != 0;
    };
    const auto [a, b] = race.ops;
    return ((has(open.writes, a) && has(open.others, b)) || (has(open.writes, b) && has(open.others, a))) &&
           (open.conditions.empty() || !claims.question.stating(open.conditions).admits(launch));
  };
  return races && std::ranges::none_of(*races, covers);
}

Lemmas::Lemmas(const Claims& claims, const checker::Settings& settings)
    : dependence(claims.model, checker::Dormant::ignored),
      bounds(bounds_of(claims, dependence, settings.symmetry)) {
  if (can_analyse(claims.model))
    races = symmetry::possible_races(claims.model, claims.question, dependence.is_decision, 30'000);
  std::vector<ValueId> open = dependence.decisions;
  std::erase_if(open, [&](ValueId decision) { return proves_decision(decision); });
  in_doubt = dependence.downstream(open);
}

}  // namespace cldrift::fuzz
