#include "checker/diagnose/severity.h"

#include <algorithm>
#include <cmath>

namespace cldrift::checker {
namespace {

constexpr unsigned fewest_hits = 3;
constexpr unsigned plain_tries_per_hit = 50;
constexpr unsigned fewest_plain_tries = 100;
constexpr std::size_t max_events_learnt = 256;

bool rises_if_common(Severity severity, Divergence::Kind kind) {
  return severity == Severity::medium && kind != Divergence::Kind::drift &&
         kind != Divergence::Kind::compensation && kind != Divergence::Kind::order;
}

template <ir::Type type>
bool is_arithmetic_in(const ir::Op& op) {
  return op.type == type && ir::is_float_arithmetic(op.code);
}

bool has_steps(const ir::Op& op) {
  using fp_models::Curve;
  const fp_models::Builtin* builtin = op.code == ir::Opcode::call ? fp_models::builtin_of(op) : nullptr;
  const std::array stepped{Curve::angle, Curve::sign, Curve::fraction, Curve::modulo, Curve::remainder};
  return op.code == ir::Opcode::fround || op.code == ir::Opcode::copysign ||
         (builtin != nullptr && std::ranges::count(stepped, builtin->curve) != 0);
}

}  // namespace

ValueSet computed_from(const Model& model, std::vector<ValueId> values) {
  ValueSet computed(model.kernel.ops.size());
  while (!values.empty()) {
    const ValueId id = values.back();
    values.pop_back();
    if (computed[id]) continue;
    computed[id] = true;
    std::ranges::copy(model.flow.users[id], std::back_inserter(values));
    if (const ir::Op& op = model.kernel[id]; op.code == ir::Opcode::store)
      for (const ir::ObjectId object : model.flow.targets[op.args[0]])
        std::ranges::copy(model.flow.readers[object], std::back_inserter(values));
  }
  return computed;
}

ValueSet following(const Model& model, bool (*is_start)(const ir::Op&)) {
  std::vector<ValueId> starts = model.kernel.placed();
  std::erase_if(starts, [&](ValueId id) { return !is_start(model.kernel[id]); });
  return computed_from(model, std::move(starts));
}

Scales::Scales(const Model& model)
    : model_(model),
      results_(model.kernel.objects.size()),
      operands_(model.kernel.ops.size()),
      follows_halves_(following(model, is_arithmetic_in<ir::Type::f16>)),
      follows_floats_(following(model, is_arithmetic_in<ir::Type::f32>)),
      follows_steps_(following(model, has_steps)) {}

int Scales::precision_of(const Gap& gap) const {
  const ir::Type narrowest = follows_halves_[gap.store]
                                 ? ir::Type::f16
                                 : (follows_floats_[gap.store] ? ir::Type::f32 : ir::Type::f64);
  return std::min(ir::format_of(narrowest).precision, ir::format_of(gap.scalar.type).precision);
}

void Scales::learn(executor::Machine& machine) {
  const auto count = [](Exponents& exponents, ir::Type type, Bits bits) {
    if (ir::is_float(type) && ir::is_finite(type, bits) && !ir::is_zero(type, bits))
      ++exponents[std::ilogb(ir::float_value(type, bits))];
  };
  for (const executor::Written& written : machine.memory().results())
    count(results_[written.place.object], written.type,
          machine.memory().peek(written.place, written.type).bits);
  const std::vector<executor::Event>& events = machine.outcome().events;
  for (const executor::Event& event : std::span(events).first(std::min(events.size(), max_events_learnt)))
    count(operands_[event.op], model_.kernel[model_.kernel[event.op].args[0]].type, event.left);
}

Real usual(const Exponents& exponents, unsigned quartile) {
  std::uint64_t total = 0;
  for (const auto& [exponent, count] : exponents) total += count;
  std::uint64_t seen = 0;
  for (const auto& [exponent, count] : exponents) {
    seen += count;
    if (4 * seen >= quartile * total) return std::ldexp(1.0L, exponent);
  }
  return 1;
}

Real Scales::relative(const Gap& gap) const {
  return std::fabs(gap.value(0) - gap.value(1)) /
         std::max({std::fabs(gap.value(0)), std::fabs(gap.value(1)), usual(results_[gap.place.object])});
}

// Shares, not counts, decide, so that more effort does not raise a severity by chance. Every sample has
// parameters of its own, so several hits are several settings.
Severity Tally::raise(Severity severity, Divergence::Kind kind) const {
  if (kind == Divergence::Kind::drift)
    return random_losses >= fewest_hits && 10 * random_losses >= on_random.tries ? Severity::medium
                                                                                 : severity;
  return rises_if_common(severity, kind) && plain_warnings >= fewest_hits &&
                 plain_tries_per_hit * plain_warnings >= on_plain.tries
             ? Severity::high
             : severity;
}

bool Tally::recurs() const {
  const auto is_often = [](unsigned warnings, unsigned tries) {
    return warnings >= fewest_hits && 2 * plain_tries_per_hit * warnings >= tries;
  };
  return is_often(plain_warnings, on_plain.tries) || is_often(random_warnings, on_random.tries);
}

// A count of rare hits varies by about its square root.
bool Tally::is_close(Severity severity, Divergence::Kind kind) const {
  const double line = static_cast<double>(on_plain.tries) / plain_tries_per_hit;
  if (!rises_if_common(severity, kind)) return false;
  if (on_plain.tries < fewest_plain_tries) return raise(severity, kind) == severity;
  return plain_warnings > 0 && std::fabs(plain_warnings - line) < 2 * std::sqrt(line);
}

}  // namespace cldrift::checker
