// The bounds engine, and the gaps that a report gives for each result.
#include <algorithm>
#include <cmath>

#include "checker/witness/confirm.h"
#include "symmetry/expansion.h"

namespace cldrift::checker {
namespace {

using bounds::Agreement;

bool can_bound(const Inquiry& inquiry) {
  return inquiry.model.flow.reducible && !inquiry.model.kernel.contains(ir::Opcode::unsupported) &&
         !(inquiry.dependence.decisions.empty() && inquiry.dependence.stores.empty());
}

void record(Inquiry& inquiry, const std::vector<ValueId>& sites, bool covers_flips) {
  for (const ValueId site : sites)
    if (const Agreement agreement = inquiry.bounds[site].agreement; agreement != Agreement::open)
      inquiry.verdicts.prove(site, {Engine::bounds, agreement == Agreement::within_tolerance, covers_flips});
}

}  // namespace

bounds::Bounds analyse(const Inquiry& inquiry, ValueSet after_flip, std::vector<ValueId> wanted) {
  bounds::Problem task{inquiry.model,         inquiry.subject.question, inquiry.dependence,
                       std::move(after_flip), std::move(wanted),        inquiry.budget.bounds_work,
                       inquiry.sums};
  for (const ValueId site : task.wanted)
    if (!inquiry.verdicts.lacks_witness(site)) task.refuted.insert(site);
  if (inquiry.settings.symmetry) return bounds::analyse(task);
  return symmetry::analyse_expanded(task).value_or(bounds::no_bounds(inquiry.model));
}

// Without a range there is nothing to divide, and the first pass has said all.
bool can_divide(const Inquiry& inquiry) {
  return can_bound(inquiry) && inquiry.subject.question.restricts_any() && inquiry.settings.symmetry;
}

void bound(Inquiry& inquiry, Division division) {
  const bool divided = division == Division::divided;
  if (!(divided ? can_divide(inquiry) : can_bound(inquiry))) return;
  std::vector<ValueId> sites = inquiry.verdicts.open_decisions();
  // Dividing also tightens the gaps of the stores that are settled.
  std::ranges::copy(divided ? inquiry.dependence.stores : inquiry.verdicts.open_stores(),
                    std::back_inserter(sites));
  inquiry.bounds = analyse(inquiry, {}, divided ? sites : std::vector<ValueId>{});
  if (!inquiry.settings.solvers_only) record(inquiry, sites, false);
}

void bound_flips(Inquiry& inquiry) {
  if (!can_bound(inquiry)) return;
  ValueSet after_flip = inquiry.verdicts.in_doubt();
  std::vector<ValueId> stores = inquiry.dependence.stores;
  if (std::ranges::none_of(stores, [&](ValueId store) { return after_flip[store]; })) return;
  const bounds::Bounds before = std::move(inquiry.bounds);
  inquiry.bounds = analyse(inquiry, after_flip, stores);
  for (const ValueId store : stores)
    if (!after_flip[store]) inquiry.bounds[store] = before[store];
  std::erase_if(stores, [&](ValueId store) { return !after_flip[store]; });
  if (!inquiry.settings.solvers_only) record(inquiry, stores, true);
}

std::vector<report::Output> gaps_of_outputs(const Inquiry& inquiry) {
  const ValueSet doubtful = inquiry.verdicts.in_doubt();
  std::vector<report::Output> outputs;
  for (const ir::ObjectId id : inquiry.model.kernel.objects.ids()) {
    const ir::Object& object = inquiry.model.kernel.objects[id];
    if (!object.is_result() || inquiry.model.flow.writers[id].empty()) continue;
    Real proved = inquiry.verdicts.blockers.empty() ? 0 : ir::infinity;
    for (const ValueId store : inquiry.model.flow.writers[id]) {
      const auto site = inquiry.verdicts.stores.find(store);
      if (site == inquiry.verdicts.stores.end()) continue;
      const bool same = site->second.state == Site::State::proved && !site->second.proof.within_tolerance &&
                        !doubtful[store];
      if (!same) proved = std::max(proved, inquiry.bounds.empty() ? ir::infinity : inquiry.bounds[store].gap);
    }
    // A gap above the bound is one that the proof assumes away, as flushing is.
    const Real witnessed = inquiry.widest[id].witnessed;
    outputs.push_back({object.name,
                       ir::as_double(ir::round_to(ir::Type::f64, witnessed > proved ? ir::infinity : proved,
                                                  ir::Rounding::up)),
                       ir::as_double(ir::round_to(ir::Type::f64, witnessed, ir::Rounding::down)),
                       inquiry.subject.question.asks_for_gaps()});
  }
  return outputs;
}

}  // namespace cldrift::checker
