#include "checker/severity.h"

#include <algorithm>
#include <cmath>

namespace cldrift::checker {
namespace {

using ir::Opcode;

constexpr Real smallest_jump = 1e-3L;
constexpr unsigned fewest_hits = 3;

bool has_extreme_input(const Evidence& evidence) {
  return std::ranges::any_of(evidence.bench.machine(0).memory().inputs_read(),
                             [&](const executor::Datum& datum) {
                               const Real size = std::fabs(datum.scalar.value(datum.bits));
                               const bool is_float = ir::is_float(datum.scalar.type);
                               return std::isfinite(size) && size != 0 &&
                                      (size > (is_float ? 0x1p30L : 0x1p24L) || size < 0x1p-30L) &&
                                      !evidence.subject.has_range_at(datum.place);
                             });
}

bool reads_ranged_input(const Evidence& evidence) {
  return std::ranges::any_of(
      evidence.bench.machine(0).memory().inputs_read(), [&](const executor::Datum& datum) {
        return ir::is_float(datum.scalar.type) && evidence.subject.has_range_at(datum.place);
      });
}

// Whether `ieee` makes nonsense of these inputs too, so that no host would pass them.
bool is_garbage_anyway(const Evidence& evidence) {
  const Parting& parting = evidence.parting;
  const ir::Kernel& kernel = evidence.subject.model.kernel;
  const ir::Op& op = kernel[parting.site];
  if (parting.kind == Parting::Kind::decision && op.code == Opcode::float_to_int) {
    const ir::Scalar target{op.type, op.is_signed};
    const Real value = ir::float_value(kernel[op.args[0]].type, parting.events[0].left);
    if (!(value > target.lowest() - 1 && value < target.highest() + 1)) return true;
  }
  if (parting.kind == Parting::Kind::decision && op.code == Opcode::fcmp &&
      !evidence.subject.question.nonfinite_inputs &&
      !ir::is_finite(kernel[op.args[0]].type, parting.events[0].left))
    return true;
  return !parting.gaps.empty() &&
         std::ranges::all_of(parting.gaps, [](const Gap& gap) { return !std::isfinite(gap.value(0)); });
}

bool jumps(const Evidence& evidence, const Gap& gap) {
  if (gap.is_nonfinite_flip()) return true;
  if (ir::is_float(gap.scalar.type)) return evidence.scales.relative(gap) > smallest_jump;
  const ir::Kernel& kernel = evidence.subject.model.kernel;
  const bool pixel =
      ir::size_of(gap.scalar.type) <= 2 || kernel.objects[gap.place.object].role == ir::Role::image;
  const std::array<executor::Event, 2>& events = evidence.parting.events;
  const bool rounded = kernel[evidence.parting.site].code == Opcode::float_to_int &&
                       (events[0].value + 1 == events[1].value || events[1].value + 1 == events[0].value);
  return !(pixel && rounded && std::fabs(gap.value(0) - gap.value(1)) == 1);
}

}  // namespace

void Scales::learn(executor::Machine& machine) {
  for (const executor::Written& written : machine.memory().results()) {
    const executor::Value value = machine.memory().peek(written.place, written.type);
    if (!ir::is_float(written.type) || !ir::is_finite(written.type, value.bits) ||
        ir::is_zero(written.type, value.bits))
      continue;
    logs_[written.place.object].sum += std::ilogb(ir::float_value(written.type, value.bits));
    ++logs_[written.place.object].count;
  }
}

Real Scales::relative(const Gap& gap) const {
  const Mean& mean = logs_[gap.place.object];
  const Real usual = std::ldexp(1.0L, mean.count > 0 ? static_cast<int>(mean.sum / mean.count) : 0);
  return std::fabs(gap.value(0) - gap.value(1)) /
         std::max({std::fabs(gap.value(0)), std::fabs(gap.value(1)), usual});
}

Severity severity_of(const Evidence& evidence) {
  const Parting& parting = evidence.parting;
  const bool was_asked = std::ranges::any_of(parting.gaps, [&](const Gap& gap) {
    return !evidence.subject.question.tolerances(gap.place.object).empty();
  });
  const fp_models::Schedule schedule = evidence.bench.machine(1).schedule();
  // A width stays as it is on one device. An order changes from run to run.
  const bool unrepeatable = schedule != fp_models::Schedule{} && schedule.sub_group_size == 0;
  if ((parting.kind == Parting::Kind::drift && !was_asked && schedule == fp_models::Schedule{}) ||
      !evidence.sane || has_extreme_input(evidence))
    return Severity::low;
  if (is_garbage_anyway(evidence) && !reads_ranged_input(evidence)) return Severity::low;
  if (parting.consequence != executor::Ending::cleanly) return Severity::high;
  if (unrepeatable && !parting.gaps.empty()) return Severity::medium;
  const ir::Op& op = evidence.subject.model.kernel[parting.site];
  const bool equality =
      op.code == Opcode::fcmp && ((op.mask & ir::less) != 0) == ((op.mask & ir::greater) != 0);
  if (equality && evidence.origin == Origin::steered) return Severity::low;
  return was_asked || std::ranges::any_of(parting.gaps, [&](const Gap& gap) { return jumps(evidence, gap); })
             ? Severity::medium
             : Severity::low;
}

bool loses_half_the_digits(const Evidence& evidence) {
  const Gap& gap = evidence.parting.gaps.at(0);
  return evidence.sane && ir::is_float(gap.scalar.type) &&
         evidence.scales.relative(gap) > std::ldexp(1.0L, -ir::format_of(gap.scalar.type).precision / 2);
}

// Shares, not counts, decide, so that more effort does not raise a severity by chance. Every sample has
// parameters of its own, so several hits are several settings.
Severity Tally::raise(Severity severity, Parting::Kind kind) const {
  if (kind == Parting::Kind::drift)
    return random_losses >= fewest_hits && 10 * random_losses >= on_random.tries ? Severity::medium
                                                                                 : severity;
  if (kind == Parting::Kind::compensation) return Severity::high;
  if (kind == Parting::Kind::order) return severity;
  return severity == Severity::medium && plain_warnings >= fewest_hits &&
                 50 * plain_warnings >= on_plain.tries
             ? Severity::high
             : severity;
}

}  // namespace cldrift::checker
