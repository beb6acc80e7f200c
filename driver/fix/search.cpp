#include "driver/fix/search.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "driver/inputs/device_builds.h"
#include "repair/advice.h"
#include "report/conditional.h"

namespace cldrift::driver {
namespace {

using checker::Effort;
using repair::Culprit;
using repair::Plan;
using report::Check;
using report::Severity;

constexpr unsigned max_rounds = 8;
constexpr unsigned rounds_by_blame = 3;  // of a thorough search; then it pins all that reaches the site
constexpr std::size_t max_steps_questioned = 24;
constexpr std::size_t max_barriers_tried = 16;
constexpr std::size_t max_advice = 2;
constexpr std::size_t max_quick_builds = 6;
constexpr std::size_t max_quick_kernels_with_library = 2;

struct Attempt {
  Plan plan;
  Validation validation;
};

bool is_jump(Check check) { return is_flip(check) || check == Check::nonfinite_flip; }

bool uses_library(const repair::Step& step) { return !step.sections.empty(); }

// An editor waits for a quick check, and most of that time goes into compiling edits. The math library takes
// longest, and is compiled again for each kernel that shares the edited text. No editor applies an edit to a
// header.
class Patience {
 public:
  Patience(FixValidator& validator, Care care)
      : validator_(validator),
        is_endless_(care != Care::brisk || validator.task().settings.effort != Effort::quick) {}

  bool has_ended = false;

  bool is_short() const { return !is_endless_; }
  bool lasts_for(const Plan& plan) {
    if (is_endless_) return true;
    const std::string own = frontend::identity_of(validator_.task().source.path);
    const auto edits_header = [&](const repair::Step& step) {
      return step.rewrite && step.rewrite->text.file != own;
    };
    has_ended = validator_.builds_made() >= max_quick_builds ||
                (std::ranges::any_of(plan.steps, uses_library) &&
                 (std::ranges::any_of(plan.steps, edits_header) ||
                  validator_.edits_more_kernels_than(max_quick_kernels_with_library, plan)));
    return !has_ended;
  }

 private:
  FixValidator& validator_;
  bool is_endless_;
};

class Search {
 public:
  Search(FixValidator& validator, Patience& patience, Fault fault, const Plan& seen, const Plan& base,
         Care care, repair::Style style)
      : validator_(validator),
        patience_(patience),
        fault_(std::move(fault)),
        seen_(seen),
        base_(base),
        care_(care),
        style_(style) {
    blockers_ = fault_.causes;
  }

  // Each as the source spells it, although a step may have put the standard function in its place.
  std::vector<Culprit> blockers() const {
    std::vector<Culprit> spelled = blockers_;
    for (Culprit& blocker : spelled)
      for (const Culprit& native : natives_)
        if (native.point == blocker.point && native.name.ends_with("_" + blocker.name)) blocker = native;
    return spelled;
  }

  std::optional<Attempt> run() {
    // An earlier fix may have removed it already.
    Validation start = base_.steps.empty() ? validator_.validate(base_, fault_, std::nullopt) : judge(base_);
    if (base_.steps.empty()) start.remaining = fault_;
    std::ranges::copy_if(start.culprits, std::back_inserter(natives_), [](const Culprit& culprit) {
      return culprit.freedom == fp_models::Freedom::native;
    });
    if (is_removed(start)) return Attempt{base_, start};
    // Where plain inputs land on the boundary, the source as written gives the answer that its author meant,
    // and fma would give the other one on every device.
    style_.may_fuse = fault_.severity != Severity::high && fault_.check != Check::nonfinite_flip &&
                      std::ranges::count(fault_.codes, ir::Opcode::fcmp) == 0;
    std::optional<Attempt> pinned = pin({base_, start});
    if (pinned && !validator_.keeps_meaning(pinned->plan))
      pinned = std::exchange(style_.may_fuse, false) ? pin({base_, start}) : std::nullopt;
    if (pinned && !validator_.keeps_meaning(pinned->plan)) pinned.reset();
    // A clamp is the lesser change where pins would take the math library or a build option.
    if (fault_.check != Check::nonfinite_flip || (pinned && !is_far_reaching(pinned->plan))) return pinned;
    Attempt clamped{base_};
    if (!clamped.plan.add(repair::clamp_argument(validator_.syntax(), fault_.point))) return pinned;
    std::erase_if(start.culprits, [&](const Culprit& culprit) {
      return culprit.point != fault_.point || culprit.freedom != fp_models::Freedom::native;
    });
    extend(clamped.plan, start, start.culprits);
    clamped.validation = validator_.validate(clamped.plan, fault_, Effort::quick);
    return clamped.validation.is_proved && validator_.keeps_meaning(clamped.plan) ? clamped : pinned;
  }

 private:
  // One input is enough for most faults, so only a proof shows them gone. A loss of digits is a warning for
  // how common it is, and that can be measured.
  bool needs_proof() const {
    return fault_.check != Check::lost_compensation &&
           (fault_.check != Check::result_drift || fault_.severity == Severity::low ||
            validator_.has_tolerance());
  }
  bool is_removed(const Validation& validation) const {
    if (validation.is_proved || needs_proof() || !validation.compiles) return validation.is_proved;
    if (fault_.check == Check::lost_compensation)
      return !validation.remaining && !validation.can_lose_compensation;
    return !validation.remaining || validation.remaining->severity == Severity::low;
  }
  bool is_far_reaching(const Plan& plan) const {
    const Words& given = validator_.task().build_options;
    return plan.options_from(given) != base_.options_from(given) ||
           std::ranges::any_of(std::span(plan.steps).subspan(base_.steps.size()), uses_library);
  }

  // A search that finds nothing counts only if it has the effort that the finding took, and if the same
  // search does show the finding before the edit.
  Validation judge(const Plan& plan) {
    const Effort effort = validator_.task().settings.effort;
    // An editor does not wait for a search that could only put a proof by taint to the test.
    if (patience_.is_short())
      if (Validation by_taint = validator_.validate(plan, fault_, std::nullopt); by_taint.is_proved)
        return by_taint;
    Validation validation = validator_.validate(plan, fault_, Effort::quick);
    const bool may_be_gone =
        needs_proof() ? !validation.remaining && !is_jump(fault_.check) : is_removed(validation);
    if (validation.is_proved || !may_be_gone) return validation;
    if (effort != Effort::quick) validation = validator_.validate(plan, fault_, effort);
    if (validation.is_proved || !is_removed(validation)) return validation;
    if (!is_found_again_) is_found_again_ = !is_removed(validator_.validate(seen_, fault_, effort));
    if (!*is_found_again_) validation.remaining = fault_;
    return validation;
  }

  bool extend(Plan& plan, const Validation& validation, const std::vector<Culprit>& culprits) {
    static const repair::Syntax none;
    const bool needs_text = std::ranges::any_of(culprits, repair::may_edit);
    return plan.add(
        repair::pin(needs_text ? validator_.syntax() : none, validation.options, culprits, style_));
  }

  // The functions that no edit makes exact. Where one gives its own NaN is prescribed, though.
  std::vector<Culprit> inexact_among(std::vector<Culprit> culprits) {
    std::erase_if(culprits, [&](const Culprit& culprit) {
      return (fault_.check == Check::nonfinite_flip && culprit.point == fault_.point) ||
             !repair::may_edit(culprit) || !repair::stays_inexact(validator_.syntax(), culprit);
    });
    return culprits;
  }

  // Pins what a witness blames, and looks for the next witness. Without one, it pins all that reaches the
  // site.
  std::optional<Attempt> pin(Attempt attempt) {
    auto& [plan, validation] = attempt;
    for (unsigned round = 0; round < max_rounds && validation.compiles; ++round) {
      if (validation.remaining) blockers_ = validation.remaining->causes;
      // A jump needs no more than one ulp, so pinning all else would slow the kernel and only hide it.
      if (std::vector<Culprit> inexact = inexact_among(validation.culprits);
          is_jump(fault_.check) && !inexact.empty()) {
        blockers_ = std::move(inexact);
        return std::nullopt;
      }
      bool has_grown = validation.remaining && extend(plan, validation, blockers_);
      if (!validation.remaining || round >= (care_ == Care::thorough ? rounds_by_blame : 1))
        has_grown |= extend(plan, validation, validation.culprits);
      if (!has_grown || !patience_.lasts_for(plan)) return std::nullopt;
      validation = judge(plan);
      if (is_removed(validation)) return trimmed(std::move(attempt));
    }
    return std::nullopt;
  }

  // Takes back each step that the proof does without.
  Attempt trimmed(Attempt attempt) {
    const std::size_t added = attempt.plan.steps.size() - base_.steps.size();
    if (care_ == Care::brisk || !attempt.validation.is_proved || added < 2 || added > max_steps_questioned)
      return attempt;
    for (std::size_t step = attempt.plan.steps.size(); step-- > base_.steps.size();) {
      Plan fewer = attempt.plan;
      fewer.steps.erase(fewer.steps.begin() + static_cast<std::ptrdiff_t>(step));
      if (Validation validation = validator_.validate(fewer, fault_, Effort::quick); validation.is_proved)
        attempt = {std::move(fewer), std::move(validation)};
    }
    return attempt;
  }

  FixValidator& validator_;
  Patience& patience_;
  Fault fault_;
  const Plan& seen_;
  const Plan& base_;
  Care care_;
  repair::Style style_;
  std::vector<Culprit> blockers_;  // the causes of the last witness
  std::vector<Culprit> natives_;
  std::optional<bool> is_found_again_;
};

// No other edit changes the order of work-items.
std::optional<Attempt> missing_barrier(FixValidator& validator, Patience& patience,
                                       const report::Finding& finding, const Fault& fault, const Plan& base) {
  if (finding.severity != Severity::high) return std::nullopt;
  if (!base.steps.empty() && validator.removes_race(base, {}, fault, finding.witness))
    return Attempt{base, {.is_proved = true}};
  const auto [accesses, space] = validator.race_at(base, fault);
  const std::vector<repair::Step> steps =
      repair::barriers_between(validator.syntax(), validator.task().kernel, accesses, space);
  for (const repair::Step& step : std::span(steps).first(std::min(steps.size(), max_barriers_tried)))
    if (Plan plan = base; plan.add({step}) && patience.lasts_for(plan) &&
                          validator.removes_race(plan, base, fault, finding.witness) &&
                          validator.keeps_meaning(plan))
      return Attempt{plan, {.is_proved = true}};
  return std::nullopt;
}

// Advice on what the witness does not blame has to say why it is given.
std::string link_to(const Culprit& blocker, const std::vector<Culprit>& causes) {
  if (causes.empty() || std::ranges::count(causes, blocker.freedom, &Culprit::freedom) != 0) return "";
  return fmt::format("mending [{}] is not enough, since [{}] can change this too: ",
                     name_of(causes[0].freedom), name_of(blocker.freedom));
}

report::Fix checked_fix(FixValidator& validator, const Plan& own, const Validation& validation,
                        const report::Place& place) {
  report::Fix fix = validator.describe(own);
  if (fix.edits.empty()) fix.place = place;
  if (own.steps.empty()) fix.message = "the steps for another finding remove this one too";
  fix.result = validation.is_proved ? report::Repair::proved : report::Repair::witness_gone;
  if (validation.is_proved && !validation.conditions.empty())
    fix.message += "; that removes it" + report::proviso(validation.conditions);
  if (validation.remaining && !validation.remaining->causes.empty())
    fix.message +=
        fmt::format("; a low finding stays, from {}", name_of(validation.remaining->causes[0].freedom));
  return fix;
}

}  // namespace

Mended mend(FixValidator& validator, const report::Finding& finding, const Plan& seen, const Plan& base,
            Care care, repair::Style style) {
  // A fix is checked on its kernel alone, which says nothing of a finding that an earlier stage causes.
  if (!finding.witness.stages.empty())
    return {
        .fixes = {
            {"this comes of a difference in an earlier kernel; 'cldrift fix --until identical' pins that one",
             finding.place}}};
  if (is_of_other_build(finding))
    return {
        .fixes = {
            {"let every device take the same arm, or state the macro with -D or -U to mend one arm at a time",
             finding.place}}};
  const Fault fault = validator.fault_of(finding, seen);
  Patience patience(validator, care);
  Search search(validator, patience, fault, seen, base, care, style);

  const std::optional<Attempt> attempt = finding.check == Check::order_dependence
                                             ? missing_barrier(validator, patience, finding, fault, base)
                                             : search.run();
  Mended mended{attempt.has_value()};
  Words advice;
  const auto advise = [&](const std::string& text) {
    if (!text.empty() && advice.size() < max_advice && std::ranges::count(advice, text) == 0)
      advice.push_back(text);
  };
  advise(repair::advice_on(finding.check, fault.causes));
  if (attempt) {
    mended.steps.assign(attempt->plan.steps.begin() + static_cast<std::ptrdiff_t>(base.steps.size()),
                        attempt->plan.steps.end());
    mended.fixes.push_back(checked_fix(validator, {mended.steps}, attempt->validation, finding.place));
  } else if (patience.has_ended) {
    advise("run 'cldrift fix', which tries more edits than a quick check has time for");
  } else {
    // Of the blockers of one kind, that which the witness blames is the one to speak of.
    std::vector<Culprit> blockers = search.blockers();
    std::ranges::stable_partition(blockers, [&](const Culprit& blocker) {
      return std::ranges::count(fault.causes, blocker.point, &Culprit::point) != 0;
    });
    for (const Culprit& blocker : repair::foremost(std::move(blockers)))
      advise(link_to(blocker, fault.causes) + repair::advice_on(blocker));
  }
  for (const std::string& text : advice) mended.fixes.push_back({text, finding.place});
  return mended;
}

void attach_fixes(const UnitKernel& of, MeaningGuard& guard, report::Kernel& report) {
  std::optional<FixValidator> validator;
  for (report::Finding& finding : report.findings)
    if (finding.severity != Severity::low)
      finding.fixes =
          mend(validator ? *validator : validator.emplace(of, guard), finding, {}, {}, Care::brisk).fixes;
}

}  // namespace cldrift::driver
