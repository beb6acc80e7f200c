#include "checker/concrete/check_launch.h"

#include <fmt/core.h>

#include "checker/concrete/interval_executor.h"
#include "checker/witness/confirm.h"
#include "checker/witness/minimise_choices.h"

namespace cldrift::checker {
namespace {

using executor::Ending;
using executor::Item;

constexpr executor::Limits whole{Trial::max_steps};
constexpr unsigned random_platforms = 4;

class GivenLaunch {
 public:
  GivenLaunch(Inquiry& inquiry, const ir::Launch& launch)
      : inquiry_(inquiry), bench_(inquiry.bench), launch_(launch), inputs_(launch) {}

  void run() {
    const executor::Outcome& outcome = bench_.run_first(bench_.ieee(), inputs_, whole);
    if (outcome.ending != Ending::cleanly) return doubt(outcome);
    inquiry_.scales.learn(bench_.machine(0));
    const Model& model = inquiry_.model;
    std::vector<Platform> platforms = typical_platforms(model);
    Random random{9};
    for (unsigned i = 0; i < random_platforms; ++i) platforms.push_back(random_platform(model, random));
    platforms.push_back(moved_to_side(model, flushing_platform(model), 1));
    std::ranges::copy(other_schedules(model), std::back_inserter(platforms));
    for (const Platform& platform : platforms) try_platform(bench_.prepare(platform));
    prove_by_enclosure();
    for (const std::vector<ValueId>& sites :
         {inquiry_.ledger.open_decisions(), inquiry_.ledger.open_stores()})
      for (const ValueId site : sites)
        inquiry_.ledger.leave_open(
            site, {report::Reason::imprecise,
                   "no platform that was tried makes this differ on the given input, but some other might"});
  }

 private:
  void doubt(const executor::Outcome& outcome) {
    const report::Reason reason = outcome.ending == Ending::unsupported   ? report::Reason::unsupported
                                  : outcome.ending == Ending::steps_spent ? report::Reason::budget
                                                                          : report::Reason::vacuous;
    inquiry_.ledger.doubts.push_back(
        {outcome.ended_at,
         {reason, fmt::format("as written, the given launch ends here in '{}', in work-item {}",
                              name_of(outcome.ending), outcome.ended_in)}});
  }

  Severity severity(const Parting& parting, const Rig& rig) {
    return severity_of({inquiry_.subject, inquiry_.scales, bench_, parting, Origin::plain, rig.sane});
  }
  static Parting::Kind kind_of(const Parting& parting, const Rig& rig) {
    return rig.reorders() ? Parting::Kind::order : parting.kind;
  }

  void try_platform(const Rig& rig) {
    const auto [partings, widest] = bench_.run_second(rig);
    for (const auto& [object, gap] : widest)
      inquiry_.widest[object].witnessed = std::max(inquiry_.widest[object].witnessed, gap);
    std::map<Record*, std::pair<const Parting*, Severity>> better;
    for (const Parting& parting : partings) {
      Record& record = inquiry_.ledger.record(parting.site, kind_of(parting, rig));
      const Severity grave = severity(parting, rig);
      if (const int merit = 2 * static_cast<int>(grave) + (parting.gaps.empty() ? 0 : 1);
          merit > record.merit) {
        record.merit = merit;
        better[&record] = {&parting, grave};
      }
    }
    for (const auto& [record, best] : better) add_finding(*record, *best.first, rig, best.second);
    if (!better.empty()) bench_.run_first(bench_.ieee(), inputs_, whole);
  }

  std::optional<Parting> parts(const Rig& rig, const Parting& wanted, const executor::Limits& limits) {
    bench_.run_first(bench_.ieee(), inputs_, limits);
    for (Parting& parting : bench_.run_second(rig).partings)
      if (parting.site == wanted.site && parting.kind == wanted.kind && parting.item == wanted.item &&
          parting.gaps.empty() == wanted.gaps.empty())
        return std::move(parting);
    return std::nullopt;
  }

  void add_finding(Record& record, const Parting& wanted, const Rig& found, Severity grave) {
    const executor::Limits focus{Trial::max_steps, wanted.item};
    const Rig blamed =
        bench_.prepare(nearest_to(bench_.ieee().platform, found.platform, [&](const Platform& platform) {
          return !found.reorders() && parts(bench_.prepare(platform), wanted, focus);
        }));
    for (const Rig* rig : {&blamed, &found}) {
      const std::optional<Parting> parting = parts(*rig, wanted, whole);
      if (!parting) continue;
      inquiry_.ledger.witness(parting->site, Engine::search);
      for (const Gap& gap : parting->gaps) inquiry_.ledger.witness(gap.store, Engine::search);
      record.site = parting->site;
      record.finding = describe(inquiry_, {launch_, {&bench_.ieee(), rig}, *parting});
      record.finding->severity = grave;
      record.finding->is_ordinary = rig->sane;
      return;
    }
  }

  // If no work-item has a decision open, each has one path, and that path covers every platform.
  void prove_by_enclosure() {
    Ledger& ledger = inquiry_.ledger;
    if (ledger.control() == report::Control::flips ||
        (ledger.open_decisions().empty() && ledger.results() != report::Results::undecided))
      return;
    Trial trial(inquiry_.model, launch_);
    trial.run(bench_.ieee().platform, {.only = 0});
    bounds::Transfer transfer(inquiry_.model);
    const auto stride =
        static_cast<Item>(bench_.machine(0).runs_in_groups() ? launch_.geometry.items_per_group() : 1);
    bool is_exact = true;
    std::uint64_t steps = 0;
    for (Item item = 0; item < launch_.geometry.items(); item += stride) {
      Enclosure enclosure(trial, transfer, item);
      const Path path = enclosure.next_path().value();
      steps += enclosure.steps;
      if (path.end != Path::End::cleanly || !path.is_forced || steps > 4 * inquiry_.budget.search_steps)
        return;
      is_exact = is_exact && path.memory.has_exact_results();
    }
    for (const ValueId site : ledger.open_decisions()) ledger.prove(site, {Engine::bounds});
    for (const ValueId site : is_exact ? ledger.open_stores() : std::vector<ValueId>{})
      ledger.prove(site, {Engine::bounds});
  }

  Inquiry& inquiry_;
  Bench& bench_;
  const ir::Launch& launch_;
  executor::LaunchInputs inputs_;
};

}  // namespace

report::Kernel check_launch(const Model& model, const ir::Question& question, const Settings& settings,
                            const ir::Launch& launch) {
  Inquiry inquiry(model, question, settings);
  bound(inquiry, Division::whole);
  GivenLaunch(inquiry, launch).run();
  report::Kernel kernel = summarise(inquiry);
  if (!kernel.assumes.empty()) kernel.assumes.emplace_back("given-input");
  return kernel;
}

}  // namespace cldrift::checker
