#include "checker/diagnose/severity.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "ir/texel.h"

namespace cldrift::checker {
namespace {

using ir::Opcode;

constexpr Real smallest_jump = 1e-3L;
constexpr Real smallest_steered_jump = 2e-2L;
constexpr unsigned fewest_hits = 3;
constexpr unsigned plain_tries_per_hit = 50;
constexpr Real fine_levels = 255;
constexpr std::size_t max_events_learnt = 256;

bool rises_if_common(Severity severity, Divergence::Kind kind) {
  return severity == Severity::medium && kind != Divergence::Kind::drift &&
         kind != Divergence::Kind::compensation && kind != Divergence::Kind::order;
}

bool has_extreme_input(const Evidence& evidence) {
  return std::ranges::any_of(evidence.runner.machine(0).memory().inputs_read(),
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
      evidence.runner.machine(0).memory().inputs_read(), [&](const executor::Datum& datum) {
        return ir::is_float(datum.scalar.type) && evidence.subject.has_range_at(datum.place);
      });
}

// Whether `ieee` makes nonsense of these inputs too, so that no host would pass them.
bool is_garbage_anyway(const Evidence& evidence) {
  const Divergence& divergence = evidence.divergence;
  const ir::Kernel& kernel = evidence.subject.model.kernel;
  const ir::Op& op = kernel[divergence.site];
  if (divergence.kind == Divergence::Kind::decision && op.code == Opcode::float_to_int) {
    const ir::Scalar target{op.type, op.is_signed};
    const Real value = ir::float_value(kernel[op.args[0]].type, divergence.events[0].left);
    if (!(value > target.lowest() - 1 && value < target.highest() + 1)) return true;
  }
  if (divergence.kind == Divergence::Kind::decision && op.code == Opcode::fcmp &&
      !evidence.subject.question.nonfinite_inputs &&
      !(ir::is_finite(kernel[op.args[0]].type, divergence.events[0].left) &&
        ir::is_finite(kernel[op.args[0]].type, divergence.events[0].right)))
    return true;
  const auto is_about_to_overflow = [&](const executor::Event& event) {
    const Real size = std::fabs(ir::float_value(kernel[op.args[0]].type, event.left));
    return std::isfinite(size) && size > ir::largest_finite(kernel[op.args[0]].type) / 2;
  };
  if (op.code == Opcode::classify && std::ranges::any_of(divergence.events, is_about_to_overflow))
    return true;
  return !divergence.gaps.empty() && std::ranges::all_of(divergence.gaps, [](const Gap& gap) {
    return ir::is_float(gap.scalar.type) && !(std::fabs(gap.value(0)) <= 0x1p30L);
  });
}

// If the operands are far apart already, the jump is not the decision's doing: these inputs have blown up a
// last bit.
bool follows_blow_up(const Evidence& evidence) {
  const ir::Kernel& kernel = evidence.subject.model.kernel;
  const ir::Op& op = kernel[evidence.divergence.site];
  if (op.code != Opcode::fcmp && op.code != Opcode::float_to_int) return false;
  const ir::Scalar scalar{kernel[op.args[0]].type};
  const auto [first, second] = evidence.divergence.events;
  const auto is_far = [&](Bits a, Bits b) {
    const Real size =
        std::max(std::fabs(scalar.value(a)), evidence.scales.usual_operand(evidence.divergence.site));
    if (std::fabs(scalar.value(a) - scalar.value(b)) == 1 && scalar.value(a) == std::rint(scalar.value(a)))
      return false;  // rounded on the way
    return std::fabs(scalar.value(a) - scalar.value(b)) >
           size * (scalar.type == ir::Type::f16 ? 0.05L : smallest_jump);
  };
  return is_far(first.left, second.left) || (op.code == Opcode::fcmp && is_far(first.right, second.right));
}

// Whether a value becomes an integer, at once or after a product or a rounding.
bool becomes_index(const Model& model, ValueId id, int depth = 3) {
  const Opcode code = model.kernel[id].code;
  if (code == Opcode::float_to_int) return true;
  return depth > 0 && (code == Opcode::fmul || code == Opcode::fround || code == Opcode::call) &&
         std::ranges::any_of(model.flow.users[id],
                             [&](ValueId user) { return becomes_index(model, user, depth - 1); });
}

// Whether a value is a product with a constant in the hundreds, perhaps limited or divided since.
bool is_scaled_up(const Model& model, ValueId id, int depth = 3) {
  const ir::Op& op = model.kernel[id];
  const bool passes_on = op.code == Opcode::phi || op.code == Opcode::select || op.code == Opcode::fdiv ||
                         op.code == Opcode::fmin || op.code == Opcode::fmax ||
                         (op.args.size() == 3 && fp_models::calls(op, fp_models::selects));
  return std::ranges::any_of(model.flow.sources[id], [&](ValueId source) {
    if (op.code == Opcode::fmul)
      return ir::float_value(op.type, model.kernel.constant(source).value_or(0)) >= fine_levels;
    return passes_on && depth > 0 && is_scaled_up(model, source, depth - 1);
  });
}

// Whether a whole part picks an element, and is taken from the float again to weigh that against its
// neighbour.
bool interpolates(const Model& model, ValueId conversion) {
  const ir::Kernel& kernel = model.kernel;
  const ValueId position = kernel[conversion].args[0];
  bool picks = false;
  bool weighs = false;
  std::set<ValueId> seen;
  for (std::vector<ValueId> work{conversion}; !work.empty();) {
    const ValueId at = work.back();
    work.pop_back();
    if (!seen.insert(at).second) continue;
    for (const ValueId user : model.flow.users[at]) {
      const ir::Op& op = kernel[user];
      picks |= op.code == Opcode::offset || op.code == Opcode::image_read;
      weighs |= op.code == Opcode::fsub && std::ranges::count(op.args, position) != 0;
      const bool is_whole = ir::is_pure(op.code) && !ir::is_float(op.type) && op.type != ir::Type::i1;
      if (is_whole || op.code == Opcode::int_to_float) work.push_back(user);
    }
  }
  return picks && weighs;
}

// The search fills tables with noise, and a host with a curve. So a step to the next of hundreds of entries
// is small, and a table meets the formula that takes over at its end. An image whose sampler the host picks
// is probably filtered.
bool host_makes_it_smooth(const Evidence& evidence) {
  const Model& model = evidence.subject.model;
  const ir::Kernel& kernel = model.kernel;
  const ir::Op& op = kernel[evidence.divergence.site];
  if (op.code == Opcode::image_read) return !kernel.constant(op.args[1]);
  if (op.code == Opcode::float_to_int) {
    const auto [first, second] = evidence.divergence.events;
    return (first.value + 1 == second.value || second.value + 1 == first.value) &&
           (is_scaled_up(model, op.args[0]) || interpolates(model, evidence.divergence.site));
  }
  if (op.code != Opcode::fcmp) return false;
  std::map<ir::LocationId, bool> arms;  // that use the compared value, and whether as an index
  for (const ValueId user : model.flow.users[op.args[0]]) {
    const ir::LocationId home = model.flow.home[user].value();
    if (std::ranges::count(model.flow.controllers[home], model.flow.home[evidence.divergence.site]) != 0)
      arms[home] = arms[home] || becomes_index(model, user);
  }
  return arms.size() == 2 && arms.begin()->second != arms.rbegin()->second;
}

// Whether the two values are neighbours in an image whose format is coarser than its accesses.
bool is_one_level(const Evidence& evidence, const Gap& gap) {
  const ir::Object& object = evidence.subject.model.kernel.objects[gap.place.object];
  if (!ir::converts(object)) return false;
  const ir::ImageFormat format = object.image.format.value();
  if (ir::is_normalised(format))
    return std::fabs(ir::level_of(format, gap.value(0)) - ir::level_of(format, gap.value(1))) <= 1;
  const auto rank = [&](std::size_t run) {
    return ir::rank_of(ir::Type::f16, ir::round_to(ir::Type::f16, gap.value(run)));
  };
  return std::abs(rank(0) - rank(1)) <= 1;
}

bool jumps(const Evidence& evidence, const Gap& gap) {
  if (gap.is_nonfinite_flip()) return true;
  if (is_one_level(evidence, gap)) return false;
  if (ir::is_float(gap.scalar.type))
    return evidence.scales.relative(gap) >
           (evidence.origin == Origin::steered ? smallest_steered_jump : smallest_jump);
  const ir::Kernel& kernel = evidence.subject.model.kernel;
  const bool pixel =
      ir::size_of(gap.scalar.type) <= 2 || kernel.objects[gap.place.object].role == ir::Role::image;
  const std::array<executor::Event, 2>& events = evidence.divergence.events;
  const bool rounded = kernel[evidence.divergence.site].code == Opcode::float_to_int &&
                       (events[0].value + 1 == events[1].value || events[1].value + 1 == events[0].value);
  // Between 0 and 1 it may be a flag.
  return !(pixel && (rounded || std::min(gap.value(0), gap.value(1)) >= 16) &&
           std::fabs(gap.value(0) - gap.value(1)) == 1);
}

}  // namespace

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

Real usual(const Exponents& exponents) {
  std::uint64_t total = 0;
  for (const auto& [exponent, count] : exponents) total += count;
  std::uint64_t seen = 0;
  for (const auto& [exponent, count] : exponents) {
    seen += count;
    if (4 * seen >= 3 * total) return std::ldexp(1.0L, exponent);
  }
  return 1;
}

Real Scales::relative(const Gap& gap) const {
  return std::fabs(gap.value(0) - gap.value(1)) /
         std::max({std::fabs(gap.value(0)), std::fabs(gap.value(1)), usual(results_[gap.place.object])});
}

Severity severity_of(const Evidence& evidence) {
  const Divergence& divergence = evidence.divergence;
  const bool was_asked = std::ranges::any_of(divergence.gaps, [&](const Gap& gap) {
    return !evidence.subject.question.tolerances(gap.place.object).empty();
  });
  const fp_models::Schedule schedule = evidence.runner.machine(1).schedule();
  // A width stays as it is on one device. An order changes from run to run.
  const bool unrepeatable = schedule != fp_models::Schedule{} && schedule.sub_group_size == 0;
  if ((divergence.kind == Divergence::Kind::drift && !was_asked && schedule == fp_models::Schedule{}) ||
      !evidence.sane || has_extreme_input(evidence))
    return Severity::low;
  if (is_garbage_anyway(evidence) && !reads_ranged_input(evidence)) return Severity::low;
  if (divergence.consequence != executor::Ending::cleanly) return Severity::high;
  if (unrepeatable && !divergence.gaps.empty()) return Severity::medium;
  if (is_equality(evidence.subject.model.kernel[divergence.site]) && evidence.origin == Origin::steered)
    return Severity::low;

  if (divergence.kind == Divergence::Kind::decision && !was_asked && schedule == fp_models::Schedule{} &&
      (follows_blow_up(evidence) || host_makes_it_smooth(evidence)))
    return Severity::low;
  return was_asked ||
                 std::ranges::any_of(divergence.gaps, [&](const Gap& gap) { return jumps(evidence, gap); })
             ? Severity::medium
             : Severity::low;
}

bool loses_half_the_digits(const Evidence& evidence) {
  const Gap& gap = evidence.divergence.gaps.at(0);
  return evidence.sane && ir::is_float(gap.scalar.type) && !is_one_level(evidence, gap) &&
         evidence.scales.relative(gap) > std::ldexp(1.0L, -ir::format_of(gap.scalar.type).precision / 2);
}

// Shares, not counts, decide, so that more effort does not raise a severity by chance. Every sample has
// parameters of its own, so several hits are several settings.
Severity Tally::raise(Severity severity, Divergence::Kind kind) const {
  if (kind == Divergence::Kind::drift)
    return random_losses >= fewest_hits && 10 * random_losses >= on_random.tries ? Severity::medium
                                                                                 : severity;
  if (kind == Divergence::Kind::compensation) return Severity::high;
  return rises_if_common(severity, kind) && plain_warnings >= fewest_hits &&
                 plain_tries_per_hit * plain_warnings >= on_plain.tries
             ? Severity::high
             : severity;
}

// A count of rare hits varies by about its square root.
bool Tally::is_close(Severity severity, Divergence::Kind kind) const {
  const double line = static_cast<double>(on_plain.tries) / plain_tries_per_hit;
  return rises_if_common(severity, kind) && plain_warnings > 0 &&
         std::fabs(plain_warnings - line) < 2 * std::sqrt(line);
}

}  // namespace cldrift::checker
