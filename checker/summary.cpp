#include "checker/summary.h"

#include <algorithm>

#include <fmt/format.h>

#include "checker/diagnose/routes.h"

namespace cldrift::checker {
namespace {

using report::Reason;
using State = Site::State;

constexpr std::size_t max_hazards = 64;  // beyond these, one at each place is enough to name a reason

std::vector<report::Output> outputs_of(const Problem& problem, const Verdicts& verdicts) {
  const auto rounded = [](Real gap, ir::Rounding rounding) {
    return ir::as_double(ir::round_to(ir::Type::f64, gap, rounding));
  };
  const ir::IndexVector<ir::ObjectId, Real> proved = verdicts.proved_gaps(Given::statements);
  const ir::IndexVector<ir::ObjectId, Real> shares =
      verdicts.proved_gaps(Given::statements, Measure::relative);
  std::vector<report::Output> outputs;
  for (const ir::ObjectId id : proved.ids()) {
    const ir::Object& object = problem.model.kernel.objects[id];
    if (!object.is_result() || problem.model.flow.writers[id].empty()) continue;
    outputs.push_back({object.name, rounded(proved[id], ir::Rounding::up),
                       rounded(verdicts.witnessed_gap({id}), ir::Rounding::down),
                       problem.question.asks_for_gaps()});
    if (problem.question.has_relative_tolerance(id))
      outputs.back().relative = {
          rounded(shares[id], ir::Rounding::up),
          rounded(verdicts.witnessed_gap({id, Measure::relative}), ir::Rounding::down)};
  }
  return outputs;
}

// The conditions of all hazards that stand between a verdict and its proof.
void add_conditions(const Model& model, const Verdicts& verdicts, report::Kernel& kernel) {
  report::Conditional conditional{verdicts.control(Given::conditions), verdicts.results(Given::conditions)};
  const bool control_waits = conditional.control != kernel.control;
  const bool results_wait = conditional.results != kernel.results;
  if (!control_waits && !results_wait) return;
  for (const Hazard& hazard : verdicts.hazards(Given::statements)) {
    const auto is_listed = [&](const std::string& condition) {
      return std::ranges::count(conditional.conditions, condition) != 0;
    };
    if (std::ranges::all_of(hazard.conditions, is_listed)) continue;
    const ValueSet spoiled = verdicts.spoiled_by(hazard);
    if (!(control_waits && verdicts.bears_on_control(spoiled)) &&
        !(results_wait && verdicts.bears_on_results(spoiled)))
      continue;
    for (const std::string& condition : hazard.conditions)
      if (!is_listed(condition)) conditional.conditions.push_back(condition);
    kernel.undecided.push_back(
        {report::place_of(model.kernel.span_of(hazard.at)), Reason::condition, hazard.why.message});
  }
  kernel.conditional = std::move(conditional);
}

// Each object is named once if its writes may race, and once if its reads may. Where the prover has given up,
// that is all that work-items share and write.
std::optional<std::vector<std::string>> open_races(const Model& model, const Verdicts& verdicts) {
  const std::optional<RaceFreedom>& proof = verdicts.race_freedom();
  if (!proof) return std::nullopt;
  const auto may_race = [&](ValueId access) {
    return std::ranges::any_of(proof->exceptions,
                               [&](const Hazard& race) { return race.spoils.empty() || race.at == access; });
  };
  std::vector<std::string> names;
  for (const ir::ObjectId id : model.kernel.objects.ids()) {
    const std::vector<ValueId>& writers = model.flow.writers[id];
    if (writers.empty() || !ir::may_be_shared(model.kernel, model.flow, writers[0])) continue;
    for (const std::vector<ValueId>* accesses : {&writers, &model.flow.readers[id]})
      if (std::ranges::any_of(*accesses, may_race)) names.push_back(model.kernel.objects[id].name);
  }
  std::ranges::sort(names);
  return names;
}

class Sites {
 public:
  explicit Sites(const SearchState& state)
      : state_(state),
        model_(state.problem.model),
        in_doubt_(state.verdicts.in_doubt()),
        scheduled_(state.problem.dependence.scheduled()) {
    std::set<SourceKey> places;
    for (Hazard& hazard : state.verdicts.hazards(Given::conditions)) {
      if (!places.insert(source_key(model_, hazard.at)).second && !hazard.spoils.empty() &&
          hazards_.size() > max_hazards)
        continue;
      ValueSet spoiled = state.verdicts.spoiled_by(hazard);
      hazards_.emplace_back(std::move(hazard), std::move(spoiled));
    }
  }

  void add_to(report::Kernel& kernel) const {
    const Verdicts& verdicts = state_.verdicts;
    const bool control_is_open = verdicts.control() == report::Control::undecided;
    const bool results_are_open = verdicts.results() == report::Results::undecided;
    std::set<SourceKey> listed;
    for (const auto& [hazard, spoiled] : hazards_)
      if ((hazard.spoils.empty() || (control_is_open && verdicts.bears_on_control(spoiled)) ||
           (results_are_open && verdicts.bears_on_results(spoiled))) &&
          listed.insert(source_key(model_, hazard.at)).second)
        kernel.undecided.push_back({place_of(hazard.at), hazard.why.reason, hazard.why.message});
    for (const std::map<ValueId, Site>* sites : {&state_.verdicts.decisions(), &state_.verdicts.stores()}) {
      // One witness settles a place; a proof takes all its lanes and copies.
      std::map<SourceKey, std::pair<ValueId, Site>> places;
      const auto weight = [](const Site& site) {
        return site.state == State::witnessed ? 2 : (site.state == State::open ? 1 : 0);
      };
      for (const auto& [op, recorded] : *sites) {
        const Site site = settled(op, recorded);
        auto& held = places.try_emplace(source_key(model_, op), op, site).first->second;
        if (weight(site) > weight(held.second)) held = {op, site};
      }
      for (const auto& [key, entry] : places) count(kernel, entry.first, entry.second);
    }
    std::ranges::stable_partition(
        kernel.undecided, [](const report::Undecided& site) { return site.reason == Reason::unsupported; });
  }

 private:
  report::Place place_of(ValueId op) const { return report::place_of(model_.kernel.span_of(op)); }

  // Most kernels have no open site, and so no use for these.
  const ProvableTolerances& tolerances() const {
    if (!tolerances_) tolerances_ = provable_tolerances(state_.problem, state_.verdicts);
    return *tolerances_;
  }

  const Hazard* hazard_at(ValueId op) const {
    const auto found = std::ranges::find_if(hazards_, [&](const auto& entry) { return entry.second[op]; });
    return found != hazards_.end() ? &found->first : nullptr;
  }

  // A store's proof counts only with those of the decisions before it.
  Site settled(ValueId op, Site site) const {
    if (site.state != State::proved) return site;
    if (const Hazard* hazard = hazard_at(op)) return {.why_unknown = hazard->why};
    if (state_.problem.dependence.is_decision[op] || site.proof.covers_flips) return site;
    if (in_doubt_[op])
      return {
          .why_unknown = UnknownReason{
              Reason::imprecise,
              "this store follows a decision that is not proved stable, and the jump has no small bound"}};
    if (state_.problem.dependence.taint[op] == Taint::value) return site;
    const ValueSet upstream = state_.problem.dependence.upstream(op, Through::data_and_control);
    for (const auto& [decision, earlier] : state_.verdicts.decisions())
      if (upstream[decision]) site.proof.engine = earlier.proof.engine;
    return site;
  }

  UnknownReason why_unknown_at(ValueId op, const Site& site) const {
    if (const Hazard* hazard = hazard_at(op); hazard != nullptr && hazard->spoils.empty()) return hazard->why;
    // The bounds of single operations say nothing of what the order of work-items does.
    if (site.why_unknown && scheduled_[op]) return *site.why_unknown;
    if (const std::optional<UnknownReason> why = why_beyond_tolerance(state_.problem, state_.verdicts, op);
        why && hazard_at(op) == nullptr)
      return *why;
    if (site.why_unknown) return *site.why_unknown;
    if (state_.problem.settings.engines == Engines::bounds)
      return {Reason::imprecise, "the bounds do not prove this, and no other engine has run"};
    if (scheduled_[op] && state_.reached[op])
      return {Reason::imprecise,
              "no order of the work-items was found that makes this differ, but none is ruled out"};
    return {Reason::budget, state_.reached[op]
                                ? "no input was found that makes this differ, and no proof that none does"
                                : "no launch was found that gets here, and no proof that none does"};
  }

  void count(report::Kernel& kernel, ValueId op, const Site& site) const {
    if (site.state == State::open) {
      const UnknownReason why_unknown = why_unknown_at(op, site);
      const std::string advice = !why_unknown.is_complete && (why_unknown.reason == Reason::budget ||
                                                              why_unknown.reason == Reason::imprecise)
                                     ? "; " + undecided_hint(state_, tolerances(), op)
                                     : "";
      kernel.undecided.push_back({place_of(op), why_unknown.reason, why_unknown.message + advice});
      ++kernel.sites.undecided;
      return;
    }
    ++(site.state == State::proved ? kernel.sites.proved : kernel.sites.witnessed);
    ++kernel.sites.by_engine[site.proof.engine.value_or(Engine::bounds)];
  }

  const SearchState& state_;
  const Model& model_;
  ValueSet in_doubt_;
  ValueSet scheduled_;
  mutable std::optional<ProvableTolerances> tolerances_;
  std::vector<std::pair<Hazard, ValueSet>>
      hazards_;  // that no condition rules out, with all that each spoils
};

}  // namespace

report::Kernel summarise(const SearchState& state) {
  const ir::Kernel& source = state.problem.model.kernel;
  report::Kernel kernel{source.name, report::place_of(source.spans[source.span]),
                        state.verdicts.control(Given::statements), state.verdicts.results(Given::statements)};
  Sites(state).add_to(kernel);
  add_conditions(state.problem.model, state.verdicts, kernel);
  kernel.findings = findings_of(state.problem, state.records);
  add_routes(state.problem, state.verdicts, kernel.findings);
  kernel.outputs = outputs_of(state.problem, state.verdicts);
  kernel.open_races = open_races(state.problem.model, state.verdicts);
  kernel.hints = state.hints;
  std::ranges::move(gap_remarks(state.problem, state.verdicts), std::back_inserter(kernel.hints));
  if (const auto unlisted =
          std::ranges::count_if(state.records, [](const auto& entry) { return entry.second.is_unlisted; }))
    kernel.hints.push_back(fmt::format(
        "shown without its findings at {} more sites, since their witnesses are large", unlisted));
  if (kernel.control == report::Control::stable || kernel.results < report::Results::differ ||
      kernel.sites.proved > 0 || kernel.conditional)
    for (const ir::Assumption assumption : state.verdicts.assumptions())
      kernel.assumes.emplace_back(ir::name_of(assumption));
  return kernel;
}

}  // namespace cldrift::checker
