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
  Trial trial;
};

class Search {
 public:
  Search(Workshop& workshop, Target target, const Plan& seen, const Plan& base, Care care)
      : workshop_(workshop), target_(std::move(target)), seen_(seen), base_(base), care_(care) {
    // Where plain inputs land on the boundary, the source as written gives the answer that its author meant,
    // and fma would give the other one on every device.
    style_.may_fuse = target_.severity != Severity::high && target_.check != Check::nonfinite_flip &&
                      std::ranges::count(target_.codes, ir::Opcode::fcmp) == 0;
    blockers_ = target_.causes;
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
    Trial start = base_.steps.empty() ? workshop_.trial(base_, target_, std::nullopt) : judge(base_);
    if (base_.steps.empty()) start.remaining = target_;
    std::ranges::copy_if(start.culprits, std::back_inserter(natives_), [](const Culprit& culprit) {
      return culprit.freedom == fp_models::Freedom::native;
    });
    if (is_removed(start)) return Attempt{base_, start};
    std::optional<Attempt> pinned = pin({base_, start});
    // A clamp is the lesser change where pins would take a build option, which the host has to follow.
    if (target_.check != Check::nonfinite_flip || (pinned && !changes_options(pinned->plan))) return pinned;
    Attempt clamped{base_};
    if (!clamped.plan.add(repair::clamp_argument(workshop_.syntax(), target_.point))) return pinned;
    clamped.trial = judge(clamped.plan);
    return is_removed(clamped.trial) ? clamped : pinned;
  }

 private:
  // Whether a flip is medium or low can hang on the input that a search happens on. So where a medium one
  // still shows on ordinary inputs and sane platforms, nothing has been removed.
  bool is_removed(const Trial& trial) const {
    if (!trial.compiles || !trial.remaining) return trial.compiles;
    if (trial.remaining->severity != Severity::low || target_.severity == Severity::low) return false;
    return !is_flip(target_.check) || target_.severity == Severity::high || !trial.remaining->is_ordinary;
  }
  bool changes_options(const Plan& plan) const {
    const Words& given = workshop_.task().build_options;
    return plan.options_from(given) != base_.options_from(given);
  }

  // A search that finds nothing counts only if it has the effort that the finding took, and if the same
  // search does show the finding before the edit.
  Trial confirmed(const Plan& plan, Trial quick) {
    const Effort effort = workshop_.task().settings.effort;
    if (quick.is_proved || !is_removed(quick)) return quick;
    Trial trial = effort == Effort::quick ? std::move(quick) : workshop_.trial(plan, target_, effort);
    if (trial.is_proved || !is_removed(trial)) return trial;
    if (!is_found_again_) is_found_again_ = !is_removed(workshop_.trial(seen_, target_, effort));
    if (!*is_found_again_) trial.remaining = target_;
    return trial;
  }
  Trial judge(const Plan& plan) { return confirmed(plan, workshop_.trial(plan, target_, Effort::quick)); }

  bool extend(Plan& plan, const Trial& trial, const std::vector<Culprit>& culprits) {
    static const repair::Syntax none;
    const bool needs_text = std::ranges::any_of(culprits, repair::may_edit);
    return plan.add(repair::pin(needs_text ? workshop_.syntax() : none, trial.options, culprits, style_));
  }

  std::size_t count_inexact(const std::vector<Culprit>& culprits) {
    static const repair::Syntax none;
    return std::ranges::count_if(culprits, [&](const Culprit& culprit) {
      return repair::stays_inexact(culprit.name.empty() ? none : workshop_.syntax(), culprit);
    });
  }

  // Pins what a witness blames, and looks for the next witness.
  std::optional<Attempt> pin(Attempt attempt) {
    auto& [plan, trial] = attempt;
    for (unsigned round = 0; round < max_rounds && trial.compiles; ++round) {
      blockers_ = trial.remaining->causes;
      // A flip that takes steering needs no more than one ulp, which the standard function has too.
      const bool is_steered = is_flip(target_.check) && trial.remaining->severity != Severity::high;
      if ((is_steered && count_inexact(blockers_) == blockers_.size()) || !extend(plan, trial, blockers_))
        return std::nullopt;
      if (round >= (care_ == Care::thorough ? rounds_by_blame : 1)) {
        // Where such a function reaches the flip, pinning all else would slow the kernel and only hide it.
        if (is_steered && count_inexact(trial.culprits) > 0) {
          blockers_ = trial.culprits;
          std::erase_if(blockers_, [&](const Culprit& each) { return count_inexact({each}) == 0; });
          return std::nullopt;
        }
        extend(plan, trial, trial.culprits);
      }
      trial = workshop_.trial(plan, target_, Effort::quick);
      if (is_removed(trial) && !trial.is_proved)
        if (std::optional<Attempt> proof = prove(attempt)) return trimmed(std::move(*proof));
      trial = confirmed(plan, std::move(trial));
      if (is_removed(trial)) return trimmed(std::move(attempt));
    }
    return std::nullopt;
  }

  // Any choice before a decision can flip it on some input, so there a proof is worth a few more steps.
  std::optional<Attempt> prove(Attempt attempt) {
    if (!is_flip(target_.check) || count_inexact(attempt.trial.culprits) > 0) return std::nullopt;
    if (!extend(attempt.plan, attempt.trial, attempt.trial.culprits)) return std::nullopt;
    attempt.trial = workshop_.trial(attempt.plan, target_, std::nullopt);
    return attempt.trial.is_proved ? std::optional(std::move(attempt)) : std::nullopt;
  }

  // Takes back each step that the proof does without.
  Attempt trimmed(Attempt attempt) {
    const std::size_t added = attempt.plan.steps.size() - base_.steps.size();
    if (care_ == Care::brisk || !attempt.trial.is_proved || added < 2 || added > max_steps_questioned)
      return attempt;
    for (std::size_t step = attempt.plan.steps.size(); step-- > base_.steps.size();) {
      Plan fewer = attempt.plan;
      fewer.steps.erase(fewer.steps.begin() + static_cast<std::ptrdiff_t>(step));
      if (Trial trial = workshop_.trial(fewer, target_, Effort::quick); trial.is_proved)
        attempt = {std::move(fewer), std::move(trial)};
    }
    return attempt;
  }

  Workshop& workshop_;
  Target target_;
  const Plan& seen_;
  const Plan& base_;
  Care care_;
  repair::Style style_;
  std::vector<Culprit> blockers_;  // the causes of the last witness
  std::vector<Culprit> natives_;
  std::optional<bool> is_found_again_;
};

report::Fix checked_fix(Workshop& workshop, const Plan& own, const Trial& trial, const report::Place& place) {
  report::Fix fix = workshop.describe(own);
  if (fix.edits.empty()) fix.place = place;
  if (own.steps.empty()) fix.message = "the steps for another finding remove this one too";
  fix.result = trial.is_proved ? report::Repair::proved : report::Repair::witness_gone;
  if (trial.remaining && !trial.remaining->causes.empty())
    fix.message += fmt::format("; a low finding stays, from {}", name_of(trial.remaining->causes[0].freedom));
  return fix;
}

}  // namespace

Mended mend(Workshop& workshop, const report::Finding& finding, const Plan& seen, const Plan& base,
            Care care) {
  // A fix is checked on its kernel alone, which says nothing of a finding that an earlier stage causes.
  if (!finding.witness.stages.empty())
    return {
        .fixes = {
            {"this comes of a difference in an earlier kernel; 'cldrift fix --until identical' pins that one",
             finding.place}}};
  const Target target = workshop.target_of(finding, seen);
  Search search(workshop, target, seen, base, care);
  // No edit of an expression changes the order of work-items.
  const std::optional<Attempt> attempt =
      finding.check == Check::order_dependence ? std::nullopt : search.run();
  Mended mended{attempt.has_value()};
  Words advice;
  const auto advise = [&](const std::string& text) {
    if (!text.empty() && advice.size() < max_advice && std::ranges::count(advice, text) == 0)
      advice.push_back(text);
  };
  advise(repair::advice_on(finding.check, target.causes));
  if (attempt) {
    mended.steps.assign(attempt->plan.steps.begin() + static_cast<std::ptrdiff_t>(base.steps.size()),
                        attempt->plan.steps.end());
    mended.fixes.push_back(checked_fix(workshop, {mended.steps}, attempt->trial, finding.place));
  } else {
    for (const Culprit& blocker : repair::foremost(search.blockers())) advise(repair::advice_on(blocker));
  }
  for (const std::string& text : advice) mended.fixes.push_back({text, finding.place});
  return mended;
}

void attach_fixes(const ir::Kernel& kernel, const Task& task, report::Kernel& report) {
  Workshop workshop(kernel, task);
  for (report::Finding& finding : report.findings)
    if (finding.severity != Severity::low) finding.fixes = mend(workshop, finding, {}, {}, Care::brisk).fixes;
}

}  // namespace cldrift::driver
