#include "checker/prove/one_finding.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "checker/prove/provers.h"

namespace cldrift::checker {
namespace {

using fp_models::Envelope;
using ir::Opcode;
using ir::Range;

constexpr Range all_numbers{-ir::infinity, ir::infinity};

// These never overflow, and where they give NaN or Inf is prescribed (OpenCL C, "Edge Case Behavior"). Each
// is finite for the finite arguments in its range here.
std::optional<Range> domain_of(const ir::Op& op) {
  static const std::map<std::string_view, Range> domains{{"acos", {-1, 1}},
                                                         {"asin", {-1, 1}},
                                                         {"acospi", {-1, 1}},
                                                         {"asinpi", {-1, 1}},
                                                         {"acosh", {1, ir::infinity}},
                                                         {"log", {1, ir::infinity}}};
  if (op.code == Opcode::sqrt) return Range{0, ir::infinity};
  const auto found = domains.find(op.name);
  return op.code == Opcode::call && found != domains.end() ? std::optional(found->second) : std::nullopt;
}

// Whether nothing is permitted at the operation but its inaccuracy, the sign of a zero, and `open`.
bool has_only(Envelope envelope, fp_models::Conditions open) {
  envelope.accuracy = {};
  envelope.open &= ~open;
  return envelope.moves_only_zeros();
}

// The range that a value is limited to by constants. `fmax` and `clamp` pass over a NaN.
Range limits_of(const Model& model, ValueId id) {
  const ir::Op& op = model.kernel[id];
  const auto limit = [&](std::size_t arg) {
    const std::optional<ir::Bits> bits = model.kernel.constant(op.args[arg]);
    return bits ? ir::float_value(op.type, *bits) : std::nan("");
  };
  if (!has_only(model.envelope(id), fp_models::crossed_limits)) return all_numbers;
  if (op.code == Opcode::fmax && !std::isnan(limit(1))) return {limit(1), ir::infinity};
  if (op.args.size() == 3 && fp_models::calls(op, fp_models::selects) && limit(1) <= limit(2))
    return {limit(1), limit(2)};
  return all_numbers;
}

bool keeps_finiteness(const Model& model, const Dependence& dependence, ValueId id) {
  if (dependence.taint[id] != Taint::value) return !dependence.is_decision[id];
  const ir::Op& op = model.kernel[id];
  const std::optional<Range> domain = domain_of(op);
  const Envelope envelope = model.envelope(id);
  if (!domain || !has_only(envelope, fp_models::never) || envelope.either_zero ||
      !envelope.accuracy.binding || !envelope.accuracy.exact_edges)
    return false;
  const Range limits = limits_of(model, op.args[0]);
  return dependence.taint[op.args[0]] == Taint::none ||
         (domain->contains(limits.low) && domain->contains(limits.high));
}

}  // namespace

bool cannot_flip(const Dependence& dependence, std::span<const ValueId> ops) {
  return std::ranges::none_of(ops, [&](ValueId op) { return dependence.is_decision[op]; });
}

bool is_nonfinite_alike(const Model& model, const Dependence& dependence, std::span<const ValueId> ops) {
  return std::ranges::all_of(ops, [&](ValueId op) { return keeps_finiteness(model, dependence, op); });
}

std::optional<Disorder> disorder_of(const Model& model, const ir::Question& question, Effort effort) {
  const Settings settings{.effort = effort};
  const Problem problem(model, question, settings);
  const Proofs proofs = prove_races_absent(problem, Verdicts(problem));
  Disorder disorder{.divergences = proofs.hazards.size()};
  for (const Hazard& race : proofs.race_freedom.value().exceptions) {
    if (race.spoils.empty()) return std::nullopt;
    if (race.conditions.empty()) std::ranges::copy(race.spoils, std::back_inserter(disorder.racing));
    std::ranges::copy(race.conditions, std::back_inserter(disorder.conditions));
  }
  return disorder;
}

}  // namespace cldrift::checker
