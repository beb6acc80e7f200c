#include "driver/fix/search.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "repair/advice.h"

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
constexpr std::size_t max_advice = 2;

struct Attempt {
  Plan plan;
  Validation validation;
};

class Search {
 public:
  Search(FixValidator& validator, Fault fault, const Plan& seen, const Plan& base, Care care)
      : validator_(validator), fault_(std::move(fault)), seen_(seen), base_(base), care_(care) {
    // Where plain inputs land on the boundary, the source as written gives the answer that its author meant,
    // and fma would give the other one on every device.
    style_.may_fuse = fault_.severity != Severity::high && fault_.check != Check::nonfinite_flip &&
                      std::ranges::count(fault_.codes, ir::Opcode::fcmp) == 0;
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
    std::optional<Attempt> pinned = pin({base_, start});
    // A clamp is the lesser change where pins would take a build option, which the host has to follow.
    if (fault_.check != Check::nonfinite_flip || (pinned && !changes_options(pinned->plan))) return pinned;
    Attempt clamped{base_};
    if (!clamped.plan.add(repair::clamp_argument(validator_.syntax(), fault_.point))) return pinned;
    clamped.validation = judge(clamped.plan);
    return is_removed(clamped.validation) ? clamped : pinned;
  }

 private:
  // Whether a flip is medium or low can hang on the input that a search happens on. So where a medium one
  // still shows on ordinary inputs and sane platforms, nothing has been removed.
  bool is_removed(const Validation& validation) const {
    if (!validation.compiles || !validation.remaining) return validation.compiles;
    if (validation.remaining->severity != Severity::low || fault_.severity == Severity::low) return false;
    return !is_flip(fault_.check) || fault_.severity == Severity::high || !validation.remaining->is_ordinary;
  }
  bool changes_options(const Plan& plan) const {
    const Words& given = validator_.task().build_options;
    return plan.options_from(given) != base_.options_from(given);
  }

  // A search that finds nothing counts only if it has the effort that the finding took, and if the same
  // search does show the finding before the edit.
  Validation confirmed(const Plan& plan, Validation quick) {
    const Effort effort = validator_.task().settings.effort;
    if (quick.is_proved || !is_removed(quick)) return quick;
    Validation validation =
        effort == Effort::quick ? std::move(quick) : validator_.validate(plan, fault_, effort);
    if (validation.is_proved || !is_removed(validation)) return validation;
    if (!is_found_again_) is_found_again_ = !is_removed(validator_.validate(seen_, fault_, effort));
    if (!*is_found_again_) validation.remaining = fault_;
    return validation;
  }
  Validation judge(const Plan& plan) {
    return confirmed(plan, validator_.validate(plan, fault_, Effort::quick));
  }

  bool extend(Plan& plan, const Validation& validation, const std::vector<Culprit>& culprits) {
    static const repair::Syntax none;
    const bool needs_text = std::ranges::any_of(culprits, repair::may_edit);
    return plan.add(
        repair::pin(needs_text ? validator_.syntax() : none, validation.options, culprits, style_));
  }

  std::size_t count_inexact(const std::vector<Culprit>& culprits) {
    static const repair::Syntax none;
    return std::ranges::count_if(culprits, [&](const Culprit& culprit) {
      return repair::stays_inexact(culprit.name.empty() ? none : validator_.syntax(), culprit);
    });
  }

  // Pins what a witness blames, and looks for the next witness.
  std::optional<Attempt> pin(Attempt attempt) {
    auto& [plan, validation] = attempt;
    for (unsigned round = 0; round < max_rounds && validation.compiles; ++round) {
      blockers_ = validation.remaining->causes;
      // A flip that takes steering needs no more than one ulp, which the standard function has too.
      const bool is_steered = is_flip(fault_.check) && validation.remaining->severity != Severity::high;
      if ((is_steered && count_inexact(blockers_) == blockers_.size()) ||
          !extend(plan, validation, blockers_))
        return std::nullopt;
      if (round >= (care_ == Care::thorough ? rounds_by_blame : 1)) {
        // Where such a function reaches the flip, pinning all else would slow the kernel and only hide it.
        if (is_steered && count_inexact(validation.culprits) > 0) {
          blockers_ = validation.culprits;
          std::erase_if(blockers_, [&](const Culprit& each) { return count_inexact({each}) == 0; });
          return std::nullopt;
        }
        extend(plan, validation, validation.culprits);
      }
      validation = validator_.validate(plan, fault_, Effort::quick);
      if (is_removed(validation) && !validation.is_proved)
        if (std::optional<Attempt> proof = prove(attempt)) return trimmed(std::move(*proof));
      validation = confirmed(plan, std::move(validation));
      if (is_removed(validation)) return trimmed(std::move(attempt));
    }
    return std::nullopt;
  }

  // Any choice before a decision can flip it on some input, so there a proof is worth a few more steps.
  std::optional<Attempt> prove(Attempt attempt) {
    if (!is_flip(fault_.check) || count_inexact(attempt.validation.culprits) > 0) return std::nullopt;
    if (!extend(attempt.plan, attempt.validation, attempt.validation.culprits)) return std::nullopt;
    attempt.validation = validator_.validate(attempt.plan, fault_, std::nullopt);
    return attempt.validation.is_proved ? std::optional(std::move(attempt)) : std::nullopt;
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
  Fault fault_;
  const Plan& seen_;
  const Plan& base_;
  Care care_;
  repair::Style style_;
  std::vector<Culprit> blockers_;  // the causes of the last witness
  std::vector<Culprit> natives_;
  std::optional<bool> is_found_again_;
};

report::Fix checked_fix(FixValidator& validator, const Plan& own, const Validation& validation,
                        const report::Place& place) {
  report::Fix fix = validator.describe(own);
  if (fix.edits.empty()) fix.place = place;
  if (own.steps.empty()) fix.message = "the steps for another finding remove this one too";
  fix.result = validation.is_proved ? report::Repair::proved : report::Repair::witness_gone;
  if (validation.remaining && !validation.remaining->causes.empty())
    fix.message +=
        fmt::format("; a low finding stays, from {}", name_of(validation.remaining->causes[0].freedom));
  return fix;
}

}  // namespace

Mended mend(FixValidator& validator, const report::Finding& finding, const Plan& seen, const Plan& base,
            Care care) {
  // A fix is checked on its kernel alone, which says nothing of a finding that an earlier stage causes.
  if (!finding.witness.stages.empty())
    return {
        .fixes = {
            {"this comes of a difference in an earlier kernel; 'cldrift fix --until identical' pins that one",
             finding.place}}};
  const Fault fault = validator.fault_of(finding, seen);
  Search search(validator, fault, seen, base, care);
  // No edit of an expression changes the order of work-items.
  const std::optional<Attempt> attempt =
      finding.check == Check::order_dependence ? std::nullopt : search.run();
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
  } else {
    for (const Culprit& blocker : repair::foremost(search.blockers())) advise(repair::advice_on(blocker));
  }
  for (const std::string& text : advice) mended.fixes.push_back({text, finding.place});
  return mended;
}

void attach_fixes(const ir::Kernel& kernel, const KernelTask& task, report::Kernel& report) {
  FixValidator validator(kernel, task);
  for (report::Finding& finding : report.findings)
    if (finding.severity != Severity::low)
      finding.fixes = mend(validator, finding, {}, {}, Care::brisk).fixes;
}

}  // namespace cldrift::driver
