#include "driver/fix/edited_build.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "checker/concrete/launch_runner.h"
#include "checker/prove/image_formats.h"
#include "driver/inputs/pipelines.h"
#include "fp_models/mark_images.h"
#include "report/conditional.h"

namespace cldrift::driver {
namespace {

using checker::Through;
using checker::ValueSet;
using fp_models::Choice;
using fp_models::Freedom;
using fp_models::Model;
using ir::ValueId;
using repair::Culprit;
using repair::Point;
using report::Check;

// A choice's own operations, and the products that it fuses.
std::vector<ValueId> involved(const Choice& choice) {
  std::vector<ValueId> ops = choice.ops;
  for (const fp_models::Alternative& alternative : choice.alternatives)
    if (alternative.blamed) ops.push_back(*alternative.blamed);
  return ops;
}

bool was_whole(const ir::Kernel& kernel, ValueId id) {
  const ir::Op& op = kernel[id];
  return op.code == ir::Opcode::int_to_float ||
         (op.code == ir::Opcode::fmul &&
          std::ranges::count(op.args, ir::Opcode::int_to_float,
                             [&](ValueId arg) { return kernel[arg].code; }) != 0);
}

Model with_only(const Model& whole, const std::vector<fp_models::ChoiceId>& kept) {
  Model model = whole;
  model.choices = {};
  for (auto& at : model.choices_at) at.clear();
  for (const fp_models::ChoiceId old : kept) {
    const fp_models::ChoiceId id = model.choices.add(whole.choices[old]);
    for (const ValueId op : model.choices[id].ops) model.choices_at[op].push_back(id);
  }
  return model;
}

// The sign of a zero is seldom to blame.
bool is_harmless(const Choice& choice, const ValueSet& shown) {
  return choice.freedom == Freedom::unspecified && choice.envelope.either_zero && !shown[choice.ops[0]];
}

}  // namespace

FixValidator::Build::Build(repair::Draft draft, ir::Kernel kernel, KernelTask of)
    : task(std::move(of)),
      unmarked(std::move(kernel)),
      model(model_of(unmarked, task)),
      dependence_(model, checker::Dormant::ignored),
      draft_(std::move(draft)) {
  std::map<const ir::SourceFile*, std::string> identities;
  for (const ir::Span& span : model.kernel.spans) {
    const auto [entry, fresh] = identities.try_emplace(span.file.get());
    if (fresh) entry->second = frontend::identity_of(span.file->path);
    origins_.add(draft_.origin({entry->second, span.point}));
  }
}

Fault FixValidator::Build::fault_of(const report::Finding& finding) const {
  Fault fault{finding.check, finding.severity, finding.is_ordinary};
  for (const ValueId id : model.kernel.placed()) {
    if (!is_at(id, finding.place)) continue;
    const ir::Span& span = model.kernel.span_of(id);
    fault.point = origin(id);
    const auto offset = [&](unsigned at) { return draft_.origin({fault.point.file, at}).offset; };
    fault.expression = {fault.point.file, std::min(offset(span.begin), fault.point.offset),
                        std::max(offset(std::max(span.end, 1U) - 1), fault.point.offset) + 1};
    fault.codes.push_back(model.kernel[id].code);
  }
  // One product may feed many sums, of which only those on the way to the site are to blame.
  const ValueSet reach = dependence_.upstream(ops_at(fault).first, Through::data_and_control);
  for (const report::Cause& cause : finding.causes) {
    std::set<Culprit> near;
    std::set<Culprit> far;
    for (const Choice& choice : model.choices) {
      if (name_of(choice.freedom) != cause.freedom) continue;
      for (const ValueId op : involved(choice)) {
        const ValueId own = choice.ops.size() == 1 ? choice.ops[0] : op;
        if (!is_at(op, cause.place)) continue;
        for (const Culprit& each : culprits_at(choice, own))
          if (choice.freedom != Freedom::contraction || op == own || each.point == origin(op))
            (reach[own] ? near : far).insert(each);
      }
    }
    // The order of work-items is blamed on operations that have no choice of their own.
    if (near.empty() && far.empty())
      for (const ValueId id : model.kernel.placed())
        if (is_at(id, cause.place)) far = {culprit(fp_models::parse_freedom(cause.freedom), id)};
    std::ranges::copy(near.empty() ? far : near, std::back_inserter(fault.causes));
  }
  return fault;
}

std::optional<Point> FixValidator::Build::point_at(const report::Place& place) const {
  const std::vector<ValueId> ops = model.kernel.placed();
  const auto found = std::ranges::find_if(ops, [&](ValueId id) { return is_at(id, place); });
  return found != ops.end() ? std::optional(origin(*found)) : std::nullopt;
}

std::vector<ValueId> FixValidator::Build::accesses_of(const Fault& fault) const {
  std::vector<ValueId> ops = model.kernel.placed();
  std::erase_if(ops, [&](ValueId id) {
    return !ir::accesses_by_pointer(model.kernel[id].code) ||
           !ir::may_be_shared(model.kernel, model.flow, id) ||
           std::ranges::count(fault.causes, origin(id), &Culprit::point) == 0;
  });
  return ops;
}

FixValidator::Race FixValidator::Build::race_at(const Fault& fault) const {
  Race race;
  for (const ValueId id : accesses_of(fault)) {
    ir::SpanId span = model.kernel[id].span;
    while (const std::optional<ir::SpanId> caller = model.kernel.spans[span].caller) span = *caller;
    race.accesses.push_back(origins_[span]);
    for (const ir::ObjectId object : model.flow.targets[model.kernel[id].args[0]])
      if (model.kernel.objects[object].space == ir::Space::local) race.space = ir::Space::local;
  }
  return race;
}

bool FixValidator::Build::still_races(const Fault& fault, const report::Witness& witness) const {
  if (!checker::formats_of(witness.args).empty()) return false;  // this model may have other formats
  const ir::Launch launch = checker::launch_of(model.kernel, witness.args, witness.runs.at(0).range);
  const executor::Tape tape(model, fp_models::ieee(model), ValueSet(model.kernel.ops.size()));
  executor::Machine machine(model);
  machine.run(tape, executor::LaunchInputs(launch), {.stops_at_race = false});
  const std::vector<ValueId> accesses = accesses_of(fault);
  return std::ranges::any_of(machine.memory().races, [&](const executor::Race& race) {
    return std::ranges::find_first_of(race.ops, accesses) != race.ops.end();
  });
}

std::optional<checker::Disorder> FixValidator::Build::disorder() const {
  return checker::disorder_of(model, ir::Question(model.kernel, task.request), task.settings.effort);
}

Validation FixValidator::Build::validate_everywhere(const Fault& fault,
                                                    std::optional<checker::Effort> effort) const {
  Validation validation = validate(fault, effort);
  validation.is_proved = validation.is_proved && !has_unknown_build;
  for (const std::unique_ptr<Build>& other : others) {
    if (other->ops_at(fault).first.empty()) continue;
    const Validation there = other->validate(fault, validation.is_proved ? effort : std::nullopt);
    validation.is_proved &= there.is_proved;
    for (const Culprit& culprit : there.culprits)
      if (std::ranges::count(validation.culprits, culprit) == 0) validation.culprits.push_back(culprit);
  }
  return validation;
}

Validation FixValidator::Build::validate(const Fault& fault, std::optional<checker::Effort> effort) const {
  const auto [site, is_exact] = ops_at(fault);
  const bool flushes = std::ranges::count(fault.causes, Freedom::subnormals, &Culprit::freedom) != 0;
  // As in a report, a decision or a NaN is judged given that the decisions before it agreed.
  const ValueSet reach = dependence_.upstream(site, is_flip(fault.check) || is_born_at(fault.check, site)
                                                        ? Through::data
                                                        : Through::data_and_control);
  std::vector<fp_models::ChoiceId> kept;
  std::vector<const Choice*> live;
  for (const fp_models::ChoiceId id : model.choices.ids()) {
    const Choice& choice = model.choices[id];
    const auto counts = [&](ValueId op) {
      const bool is_lost = fault.check == Check::lost_compensation && std::ranges::count(site, op) != 0;
      const auto is_here = [&](const Culprit& cause) {
        return cause.freedom == choice.freedom && cause.sum.value_or(cause.point) == origin(op);
      };
      return is_lost || (std::ranges::count(choice.ops, op) != 0 &&
                         (reach[op] || std::ranges::any_of(fault.causes, is_here)));
    };
    if (!site.empty() && std::ranges::none_of(involved(choice), counts)) continue;
    kept.push_back(id);
    if (!choice.dormant || flushes) live.push_back(&choice);
  }
  Validation validation{true, model.kernel.options};
  validation.culprits = culprits_of(live, reach);
  validation.can_lose_compensation = std::ranges::any_of(live, [&, &ops = site](const Choice* choice) {
    return std::ranges::any_of(choice->alternatives, [&](const fp_models::Alternative& alternative) {
      return alternative.loses_compensation &&
             std::ranges::count(ops, alternative.blamed.value_or(choice->ops[0])) != 0;
    });
  });
  const bool can_prove = !site.empty() && !model.kernel.contains(ir::Opcode::unsupported) &&
                         std::ranges::none_of(live, &Choice::dormant) &&
                         fault.check != Check::order_dependence && !unmodelled_input(task);
  const bool is_sure = can_prove && is_settled(fault.check, site);
  validation.is_proved = is_sure;
  validation.conditions = formats_needed(reach);
  if (!effort) return validation;
  checker::Settings settings = task.settings;
  settings.effort = *effort;
  settings.is_trial = true;
  const Model focused = with_only(model, kept);
  const report::Kernel report = checker::check(focused, ir::Question(focused.kernel, task.request), settings);
  for (const report::Finding& finding : report.findings) {
    if (finding.check != fault.check && !(is_flip(finding.check) && is_flip(fault.check))) continue;
    Fault found = fault_of(finding);
    if ((is_exact ? found.point == fault.point : fault.expression.contains(found.point)) &&
        (!validation.remaining || found.severity > validation.remaining->severity))
      validation.remaining = std::move(found);
  }
  const auto breaks_an_assumption = [](const Culprit& cause) { return cause.freedom == Freedom::subnormals; };
  if (const std::optional<Fault>& found = validation.remaining;
      is_sure && is_exact && found && std::ranges::none_of(found->causes, breaks_an_assumption))
    throw checker::Contradiction(
        fmt::format("by taint, an edit removes a finding of {}", name_of(fault.check)),
        fmt::format("the search finds it at byte {} of {}", fault.point.offset, fault.point.file));
  const bool holds = is_flip(fault.check) ? control_if_stated(report) == report::Control::stable
                                          : results_if_stated(report) < report::Results::differ;
  const bool waits = is_flip(fault.check) ? control_if_stated(report) != report.control
                                          : results_if_stated(report) != report.results;
  if (waits && !is_sure) validation.conditions = report.conditional->conditions;
  validation.is_proved = can_prove && (is_sure || holds) && !validation.remaining;
  return validation;
}

Validation FixValidator::Build::survey() const {
  std::vector<ValueId> sites = dependence_.decisions;
  std::ranges::copy(dependence_.stores, std::back_inserter(sites));
  const ValueSet reach = dependence_.upstream(sites, Through::data);
  std::vector<const Choice*> live;
  for (const Choice& choice : model.choices)
    if (!choice.dormant) live.push_back(&choice);
  Validation found{.compiles = true, .options = model.kernel.options, .culprits = culprits_of(live, reach)};
  for (const ValueId id : model.kernel.placed())
    found.unset_operands += std::ranges::count(model.flow.sources[id], ir::Opcode::undefined,
                                               [&](ValueId source) { return model.kernel[source].code; });
  return found;
}

Words FixValidator::Build::formats_needed(const ValueSet& reach) const {
  Words conditions;
  for (const checker::Hazard& hazard : checker::unstated_formats(model))
    if (std::ranges::any_of(hazard.spoils, [&](ValueId access) { return reach[access]; }))
      std::ranges::copy(hazard.conditions, std::back_inserter(conditions));
  return conditions;
}

const Point& FixValidator::Build::origin(ValueId id) const { return origins_[model.kernel[id].span]; }

bool FixValidator::Build::is_at(ValueId id, const report::Place& place) const {
  const ir::Span& span = model.kernel.span_of(id);
  return span.line == place.line && span.column == place.column && span.file->path == place.file;
}

Culprit FixValidator::Build::culprit(Freedom freedom, ValueId id) const {
  const ir::Op& op = model.kernel[id];
  Culprit found{freedom, origin(id), op.code, op.name, op.type};
  found.narrows = model.leeway[id].narrows;
  found.divides_wholes = op.code == ir::Opcode::fdiv && std::ranges::any_of(op.args, [&](ValueId arg) {
                           return was_whole(model.kernel, arg);
                         });
  found.is_undefined = fp_models::is_undefined_read(model.kernel, op);
  found.counts = op.code == ir::Opcode::atomic && !ir::is_float(op.type) &&
                 (op.combine == ir::Combine::add || (op.combine == ir::Combine::replace &&
                                                     model.kernel[op.args[1]].code != ir::Opcode::bitcast));
  return found;
}

std::vector<Culprit> FixValidator::Build::culprits_at(const Choice& choice, ValueId id) const {
  if (choice.freedom != Freedom::contraction) {
    Culprit own = culprit(choice.freedom, id);
    own.picks_zero = choice.freedom == Freedom::unspecified && choice.envelope.either_zero;
    return {own};
  }
  using ir::Opcode;
  std::vector<Culprit> products;
  std::set<ValueId> seen;
  for (std::vector<ValueId> work = model.kernel[id].args; !work.empty();) {
    const ValueId at = work.back();
    work.pop_back();
    if (!seen.insert(at).second) continue;
    const ir::Op& op = model.kernel[at];
    if (!model.leeway[at].unrounded) continue;
    if (model.leeway[at].is_product) {
      products.push_back(culprit(choice.freedom, at));
      products.back().sum = origin(id);
    }
    for (const ValueId write : dependence_.earlier_writes[at]) work.push_back(write);
    const std::vector<ValueId>& sources = model.flow.sources[at];
    for (std::size_t i = 0; i < sources.size(); ++i)
      if (op.code == Opcode::phi || fp_models::has_operand(model.leeway[at].relays, i))
        work.push_back(sources[i]);
  }
  return products;
}

ValueSet FixValidator::Build::shown_zeros(const ValueSet& reach) const {
  ValueSet shown(model.kernel.ops.size());
  std::vector<ValueId> work;
  const auto show = [&](ValueId id) {
    if (dependence_.taint[id] == fp_models::Taint::none || model.kernel[id].code == ir::Opcode::fabs ||
        shown[id])
      return;
    shown[id] = true;
    work.push_back(id);
  };
  for (const ValueId id : model.kernel.placed()) {
    const std::vector<ValueId>& sources = model.flow.sources[id];
    for (std::size_t i = 0; i < sources.size() && reach[id]; ++i)
      if (fp_models::shows_zero_sign(model, id, i)) show(sources[i]);
  }
  while (!work.empty()) {
    const ValueId id = work.back();
    work.pop_back();
    std::ranges::for_each(model.flow.sources[id], show);
    std::ranges::for_each(dependence_.earlier_writes[id], show);
  }
  return shown;
}

std::vector<Culprit> FixValidator::Build::culprits_of(const std::vector<const Choice*>& choices,
                                                      const ValueSet& reach) const {
  const ValueSet shown = shown_zeros(reach);
  std::set<Culprit> culprits;
  for (const Choice* choice : choices)
    for (const ValueId op : choice->ops)
      if (reach[op] && !is_harmless(*choice, shown))
        for (const Culprit& each : culprits_at(*choice, op)) culprits.insert(each);
  return {culprits.begin(), culprits.end()};
}

std::pair<std::vector<ValueId>, bool> FixValidator::Build::ops_at(const Fault& fault) const {
  std::vector<ValueId> exact;
  std::vector<ValueId> inside;
  std::set<ir::Opcode> codes;
  for (const ValueId id : model.kernel.placed()) {
    if (fault.expression.contains(origin(id))) inside.push_back(id);
    if (origin(id) != fault.point) continue;
    exact.push_back(id);
    codes.insert(model.kernel[id].code);
  }
  const bool is_exact =
      std::ranges::all_of(fault.codes, [&](ir::Opcode code) { return codes.contains(code); });
  return {is_exact ? exact : inside, is_exact};
}

bool FixValidator::Build::is_born_at(Check check, const std::vector<ValueId>& site) const {
  return check == Check::nonfinite_flip &&
         std::ranges::none_of(site, [&](ValueId op) { return ir::writes_memory(model.kernel[op].code); });
}

bool FixValidator::Build::is_settled(Check check, const std::vector<ValueId>& site) const {
  if (is_flip(check)) return checker::cannot_flip(dependence_, site);
  return is_born_at(check, site) && checker::is_nonfinite_alike(model, dependence_, site);
}

}  // namespace cldrift::driver
