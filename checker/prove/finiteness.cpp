#include "checker/prove/finiteness.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "ir/question.h"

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

// Whether every choice at the operation has one of these envelopes.
bool has_only(const Model& model, ValueId id, std::initializer_list<Envelope> envelopes) {
  return std::ranges::all_of(model.choices_at[id], [&](ChoiceId choice) {
    return model.choices[choice].dormant ||
           std::ranges::count(envelopes, model.choices[choice].envelope) != 0;
  });
}

// The range that a value is limited to by constants. `fmax` and `clamp` pass over a NaN.
Range limits_of(const Model& model, ValueId id) {
  const ir::Op& op = model.kernel[id];
  const auto limit = [&](std::size_t arg) {
    const std::optional<ir::Bits> bits = model.kernel.constant(op.args[arg]);
    return bits ? ir::float_value(op.type, *bits) : std::nan("");
  };
  if (!has_only(model, id, {Envelope::zero_sign, Envelope::crossed})) return all_numbers;
  if (op.code == Opcode::fmax && !std::isnan(limit(1))) return {limit(1), ir::infinity};
  if (op.code == Opcode::call && op.name == "clamp" && limit(1) <= limit(2)) return {limit(1), limit(2)};
  return all_numbers;
}

}  // namespace

bool is_nonfinite_alike(const Model& model, const Dependence& dependence, ValueId id) {
  if (dependence.taint[id] != Taint::value) return !dependence.is_decision[id];
  const ir::Op& op = model.kernel[id];
  const std::optional<Range> domain = domain_of(op);
  if (!domain || !has_only(model, id, {Envelope::accuracy})) return false;
  if (model.find(id, Envelope::accuracy) != nullptr &&
      !(model.accuracy[id].binding && model.accuracy[id].exact_edges))
    return false;
  const Range limits = limits_of(model, op.args[0]);
  return dependence.taint[op.args[0]] == Taint::none ||
         (domain->contains(limits.low) && domain->contains(limits.high));
}

}  // namespace cldrift::checker
