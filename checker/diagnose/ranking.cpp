#include "checker/diagnose/ranking.h"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/core.h>

#include "ir/texel.h"
#include "symmetry/classes.h"

namespace cldrift::checker {
namespace {

using fp_models::Freedom;
using ir::Opcode;
using Kind = Divergence::Kind;

constexpr Real smallest_jump = 1e-3L;
constexpr Real smallest_steered_jump = 2e-2L;
constexpr Real fine_levels = 255;
constexpr Real residue = 0x1p-9L;  // a few times the root of a float's last bit
constexpr std::size_t many_parameters = 8;
constexpr std::size_t parameters_of_arms = 3;
constexpr std::string_view low_because = "this is low, since ";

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
    return ir::is_float(gap.scalar.type) && !std::isfinite(gap.value(0));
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
    const bool are_floats = std::ranges::all_of(evidence.divergence.gaps,
                                                [](const Gap& gap) { return ir::is_float(gap.scalar.type); });
    return (first.value + 1 == second.value || second.value + 1 == first.value) &&
           ((are_floats && is_scaled_up(model, op.args[0])) || interpolates(model, evidence.divergence.site));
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

bool is_reordered(const Evidence& evidence) {
  return evidence.runner.machine(1).schedule() != fp_models::Schedule{};
}
const ir::Op& site_of(const Evidence& evidence) {
  return evidence.subject.model.kernel[evidence.divergence.site];
}
bool is_flip_of_arithmetic(const Evidence& evidence) {
  return evidence.divergence.kind == Kind::decision && !is_reordered(evidence);
}
bool is_nonsense(const Evidence& evidence) {
  return is_garbage_anyway(evidence) && !reads_ranged_input(evidence);
}

bool ends_badly(const Evidence& evidence) {
  return evidence.divergence.consequence != executor::Ending::cleanly && evidence.sane &&
         !has_extreme_input(evidence) && !is_nonsense(evidence);
}

bool breaks_tolerance(const Evidence& evidence) {
  return std::ranges::any_of(evidence.divergence.gaps, [&](const Gap& gap) {
    return !evidence.subject.question.tolerances(gap.place.object).empty();
  });
}

// As written too, and whatever the platforms then make of it. A host that passes a size or a scale of zero
// has a fault of its own, so the cause has to lie in the data, a stated range or the source.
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
  return evidence.origin == Origin::plain &&
         std::ranges::none_of(evidence.runner.machine(0).memory().inputs_read(),
                              [&](const executor::Datum& datum) {
                                return kernel.objects[datum.place.object].role == ir::Role::value &&
                                       datum.scalar.value(datum.bits) <= 0;
                              });
}

// Whether each result that differs holds the same values in both runs, at other places.
bool only_permutes(const Evidence& evidence) {
  if (!is_reordered(evidence) || !evidence.subject.model.kernel.contains(Opcode::atomic) ||
      evidence.divergence.gaps.empty())
    return false;
  std::array<std::multiset<std::pair<ir::ObjectId, Bits>>, 2> values;
  for (const std::size_t run : {0U, 1U}) {
    executor::Memory& memory = evidence.runner.machine(run).memory();
    for (const executor::Written& written : memory.results())
      values[run].emplace(written.place.object, memory.peek(written.place, written.type).bits);
  }
  return values[0] == values[1];
}

// A width stays as it is on one device. An order changes from run to run.
bool is_unrepeatable(const Evidence& evidence) {
  return is_reordered(evidence) && evidence.runner.machine(1).schedule().sub_group_size == 0 &&
         !evidence.divergence.gaps.empty();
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
    Rule{{"broken-tolerance", Severity::medium}, breaks_tolerance},
    Rule{{"undefined-conversion", Severity::medium}, converts_what_does_not_fit},
    Rule{{"last-digits", Severity::low, "it only moves the last digits on most inputs"},
         [](const Evidence& e) { return e.divergence.kind == Kind::drift && !is_reordered(e); }},
    Rule{{"unlikely-platform", Severity::low, "it takes a platform that is permitted, but unlike any that was measured"},
         [](const Evidence& e) { return !e.sane; }},
    Rule{{"extreme-input", Severity::low, "it takes an extreme value of an input without a range"}, has_extreme_input},
    Rule{{"nonsense-input", Severity::low, "these inputs give NaN, Inf or an overflow as written too"}, is_nonsense},
    Rule{{"list-order", Severity::low, "the results are the same values in another order"}, only_permutes},
    Rule{{"run-to-run", Severity::medium}, is_unrepeatable},
    Rule{{"steered-equality", Severity::low, "it is a test for equality that no ordinary input was seen to meet"},
         [](const Evidence& e) { return is_equality(site_of(e)) && e.origin == Origin::steered; }},
    Rule{{"residue", Severity::low, "only the sign of a rounding error changes, and the result hardly moves"},
         [](const Evidence& e) { return !e.divergence.gaps.empty() && tests_a_residue(e); }},
    Rule{{"blown-up", Severity::low, "these inputs have magnified a last bit before this decision"},
         [](const Evidence& e) { return is_flip_of_arithmetic(e) && follows_blow_up(e); }},
    Rule{{"smooth-table", Severity::low, "the effect is small if the table or image holds a smooth curve"},
         [](const Evidence& e) { return is_flip_of_arithmetic(e) && host_makes_it_smooth(e); }},
    Rule{{"jump", Severity::medium},
         [](const Evidence& e) { return std::ranges::any_of(e.divergence.gaps, [&](const Gap& gap) { return jumps(e, gap); }); }},
    Rule{{"small-effect", Severity::low, "no result was seen to move far"}, [](const Evidence&) { return true; }},
};
// clang-format on

// The floats without a range that every work-item shares, and that reach an operation.
std::set<std::pair<ir::ObjectId, ir::Bits>> parameters_of(const Problem& problem, ValueId op,
                                                          Through through) {
  const Model& model = problem.model;
  const ValueSet upstream = problem.dependence.upstream(op, through);
  const auto variation =
      symmetry::variation_of(model, symmetry::Across::group, problem.dependence.is_decision);
  std::set<std::pair<ir::ObjectId, ir::Bits>> parameters;
  for (const ir::ObjectId id : model.kernel.objects.ids()) {
    if (!model.kernel.objects[id].is_input() || problem.question.restricts(id)) continue;
    for (const ValueId read : model.flow.readers[id])
      if (upstream[read] && ir::is_float(model.kernel[read].type) &&
          variation[read] == symmetry::Variation::uniform)
        parameters.emplace(id,
                           model.kernel.constant(model.kernel[read].args[0]).value_or(ir::index_of(read)));
  }
  return parameters;
}

// A host chooses its parameters to fit each other: so that two arms meet, or that a sentinel never turns up.
// The search draws them one by one, and the more there are, the less its witness says about real use.
bool rests_on_parameters(const Problem& problem, const Divergence& divergence) {
  if (divergence.gaps.empty() || problem.question.has_tolerance()) return false;
  const auto all = parameters_of(problem, divergence.gaps[0].store, Through::data_and_control);
  if (divergence.kind != Divergence::Kind::decision || all.size() > many_parameters)
    return all.size() > many_parameters;
  const ir::Op& op = problem.model.kernel[divergence.site];
  const auto is_parameter = [&](ValueId arg) {
    return problem.model.kernel[arg].code == ir::Opcode::load &&
           !parameters_of(problem, arg, Through::data).empty();
  };
  if (is_equality(op) && std::ranges::any_of(op.args, is_parameter)) return true;
  return op.type == ir::Type::i1 &&
         all.size() >= parameters_of(problem, divergence.site, Through::data).size() + parameters_of_arms;
}

// Whoever calls a native function or filters an image has chosen speed over the last digits. Who states
// ranges or a tolerance asks what that costs.
bool was_chosen(const Problem& problem, const report::Finding& finding) {
  return finding.check == report::Check::result_drift && !problem.question.has_tolerance() &&
         !problem.question.restricts_any() &&
         std::ranges::any_of(finding.causes, [](const report::Cause& cause) {
           return cause.freedom == name_of(Freedom::native) || cause.freedom == name_of(Freedom::sampling);
         });
}

// `smoothstep` with edges that do not rise (OpenCL C, "Common Functions").
bool is_undefined_call(const ir::Kernel& kernel, const ir::Op& op) {
  if (!fp_models::calls(op, fp_models::plateau)) return false;
  const std::optional<Bits> low = kernel.constant(op.args[0]);
  const std::optional<Bits> high = kernel.constant(op.args[1]);
  return low && high && ir::float_value(op.type, *low) >= ir::float_value(op.type, *high);
}

bool comes_of_undefined_call(const Model& model, const Reproducer& reproducer) {
  return std::ranges::any_of(fp_models::departures(reproducer.platforms[1]), [&](ChoiceId id) {
    const fp_models::Choice& choice = model.choices[id];
    return choice.freedom == Freedom::builtin && is_undefined_call(model.kernel, model.kernel[choice.ops[0]]);
  });
}

}  // namespace

Rank rank_of(const Evidence& evidence) {
  return std::ranges::find_if(rules, [&](const Rule& rule) { return rule.applies(evidence); })->rank;
}

Severity severity_of(const Evidence& evidence) { return rank_of(evidence).severity; }

bool loses_half_the_digits(const Evidence& evidence) {
  const Gap& gap = evidence.divergence.gaps.at(0);
  return evidence.sane && ir::is_float(gap.scalar.type) && !is_one_level(evidence, gap) &&
         evidence.scales.relative(gap) > std::ldexp(1.0L, -ir::format_of(gap.scalar.type).precision / 2);
}

std::optional<Rank> final_rank_of(const Problem& problem, const Record& record,
                                  const report::Finding& finding) {
  if (record.reproducer && comes_of_undefined_call(problem.model, *record.reproducer))
    return Rank{"undefined-call", std::max(finding.severity, Severity::medium)};
  if (finding.severity != Severity::low && was_chosen(problem, finding))
    return Rank{"chosen-speed", Severity::low,
                "a native function or a sampler trades digits for speed on purpose"};
  if (finding.severity == Severity::medium && record.reproducer &&
      (is_flip(finding.check) || finding.check == report::Check::nonfinite_flip) &&
      rests_on_parameters(problem, record.reproducer->divergence))
    return Rank{"free-parameters", Severity::low,
                "it is rare and rests on parameters without a range; state theirs to rank it"};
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
