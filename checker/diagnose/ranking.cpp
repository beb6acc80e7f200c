#include "checker/diagnose/ranking.h"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/core.h>

#include "fp_models/mark_images.h"
#include "ir/texel.h"

namespace cldrift::checker {
namespace {

using fp_models::Freedom;
using ir::Opcode;
using Kind = Divergence::Kind;

constexpr Real smallest_jump = 1e-3L;
constexpr Real smallest_steered_jump = 2e-2L;
constexpr Real smallest_step = 0.1L;
constexpr Real far_beyond_usual = 0x1p16L;
constexpr Real residue = 0x1p-9L;  // a few times the root of a float's last bit
constexpr std::uint64_t far_offset = 1U << 31;
constexpr std::string_view low_because = "this is low, since ";

// After a flip, the second run may read what the first does not.
template <class Test>
bool has_input(const Evidence& evidence, Test test) {
  return std::ranges::any_of(evidence.runner.machines(), [&](executor::Machine& machine) {
    return std::ranges::any_of(machine.memory().inputs_read(), [&](const executor::Datum& datum) {
      return test(datum, datum.scalar.value(datum.bits));
    });
  });
}

bool is_at_test_for_nonfinite(const Evidence& evidence) {
  const ir::Kernel& kernel = evidence.subject.model.kernel;
  return kernel.is_test_for_nonfinite(kernel[evidence.divergence.site]);
}

// A kernel that tests its own quotients for NaN does not expect one among its inputs.
bool is_extreme(const Evidence& evidence, const executor::Datum& datum, Real value) {
  const InputRoles& roles = evidence.subject.roles;
  const Real size = std::fabs(value);
  const Real largest = ir::is_float(datum.scalar.type) ? 0x1p30L : 0x1p24L;
  const bool is_unusual = std::isfinite(size) ? size != 0 && (size > largest || size < 0x1p-30L)
                                              : roles.is_parameter[datum.place.object] ||
                                                    !(roles.screened.contains(datum.place.object) ||
                                                      is_at_test_for_nonfinite(evidence));
  return is_unusual && !evidence.subject.has_range_at(datum.place);
}

bool has_extreme_input(const Evidence& evidence) {
  return has_input(
      evidence, [&](const executor::Datum& datum, Real value) { return is_extreme(evidence, datum, value); });
}

// Packed colours and seeds are large too, but need not go into the value.
bool computes_with_extreme_input(const Evidence& evidence, ValueId store) {
  const Model& model = evidence.subject.model;
  std::set<ir::ObjectId> seen;
  return has_input(evidence, [&](const executor::Datum& datum, Real value) {
    return is_extreme(evidence, datum, value) && seen.insert(datum.place.object).second &&
           computed_from(model, model.flow.readers[datum.place.object])[store];
  });
}

bool has_negative_float(const Evidence& evidence) {
  return has_input(evidence, [](const executor::Datum& datum, Real value) {
    return ir::is_float(datum.scalar.type) && value < 0;
  });
}

bool reads_ranged_input(const Evidence& evidence) {
  return has_input(evidence, [&](const executor::Datum& datum, Real) {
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
      !is_at_test_for_nonfinite(evidence) &&
      !has_input(evidence, [](const executor::Datum&, Real value) { return !std::isfinite(value); }) &&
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
    return ir::is_float(gap.scalar.type) && !std::isfinite(gap.value(0));
  });
}

// Whether a run has read such a value of a parameter without a range.
template <class Test>
bool has_parameter(const Evidence& evidence, Test test) {
  return has_input(evidence, [&](const executor::Datum& datum, Real value) {
    return evidence.subject.roles.is_parameter[datum.place.object] &&
           !evidence.subject.has_range_at(datum.place) && test(datum, value);
  });
}

// Limits that are crossed, or equal where their span divides; a divisor of zero; or a NaN that needs a scale
// or a width of zero or less.
bool has_unfit_parameter(const Evidence& evidence) {
  const auto& limits = evidence.subject.roles.limits;
  return has_parameter(evidence, [&](const executor::Datum& datum, Real value) {
    if (value == 0 && evidence.subject.roles.divisors.contains(datum.place)) return true;
    if (!ir::is_float(datum.scalar.type)) return false;
    if (const auto limit = limits.find(datum.place); limit != limits.end())
      return limit->second.is_upper && has_parameter(evidence, [&](const executor::Datum& other, Real lower) {
               return other.place == limit->second.other &&
                      (lower > value || (lower == value && limit->second.divides));
             });
    return evidence.divergence.kind == Kind::nonfinite && value <= 0 &&
           evidence.subject.model.kernel.objects[datum.place.object].role == ir::Role::value;
  });
}

// A divisor has cancelled: one platform gives Inf, and the other the reciprocal of a rounding error.
bool is_singular(const Evidence& evidence) {
  if (evidence.divergence.kind != Kind::nonfinite || reads_ranged_input(evidence)) return false;
  const Gap& gap = evidence.divergence.gaps.at(0);
  const Real finite = std::fmin(std::fabs(gap.value(0)), std::fabs(gap.value(1)));
  return finite > far_beyond_usual * evidence.scales.usual_result(gap.place.object);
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
  // A number in fixed point has a last digit too, though a count that plain inputs put on an edge does not.
  if (rounded && evidence.origin == Origin::steered && std::fabs(gap.value(0) - gap.value(1)) == 1 &&
      std::fabs(gap.value(0)) >= far_beyond_usual)
    return false;
  // Between 0 and 1 it may be a flag.
  return !(pixel && (rounded || std::min(gap.value(0), gap.value(1)) >= 16) &&
           std::fabs(gap.value(0) - gap.value(1)) == 1);
}

bool is_reordered(const Evidence& evidence) { return evidence.runner.machine(1).schedule().reorders(); }
const ir::Op& site_of(const Evidence& evidence) {
  return evidence.subject.model.kernel[evidence.divergence.site];
}
bool is_flip_of_arithmetic(const Evidence& evidence) {
  return evidence.divergence.kind == Kind::decision && !is_reordered(evidence);
}
bool is_nonsense(const Evidence& evidence) {
  return is_garbage_anyway(evidence) && !reads_ranged_input(evidence);
}

// A host that passes a size or a scale of zero has a fault of its own.
bool has_plain_data(const Evidence& evidence) {
  return evidence.origin == Origin::plain && !has_extreme_input(evidence) &&
         !has_parameter(evidence, [&](const executor::Datum& datum, Real value) {
           return value <= 0 &&
                  (ir::is_float(datum.scalar.type) ||
                   evidence.subject.model.kernel.objects[datum.place.object].role == ir::Role::value);
         });
}

bool ends_badly(const Evidence& evidence) {
  return executor::is_consequence(evidence.divergence.consequence) && evidence.sane &&
         !has_extreme_input(evidence) && !is_nonsense(evidence);
}

// The search may have put a launch at the very end of its buffers, so it counts only to go on, to go before
// them, or to go far beyond.
bool may_end_badly(const Evidence& evidence) {
  const executor::Ending ending = evidence.divergence.consequence;
  return (ending == executor::Ending::steps_spent || ending == executor::Ending::before_buffer ||
          (ending == executor::Ending::out_of_bounds &&
           (is_garbage_anyway(evidence) ||
            evidence.runner.machine(1).memory().fault_offset >= far_offset))) &&
         evidence.sane && !has_unfit_parameter(evidence) &&
         ((has_plain_data(evidence) && !has_negative_float(evidence)) ||
          (!has_extreme_input(evidence) && !is_nonsense(evidence)));
}

// Whether the kernel goes on to compute the rounding error of a product, or splits a number by it.
bool is_error_kept(const Model& model, ValueId product) {
  const ir::Kernel& kernel = model.kernel;
  const auto is_large = [&](ValueId factor) {
    const ir::Type type = kernel[factor].type;
    return std::ilogb(ir::float_value(type, kernel.constant(factor).value_or(0))) >=
           ir::format_of(type).precision / 4;
  };
  const auto multiplies_parts = [&](ValueId id) {
    return kernel[id].code == Opcode::fmul &&
           std::ranges::any_of(
               kernel[id].args,
               [&](ValueId arg) { return !kernel.constant(arg) && kernel[arg].code != Opcode::load; }) &&
           id != product;
  };
  std::vector<ValueId> users = model.flow.users[product];
  for (const ValueId user : model.flow.users[product])
    if (kernel[user].code == Opcode::fneg || kernel.is_volatile_read(user))
      std::ranges::copy(model.flow.users[user], std::back_inserter(users));
  return std::ranges::any_of(kernel[product].args, is_large) || std::ranges::any_of(users, [&](ValueId user) {
           return kernel[user].code == Opcode::fma ||
                  (ir::is_sum(kernel[user].code) && std::ranges::any_of(kernel[user].args, multiplies_parts));
         });
}

bool loses_compensation(const Evidence& evidence) {
  const Model& model = evidence.subject.model;
  return evidence.lost &&
         (model.kernel[*evidence.lost].code != Opcode::fmul || is_error_kept(model, *evidence.lost));
}

// A stored error term has lost half its digits, and that is more than the last of the whole number's.
bool spoils_error_term(const Evidence& evidence) {
  return evidence.lost && std::ranges::any_of(evidence.divergence.gaps, [&](const Gap& gap) {
           const Real half = std::ldexp(1.0L, -evidence.scales.precision_of(gap) / 2);
           return gap.size(Measure::relative) > half && evidence.scales.relative(gap) > half * half * half;
         });
}

bool breaks_tolerance(const Evidence& evidence) {
  return std::ranges::any_of(evidence.divergence.gaps, [&](const Gap& gap) {
    return !evidence.subject.question.tolerances(gap.place.object).empty();
  });
}

// As written too, and whatever the platforms then make of it. A host chooses its scales to fit, so the cause
// has to lie in the data, a stated range or the source. Weights and pixels are not negative, and most
// images hold nothing above 1.
bool converts_what_does_not_fit(const Evidence& evidence) {
  const ir::Op& op = site_of(evidence);
  const ir::Kernel& kernel = evidence.subject.model.kernel;
  if (op.code != Opcode::float_to_int || op.saturates || !is_flip_of_arithmetic(evidence) ||
      evidence.divergence.gaps.empty() || has_extreme_input(evidence))
    return false;
  const ir::Scalar target{op.type, op.is_signed};
  const Real value = ir::float_value(kernel[op.args[0]].type, evidence.divergence.events[0].left);
  if (value > target.lowest() - 1 && value < target.highest() + 1) return false;
  if (kernel.constant(op.args[0]) || reads_ranged_input(evidence)) return true;
  const auto is_large = [](const executor::Datum& datum, Real size) {
    return ir::is_float(datum.scalar.type) && size > 1;
  };
  const auto is_no_normalised_texel = [&](const executor::Datum& datum, Real level) {
    const ir::Object& object = kernel.objects[datum.place.object];
    return object.role == ir::Role::image && !object.image.format && is_large(datum, level);
  };
  return has_plain_data(evidence) && !has_unfit_parameter(evidence) &&
         (std::isnan(value) || !(has_parameter(evidence, is_large) || has_negative_float(evidence) ||
                                 has_input(evidence, is_no_normalised_texel)));
}

// Whether each work-item puts all its results that differ where one and the same counter says.
bool fills_a_list(const Evidence& evidence) {
  const Model& model = evidence.subject.model;
  std::vector<ValueSet> counted;
  for (const ValueId id : model.kernel.placed())
    if (model.kernel[id].code == Opcode::atomic &&
        (model.kernel[id].combine == ir::Combine::add || model.kernel[id].combine == ir::Combine::sub))
      counted.push_back(computed_from(model, {id}));
  std::map<executor::Item, std::vector<bool>> counters_of;
  for (const executor::Written& written : evidence.runner.machine(0).memory().results()) {
    if (!gap_at(model, evidence.runner.machines(), written)) continue;
    std::vector<bool> counters;
    counters.reserve(counted.size());
    for (const ValueSet& values : counted) counters.push_back(values[model.kernel[written.op].args[0]]);
    if (std::ranges::count(counters, true) == 0 ||
        counters_of.try_emplace(written.item, counters).first->second != counters)
      return false;
  }
  return true;
}

// As in `next[i] = atomic_xchg(&head[cell], i)`: all that differs is an exchange, or a store of what one
// gave.
bool links_a_list(const Evidence& evidence) {
  const ir::Kernel& kernel = evidence.subject.model.kernel;
  const auto exchanges = [&](ValueId id) {
    return kernel[id].code == Opcode::atomic && kernel[id].combine == ir::Combine::replace &&
           !ir::is_float(kernel[id].type) && !kernel.constant(kernel[id].args[1]);
  };
  bool is_linked = false;
  for (const executor::Written& written : evidence.runner.machine(0).memory().results()) {
    if (!gap_at(evidence.subject.model, evidence.runner.machines(), written) || exchanges(written.op))
      continue;
    if (kernel[written.op].code != Opcode::store || !exchanges(kernel[written.op].args[1])) return false;
    is_linked = true;
  }
  return is_linked;
}

// Whether the results hold the same values in both runs, at other places of a list. Those of a linked list
// move between its heads and its links.
bool only_permutes(const Evidence& evidence) {
  if (!is_reordered(evidence) || evidence.divergence.gaps.empty()) return false;
  const bool is_linked = links_a_list(evidence);
  if (!is_linked && !fills_a_list(evidence)) return false;
  std::array<std::multiset<std::pair<ir::ObjectId, Bits>>, 2> values;
  for (const std::size_t run : {0U, 1U}) {
    executor::Memory& memory = evidence.runner.machine(run).memory();
    for (const executor::Written& written : memory.results())
      values[run].emplace(is_linked ? ir::ObjectId{} : written.place.object,
                          memory.peek(written.place, written.type).bits);
  }
  return values[0] == values[1];
}

// `floor`, `fmod` and their like jump as a decision does, though they take none.
bool jumps_at_a_step(const Evidence& evidence) {
  if (evidence.divergence.kind != Kind::drift || is_reordered(evidence) || !evidence.sane) return false;
  const Gap& gap = evidence.divergence.gaps.at(0);
  return evidence.scales.follows_a_step(gap) && ir::is_float(gap.scalar.type) &&
         !is_one_level(evidence, gap) && evidence.scales.relative(gap) > smallest_step &&
         has_plain_data(evidence) && !has_unfit_parameter(evidence);
}

// A device keeps its width, and the order within a sub-group. That in which work-items arrive, or join a
// collective of the whole group, may change from run to run.
bool is_unrepeatable(const Evidence& evidence) {
  const fp_models::Schedule schedule = evidence.runner.machine(1).schedule();
  const auto joins_a_group = [](const ir::Op& op) {
    return op.code == Opcode::collective && op.scope != ir::Scope::sub_group;
  };
  return is_reordered(evidence) && schedule.sub_group_size == 0 && !evidence.divergence.gaps.empty() &&
         (schedule.joining == fp_models::Joining::serial ||
          std::ranges::any_of(evidence.subject.model.kernel.ops, joins_a_group));
}

// A test against zero of what is only rounding, which moves the results as little as the root of that does.
bool tests_a_residue(const Evidence& evidence) {
  const ir::Kernel& kernel = evidence.subject.model.kernel;
  const ir::Op& op = site_of(evidence);
  if (!is_flip_of_arithmetic(evidence) || op.code != Opcode::fcmp ||
      !ir::is_zero(kernel[op.args[0]].type, kernel.constant(op.args[1]).value_or(1)))
    return false;
  Real size = 0;
  for (const executor::Datum& datum : evidence.runner.machine(0).memory().inputs_read())
    if (ir::is_float(datum.scalar.type)) size = std::max(size, std::fabs(datum.scalar.value(datum.bits)));
  return std::ranges::all_of(evidence.divergence.gaps, [&](const Gap& gap) {
    return ir::is_float(gap.scalar.type) && std::fabs(gap.value(0) - gap.value(1)) <= residue * size &&
           (gap.value(0) == 0 || gap.value(1) == 0) && evidence.scales.relative(gap) < 1;
  });
}

struct Rule {
  Rank rank;
  bool (*applies)(const Evidence&);
};

// clang-format off
const std::array rules{
    Rule{{"bad-ending", Severity::high}, ends_badly},
    Rule{{"lost-compensation", Severity::high}, loses_compensation},
    Rule{{"doubtful-ending", Severity::medium}, may_end_badly},
    Rule{{"broken-tolerance", Severity::medium}, breaks_tolerance},
    Rule{{"undefined-conversion", Severity::medium}, converts_what_does_not_fit},
    Rule{{"spoiled-error-term", Severity::medium}, spoils_error_term},
    Rule{{"kept-digits", Severity::low, "fusing this product loses no more digits than rounding it does"},
         [](const Evidence& e) { return e.lost.has_value(); }},
    Rule{{"step", Severity::medium}, jumps_at_a_step},
    Rule{{"last-digits", Severity::low, "it only moves the last digits on most inputs"},
         [](const Evidence& e) { return e.divergence.kind == Kind::drift && !is_reordered(e); }},
    Rule{{unlikely_platform_rule, Severity::low, "it takes a platform that is permitted, but unlike any that was measured"},
         [](const Evidence& e) { return !e.sane; }},
    Rule{{"extreme-input", Severity::low, "it takes an extreme value of an input without a range"}, has_extreme_input},
    Rule{{"nonsense-input", Severity::low, "these inputs give NaN, Inf or an overflow as written too"}, is_nonsense},
    Rule{{"unfit-parameter", Severity::low, "it takes limits that are crossed, or a parameter of zero or less"}, has_unfit_parameter},
    Rule{{"singular-input", Severity::low, "a divisor cancels on these inputs, and no platform gives a usable result"}, is_singular},
    Rule{{list_order_rule, Severity::low, "the results are the same values in another order"}, only_permutes},
    Rule{{run_to_run_rule, Severity::medium}, is_unrepeatable},
    Rule{{"steered-equality", Severity::low, "it is a test for equality that no ordinary input was seen to meet"},
         [](const Evidence& e) { return is_equality(site_of(e)) && e.origin == Origin::steered; }},
    Rule{{"residue", Severity::low, "only the sign of a rounding error changes, and the result hardly moves"},
         [](const Evidence& e) { return !e.divergence.gaps.empty() && tests_a_residue(e); }},
    Rule{{"host-sampler", Severity::low, "the host picks this sampler, and one that filters has no such step"},
         [](const Evidence& e) { return site_of(e).code == Opcode::image_read && ir::is_float(site_of(e).type) && !e.subject.model.kernel.constant(site_of(e).args[1]); }},
    Rule{{jump_rule, Severity::medium},
         [](const Evidence& e) { return std::ranges::any_of(e.divergence.gaps, [&](const Gap& gap) { return jumps(e, gap); }); }},
    Rule{{"small-effect", Severity::low, "no result was seen to move far"}, [](const Evidence&) { return true; }},
};

const std::map<Effect, Rank> effects{
    {Effect::of_coincidence, {"coincidence", Severity::low, "it showed on few inputs, and no ordinary one could be steered to it"}},
    {Effect::of_remote_chance, {"remote-chance", Severity::low, "only steered inputs flip it, and by chance fewer than one in 10^10 would"}},
    {Effect::small_elsewhere, {"arms-meet", Severity::low, "most inputs that flip here move no result far"}},
    {Effect::of_rough_table, {"smooth-table", Severity::low, "the result jumps with noise in the table, but not with smooth contents"}},
    {Effect::of_unfitted_arms, {"fitted-arms", Severity::low, "each arm has parameters of its own, and with some values of those the arms meet"}},
    {Effect::of_full_list, {"full-list", Severity::low, "a list that has room for all gets the same entries in every order"}},
    {Effect::of_singular_parameters, {"singular-parameters", Severity::low, "these parameters spoil all data, and ordinary ones do not"}},
};
// clang-format on

// Whoever calls a native function or filters an image has chosen speed over the last digits. Who states
// ranges or a tolerance asks what that costs.
bool was_chosen(const Problem& problem, const report::Finding& finding) {
  return finding.check == report::Check::result_drift && !problem.question.has_tolerance() &&
         !problem.question.restricts_any() &&
         std::ranges::any_of(finding.causes, [](const report::Cause& cause) {
           return cause.freedom == name_of(Freedom::native) || cause.freedom == name_of(Freedom::sampling);
         });
}

// A read with a sampler that does not suit the coordinates or the texels, or a `clamp` that the source itself
// gives crossed limits.
bool is_undefined_call(const ir::Kernel& kernel, const fp_models::Choice& choice) {
  if (choice.freedom != Freedom::sampling && choice.freedom != Freedom::unspecified) return false;
  const ir::Op& op = kernel[choice.ops[0]];
  if (op.code == Opcode::image_read)
    return choice.freedom == Freedom::sampling && fp_models::is_undefined_read(kernel, op);
  const fp_models::Builtin* builtin = fp_models::builtin_of(op);
  if (builtin == nullptr || builtin->unspecified != fp_models::crossed_limits) return false;
  const std::optional<Bits> low = kernel.constant(op.args[1]);
  const std::optional<Bits> high = kernel.constant(op.args[2]);
  return low && high && ir::float_value(op.type, *low) > ir::float_value(op.type, *high);
}

bool comes_of_undefined_call(const Model& model, const Reproducer& reproducer) {
  return std::ranges::any_of(fp_models::departures(reproducer.platforms[1]),
                             [&](ChoiceId id) { return is_undefined_call(model.kernel, model.choices[id]); });
}

}  // namespace

Rank rank_of(const Evidence& evidence) {
  return std::ranges::find_if(rules, [&](const Rule& rule) { return rule.applies(evidence); })->rank;
}

Severity severity_of(const Evidence& evidence) { return rank_of(evidence).severity; }

bool is_lifelike(const Evidence& evidence) {
  return !has_input(evidence, [&](const executor::Datum& datum, Real value) {
    const bool is_setting = evidence.subject.model.kernel.objects[datum.place.object].role == ir::Role::value;
    return ir::is_float(datum.scalar.type) && !evidence.subject.has_range_at(datum.place) &&
           (!(std::fabs(value) <= largest_ordinary) || (is_setting && value <= 0));
  });
}

bool loses_half_the_digits(const Evidence& evidence) {
  const Gap& gap = evidence.divergence.gaps.at(0);
  return evidence.sane && ir::is_float(gap.scalar.type) && !is_one_level(evidence, gap) &&
         evidence.scales.relative(gap) > std::ldexp(1.0L, -evidence.scales.precision_of(gap) / 2) &&
         !computes_with_extreme_input(evidence, gap.store);
}

std::optional<Rank> final_rank_of(const Problem& problem, const Record& record,
                                  const report::Finding& finding) {
  if (record.effect == Effect::of_falling_edges ||
      (record.reproducer && comes_of_undefined_call(problem.model, *record.reproducer)))
    return Rank{"undefined-call", std::max(finding.severity, Severity::medium)};
  if (finding.severity != Severity::low && was_chosen(problem, finding))
    return Rank{"chosen-speed", Severity::low,
                "a native function or a sampler trades digits for speed on purpose"};
  const auto measured = effects.find(record.effect);
  if (measured != effects.end()) return measured->second;
  return std::nullopt;
}

void rank_among_others(const Problem& problem, std::vector<report::Finding>& findings) {
  const auto is_likely_drift = [](const report::Finding& finding) {
    return finding.check == report::Check::result_drift && finding.severity != Severity::low &&
           finding.is_ordinary;
  };
  if (!problem.question.has_tolerance() || std::ranges::none_of(findings, is_likely_drift)) return;
  for (report::Finding& finding : findings)
    if (finding.check == report::Check::nonfinite_flip && finding.severity == Severity::medium &&
        !finding.is_ordinary)
      rank(finding, {"lesser-witness", Severity::low, "a likelier input breaks the tolerance too"});
}

void rank(report::Finding& finding, const Rank& rank) {
  finding.severity = rank.severity;
  std::erase_if(finding.notes, names_a_rule);
  if (rank.severity == Severity::low)
    finding.notes.push_back({finding.place, fmt::format("{}{} [{}]", low_because, rank.reason, rank.rule)});
}

bool names_a_rule(const report::Note& note) { return note.message.starts_with(low_because); }

}  // namespace cldrift::checker
