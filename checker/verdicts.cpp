#include "checker/verdicts.h"

#include <algorithm>

namespace cldrift::checker {
namespace {

using State = Site::State;

bool any_in(const std::map<ValueId, Site>& sites, State state) {
  return std::ranges::any_of(sites, [&](const auto& entry) { return entry.second.state == state; });
}

}  // namespace

SourceKey source_key(const Model& model, ValueId op) {
  const ir::Span& span = model.kernel.span_of(op);
  return {span.file->path, span.point};
}

Verdicts::Verdicts(const Model& model, const Dependence& dependence)
    : model_(model), dependence_(dependence) {
  for (const ValueId op : dependence.decisions) decisions[op];
  // A store whose value no choice reaches needs no proof of its own, only those of the decisions before it.
  for (const ValueId op : dependence.stores)
    stores[op].state = dependence.taint[op] == Taint::value ? State::open : State::proved;
}

void Verdicts::prove(ValueId op, Proof proof) {
  Site& site = sites_for(op).at(op);
  if (site.state == State::open || (site.state == State::proved && proof.covers_flips))
    site = {State::proved, proof};
}

void Verdicts::witness(ValueId op, Engine engine) {
  if (Site& site = sites_for(op)[op]; site.state != State::witnessed) site = {State::witnessed, {engine}};
  witnessed_places_.insert(source_key(model_, op));
}

void Verdicts::leave_open(ValueId op, UnknownReason why_unknown) {
  sites_for(op).at(op).why_unknown = std::move(why_unknown);
}

bool Verdicts::is_open(ValueId op) const {
  const auto& sites = ir::writes_memory(model_.kernel[op].code) ? stores : decisions;
  const auto found = sites.find(op);
  return found != sites.end() && found->second.state == State::open && lacks_witness(op);
}

std::vector<ValueId> Verdicts::open_among(const std::map<ValueId, Site>& sites) const {
  std::vector<ValueId> open;
  for (const auto& [op, site] : sites)
    if (is_open(op)) open.push_back(op);
  return open;
}

std::vector<ValueId> Verdicts::open_decisions() const { return open_among(decisions); }
std::vector<ValueId> Verdicts::open_stores() const { return open_among(stores); }

ValueSet Verdicts::in_doubt() const {
  std::vector<ValueId> unproved;
  for (const auto& [op, site] : decisions)
    if (site.state != State::proved) unproved.push_back(op);
  return dependence_.downstream(unproved);
}

// Were there a first decision to differ, its proof would cover it. So if all are proved, none differs.
report::Control Verdicts::control() const {
  if (any_in(decisions, State::witnessed)) return report::Control::flips;
  return any_in(decisions, State::open) || !blockers.empty() ? report::Control::undecided
                                                             : report::Control::stable;
}

report::Results Verdicts::results() const {
  if (any_in(stores, State::witnessed)) return report::Results::differ;
  const ValueSet doubtful = in_doubt();
  const bool open = any_in(stores, State::open) || std::ranges::any_of(stores, [&](const auto& entry) {
                      return doubtful[entry.first] && !entry.second.proof.covers_flips;
                    });
  if (open || !blockers.empty()) return report::Results::undecided;
  const bool inexact =
      std::ranges::any_of(stores, [](const auto& entry) { return entry.second.proof.within_tolerance; });
  return inexact ? report::Results::within_tolerance : report::Results::identical;
}

}  // namespace cldrift::checker
