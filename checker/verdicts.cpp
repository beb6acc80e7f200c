#include "checker/verdicts.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "checker/contradiction.h"

namespace cldrift::checker {
namespace {

using State = Site::State;

bool any_in(const std::map<ValueId, Site>& sites, State state) {
  return std::ranges::any_of(sites, [&](const auto& entry) { return entry.second.state == state; });
}

std::string place_of(const Model& model, ValueId op) {
  const ir::Span& span = model.kernel.span_of(op);
  return fmt::format("{}:{}:{}", span.file->path, span.line, span.column);
}

// Any two finite numbers are within a share of 2, so that is no bound.
Real gap_of(const bounds::Bound& bound, Measure measure) {
  if (measure == Measure::absolute || bound.gap == 0 || std::isinf(bound.gap)) return bound.gap;
  return bound.relative > 0 && bound.relative < 2 ? bound.relative : ir::infinity;
}

// A proof takes it that nothing races. Where that is not ruled out, two runs may differ by a race that the
// executor has let pass: one of a total's atomics, or one that lock step hides.
bool waits_for_race_freedom(const Verdicts& verdicts, const Model& model, const Dependence& dependence,
                            ValueId op) {
  return verdicts.race_freedom() && verdicts.spoiled(Given::conditions)[op] &&
         (dependence.scheduled()[op] || executor::may_count_on_lock_step(model));
}

}  // namespace

Verdicts::Verdicts(const Problem& problem) : model_(problem.model), dependence_(problem.dependence) {
  for (const ValueId op : dependence_.decisions) decisions_[op];
  for (const ValueId op : dependence_.stores) stores_[op];
}

void Verdicts::record(Proofs proofs) {
  for (Proof& proof : proofs.sites) {
    Site& site = sites_for(proof.site).at(proof.site);
    if (site.state != State::open && !(site.state == State::proved && proof.covers_flips)) continue;
    times_proved += site.state == State::open ? 1 : 0;
    site = {State::proved, std::move(proof)};
  }
  for (auto& [op, why] : proofs.unknown) sites_for(op).at(op).why_unknown = std::move(why);
  std::ranges::move(proofs.hazards, std::back_inserter(hazards_));
  for (FinalGap& each : proofs.final_gaps) final_gaps_.emplace(each.store, std::move(each));
  if (proofs.elsewhere) elsewhere_ = std::move(proofs.elsewhere);
  if (proofs.bounds) bounds_ = std::move(*proofs.bounds);
  if (proofs.race_freedom) race_freedom_ = std::move(proofs.race_freedom);
}

// A gap is laid at the last store to its place. Where another store may be the source, only a proof of them
// all is at stake.
bool Verdicts::speaks_against(ValueId op, const Counterexample& runs) const {
  if (!is_proved(op) || is_void() || waits_for_race_freedom(*this, model_, dependence_, op)) return false;
  const ValueSet doubtful = in_doubt();
  const auto holds_anyway = [&](ValueId id) {
    return is_proved(id) && (!doubtful[id] || (find(id) != nullptr && find(id)->proof.covers_flips));
  };
  if (!is_store(op)) return runs.is_direct || holds_anyway(op);
  const ir::Kernel& kernel = model_.kernel;
  bool is_only_source = runs.is_direct;
  bool all_hold = true;
  for (const ir::ObjectId object : model_.flow.targets[kernel[op].args[0]]) {
    for (const ValueId other : model_.flow.writers[object]) {
      is_only_source &=
          ir::size_of(kernel.access_type(kernel[other])) == ir::size_of(kernel.access_type(kernel[op]));
      all_hold &= holds_anyway(other);
    }
  }
  return is_only_source || all_hold;
}

void Verdicts::refuse_unless_broken(const std::string& claim, const Assumptions& assumes,
                                    const Counterexample& runs) const {
  const Assumptions broken = runs.broken();
  if (std::ranges::find_first_of(broken, assumes) != broken.end()) return;
  std::vector<std::string_view> names;
  for (const ir::Assumption assumption : assumes) names.push_back(ir::name_of(assumption));
  throw Contradiction(fmt::format("{}, given {}", claim, fmt::join(names, ", ")), runs.text());
}

void Verdicts::witness(ValueId op, const Counterexample& runs) {
  if (speaks_against(op, runs)) {
    const Site* site = find(op);
    const Proof proof = site != nullptr ? site->proof : Proof{.assumes = elsewhere_.value_or(Assumptions{})};
    refuse_unless_broken(
        fmt::format("by {}, the {} at {} is {}", proof.engine ? name_of(*proof.engine) : "taint",
                    is_store(op) ? "store" : "decision", place_of(model_, op),
                    proof.within_tolerance ? "within the tolerance" : "the same on all platforms"),
        proof.assumes, runs);
  }
  overrule(op, runs.engine);
}

// The runs meet every condition. A race elsewhere may have led to this one.
void Verdicts::witness_race(std::array<ValueId, 2> ops, const Counterexample& runs) {
  const ValueSet unproved = spoiled(Given::conditions);
  if (race_freedom_ && !unproved[ops[0]] && !unproved[ops[1]])
    refuse_unless_broken(
        fmt::format("by {}, nothing races at {}", name_of(race_freedom_->engine), place_of(model_, ops[1])),
        race_freedom_->assumes, runs);
  if (!unproved[ops[0]] || !unproved[ops[1]])
    add({ops[1], {report::Reason::imprecise, "work-items race here in some launches"}, {ops[0], ops[1]}});
}

void Verdicts::witness_gap(Gauge gauge, Real gap, Counterexample runs) {
  if (gap > witnessed_gap(gauge)) widest_[gauge] = {gap, std::move(runs)};
}

void Verdicts::overrule(ValueId op, Engine engine) {
  if (Site& site = sites_for(op)[op]; site.state != State::witnessed) {
    site = {State::witnessed, {op, engine}};
    ++times_witnessed;
  }
  witnessed_places_.insert(source_key(model_, op));
}

void Verdicts::overrule_gap(Gauge gauge, Real gap) {
  if (gap > witnessed_gap(gauge)) widest_[gauge] = {gap};
}

const Site* Verdicts::find(ValueId op) const {
  const std::map<ValueId, Site>& sites = is_store(op) ? stores_ : decisions_;
  const auto found = sites.find(op);
  return found != sites.end() ? &found->second : nullptr;
}

bool Verdicts::is_open(ValueId op) const {
  const Site* site = find(op);
  return site != nullptr && site->state == State::open && lacks_witness(op);
}

bool Verdicts::is_proved(ValueId op) const {
  const Site* site = find(op);
  return site != nullptr ? site->state == State::proved : elsewhere_.has_value();
}

std::vector<ValueId> Verdicts::open_among(const std::map<ValueId, Site>& sites) const {
  std::vector<ValueId> open;
  for (const auto& [op, site] : sites)
    if (is_open(op)) open.push_back(op);
  return open;
}

std::vector<ValueId> Verdicts::open_decisions() const { return open_among(decisions_); }
std::vector<ValueId> Verdicts::open_stores() const { return open_among(stores_); }

ValueSet Verdicts::in_doubt() const {
  std::vector<ValueId> unproved;
  for (const auto& [op, site] : decisions_)
    if (site.state != State::proved) unproved.push_back(op);
  return dependence_.downstream(unproved);
}

std::vector<Hazard> Verdicts::hazards(Given given) const {
  std::vector<Hazard> all = hazards_;
  if (race_freedom_) std::ranges::copy(race_freedom_->exceptions, std::back_inserter(all));
  if (given == Given::conditions)
    std::erase_if(all, [](const Hazard& hazard) { return !hazard.conditions.empty(); });
  return all;
}

// An address or a test that is spoiled may lead to further races, so that no proof about those stands.
ValueSet Verdicts::spoiled_by(const Hazard& hazard) const {
  ValueSet reached = dependence_.downstream(hazard.spoils);
  return hazard.spoils.empty() || bears_on_control(reached) ? ValueSet(reached.size(), true) : reached;
}

ValueSet Verdicts::spoiled(Given given) const {
  Hazard all;
  for (const std::span<const Hazard> some :
       {std::span(hazards_),
        race_freedom_ ? std::span(race_freedom_->exceptions) : std::span<const Hazard>()}) {
    for (const Hazard& hazard : some) {
      if (given == Given::conditions && !hazard.conditions.empty()) continue;
      if (hazard.spoils.empty()) return spoiled_by(hazard);
      std::ranges::copy(hazard.spoils, std::back_inserter(all.spoils));
    }
  }
  return all.spoils.empty() && race_freedom_ ? ValueSet(model_.kernel.ops.size())
                                             : spoiled_by(race_freedom_ ? all : Hazard{});
}

bool Verdicts::is_void() const {
  return std::ranges::any_of(
      hazards_, [](const Hazard& hazard) { return hazard.spoils.empty() && hazard.conditions.empty(); });
}

std::vector<std::string> Verdicts::conditions() const {
  std::vector<std::string> all;
  for (const Hazard& hazard : hazards(Given::statements))
    for (const std::string& condition : hazard.conditions)
      if (std::ranges::count(all, condition) == 0) all.push_back(condition);
  return all;
}

bool Verdicts::hangs_on(const Hazard& hazard) const {
  const auto all_proved = [](const std::map<ValueId, Site>& sites) {
    return !any_in(sites, State::open) && !any_in(sites, State::witnessed);
  };
  const ValueSet reached = spoiled_by(hazard);
  return (all_proved(decisions_) && bears_on_control(reached)) ||
         (all_proved(stores_) && bears_on_results(reached));
}

// An image access picks a texel by its coordinates, and a test may be no comparison but a stored truth value.
bool Verdicts::bears_on_control(const ValueSet& ops) const {
  const ir::Kernel& kernel = model_.kernel;
  const auto decides = [&](ValueId id) {
    const ir::Op& op = kernel[id];
    if (op.code == ir::Opcode::image_read || op.code == ir::Opcode::image_write)
      return std::ranges::any_of(std::span(op.args).subspan(2), [&](ValueId arg) { return ops[arg]; });
    return ops[id] && is_discrete(op);
  };
  const auto steers = [&](const ir::Location& location) {
    return std::ranges::any_of(location.edges,
                               [&](const ir::Edge& edge) { return edge.guard && ops[*edge.guard]; });
  };
  return std::ranges::any_of(kernel.placed(), decides) || std::ranges::any_of(kernel.locations, steers);
}

bool Verdicts::bears_on_results(const ValueSet& ops) const {
  for (const ir::ObjectId id : model_.kernel.objects.ids())
    if (model_.kernel.objects[id].is_result() &&
        std::ranges::any_of(model_.flow.writers[id], [&](ValueId write) { return ops[write]; }))
      return true;
  return false;
}

// Were there a first decision to differ, its proof would cover it. So if all are proved, none differs.
report::Control Verdicts::control(Given given) const {
  if (any_in(decisions_, State::witnessed)) return report::Control::flips;
  return any_in(decisions_, State::open) || is_void() || !elsewhere_ || bears_on_control(spoiled(given))
             ? report::Control::undecided
             : report::Control::stable;
}

report::Results Verdicts::results(Given given) const {
  if (any_in(stores_, State::witnessed)) return report::Results::differ;
  const ValueSet doubtful = in_doubt();
  const bool open = any_in(stores_, State::open) || std::ranges::any_of(stores_, [&](const auto& entry) {
                      return doubtful[entry.first] && !entry.second.proof.covers_flips;
                    });
  if (open || is_void() || !elsewhere_ || bears_on_results(spoiled(given))) return report::Results::undecided;
  const bool inexact =
      std::ranges::any_of(stores_, [](const auto& entry) { return entry.second.proof.within_tolerance; });
  return inexact ? report::Results::within_tolerance : report::Results::identical;
}

ir::IndexVector<ir::ObjectId, Real> Verdicts::proved_gaps(Given given, Measure measure) const {
  const ValueSet doubtful = in_doubt();
  ir::IndexVector<ir::ObjectId, Real> gaps(model_.kernel.objects.size(),
                                           !is_void() && elsewhere_ ? 0 : ir::infinity);
  for (const ir::ObjectId id : gaps.ids()) {
    Assumptions assumes = elsewhere_.value_or(Assumptions{});
    for (const ValueId store : model_.flow.writers[id]) {
      const Site* site = find(store);
      if (site == nullptr) continue;
      const bool is_same = site->state == State::proved && !site->proof.within_tolerance && !doubtful[store];
      const bool is_bounded =
          !bounds().empty() &&
          (!doubtful[store] || (!bounds_.covers_flips.empty() && bounds_.covers_flips[store]));
      Real gap = is_bounded ? gap_of(bounds()[store], measure) : ir::infinity;
      for (auto [at, end] = final_gaps_.equal_range(store); at != end; ++at) {
        const FinalGap& last = at->second;
        if (doubtful[store] && !last.covers_flips) continue;
        gap = std::min(gap, gap_of({.gap = last.gap, .relative = last.relative}, measure));
        assumes.insert(last.assumes.begin(), last.assumes.end());
      }
      if (!is_same) gaps[id] = std::max(gaps[id], gap);
      const Assumptions& own = is_same ? site->proof.assumes : bounds_.assumes;
      assumes.insert(own.begin(), own.end());
    }
    if (witnessed_gap({id, measure}) <= gaps[id]) continue;
    const auto& [witnessed, runs] = widest_.at({id, measure});
    if (runs && std::ranges::none_of(model_.flow.writers[id], [&](ValueId store) {
          return waits_for_race_freedom(*this, model_, dependence_, store);
        }))
      refuse_unless_broken(fmt::format("the {}gap in '{}' is at most {:g}, and not {:g}",
                                       measure == Measure::relative ? "relative " : "",
                                       model_.kernel.objects[id].name, gaps[id], witnessed),
                           assumes, *runs);
    gaps[id] = ir::infinity;  // the proof assumes this gap away, as it does one that comes of flushing
  }
  const ValueSet unproved = spoiled(given);
  for (const ir::ObjectId id : gaps.ids())
    if (std::ranges::any_of(model_.flow.writers[id], [&](ValueId write) { return unproved[write]; }))
      gaps[id] = ir::infinity;
  return gaps;
}

Assumptions Verdicts::assumptions() const {
  Assumptions all = elsewhere_.value_or(Assumptions{});
  const auto add = [&](const Assumptions& more) { all.insert(more.begin(), more.end()); };
  for (const std::map<ValueId, Site>* sites : {&decisions_, &stores_})
    for (const auto& [op, site] : *sites) add(site.proof.assumes);
  if (!bounds().empty() && std::ranges::any_of(stores_, [&](const auto& entry) {
        return entry.second.state != State::proved && std::isfinite(bounds()[entry.first].gap);
      }))
    add(bounds_.assumes);
  for (const auto& [store, last] : final_gaps_) add(last.assumes);
  if (race_freedom_) add(race_freedom_->assumes);
  return all;
}

}  // namespace cldrift::checker
