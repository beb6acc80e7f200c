#include "symmetry/any_width.h"

#include <algorithm>

#include "symmetry/sub_groups.h"

namespace cldrift::symmetry {
namespace {

using fp_models::Model;
using ir::ObjectId;

// The formulas know nothing of these freedoms.
bool can_follow(const Model& model) {
  return model.assumes_no_subnormals && model.carried_gaps.empty() &&
         std::ranges::none_of(model.kernel.placed(), [&](ValueId id) {
           return model.kernel[id].type == ir::Type::f16 ||
                  (model.leeway[id].regroups && fp_models::is_polynomial(model.kernel[id]));
         });
}

ValueSet reached_by_all_lanes(const Model& model) {
  const auto variation = variation_of(model, Across::sub_group, ValueSet(model.kernel.ops.size()));
  ValueSet reached(model.kernel.ops.size());
  for (const ValueId id : model.kernel.placed())
    if (model.kernel[id].code == ir::Opcode::collective)
      reached[id] = std::ranges::all_of(tests_before(model, model.flow.home[id].value()),
                                        [&](ValueId test) { return variation[test] == Variation::uniform; });
  return reached;
}

// In a group that is shorter than a sub-group, a device may call the group's size the largest.
std::vector<unsigned> widths_to_run(const WidthPlan& plan) {
  std::vector<unsigned> widths = sub_group_widths(plan.model.kernel);
  const std::uint64_t size = plan.local_size[0] * plan.local_size[1] * plan.local_size[2];
  if (size < widths.back() && std::ranges::count(widths, size) == 0)
    widths.push_back(static_cast<unsigned>(size));
  return widths;
}

// Two stores of different work-items and one phase meet only in a race. So what is left depends on the order
// of each work-item's stores, and not on which work-item it is that makes them.
std::set<std::vector<Stored>> stores_to(ObjectId object, const Effects& effects) {
  std::set<std::vector<Stored>> all;
  for (std::vector<Stored> own : effects.stores) {
    std::erase_if(own, [&](const Stored& store) { return store.target.object != object; });
    if (!own.empty()) all.insert(std::move(own));
  }
  return all;
}

bool is_told(ObjectId object, const std::vector<Effects>& runs) {
  return std::ranges::none_of(runs, [&](const Effects& run) { return run.untold.contains(object); });
}

void compare_stores(ObjectId object, const std::vector<Effects>& runs, ValueGraph& graph, AnyWidth& found) {
  const std::set<std::vector<Stored>> first = stores_to(object, runs[0]);
  if (!is_told(object, runs) ||
      std::ranges::any_of(runs, [&](const Effects& run) { return stores_to(object, run) != first; }))
    return;
  std::map<ir::Type, bounds::AbstractValue>& facts = found.stored[object];
  for (const std::vector<Stored>& own : first) {
    for (const Stored& store : own) {
      bounds::AbstractValue fact = bounds::any_fact(store.type);
      if (ir::is_float(store.type))
        fact = graph.fact_of(store.value, store.type);
      else if (!graph.is_steady(store.value))
        fact.lose_gap(store.type);
      facts[store.type] = bounds::join(facts[store.type], fact);
    }
  }
}

// For each element, the real sum of all that the group adds there.
using Contributions = std::map<Added, Symbolic>;

Contributions contributions_of(const WidthPlan& plan, const Effects& run, ValueGraph& graph) {
  Contributions all;
  for (const auto& [added, terms] : run.terms)
    if (const Symbolic sum = graph.sum(plan.totals[added.total].type, terms, {0, 0}); !sum.is_known())
      all[added] = sum;
  return all;
}

// Each width cuts the same sums into other terms. Their number and size are the most of any width, and their
// gap is that of the sums.
bounds::Terms terms_of(std::size_t total, ir::Type type, const Contributions& sums,
                       const std::vector<Effects>& runs, ValueGraph& graph) {
  const auto one = [&](const Added& added, Symbolic value) {
    const bounds::Terms term =
        added.total == total ? bounds::Terms::one(graph.fact_of(value, type)) : bounds::Terms{};
    return added.subtracts ? term.negated() : term;
  };
  bounds::Terms all;
  for (const auto& [added, sum] : sums) all += one(added, sum).repeated(1);
  for (const Effects& run : runs) {
    bounds::Terms own;
    for (const auto& [added, terms] : run.terms)
      for (const Symbolic term : terms) own += one(added, term);
    all.count = std::max(all.count, own.count);
    all.size = std::max(all.size, own.size);
    all.each = bounds::hull(all.each, own.each);
    all.nan |= own.nan;
  }
  return all;
}

}  // namespace

AnyWidth compare_widths(WidthPlan plan) {
  const Model& model = plan.model;
  if (!can_follow(model)) return {};
  plan.spins = spins_in(model);
  plan.has_all_lanes = reached_by_all_lanes(model);
  ValueSet is_unsteady = plan.in_doubt;
  for (const ValueId id : is_unsteady.ids())
    is_unsteady[id] = is_unsteady[id] || plan.exposure.taint[id] != fp_models::Taint::none;
  ValueGraph graph(model, plan.bounds, is_unsteady);
  std::vector<Effects> runs;
  std::vector<Contributions> sums;
  for (const unsigned width : widths_to_run(plan)) {
    std::optional<Effects> run = run_at_width(plan, width, graph);
    if (!run) return {};
    sums.push_back(contributions_of(plan, runs.emplace_back(std::move(*run)), graph));
  }
  AnyWidth found;
  for (const ObjectId object : model.kernel.objects.ids())
    if (model.kernel.objects[object].is_result() &&
        std::ranges::count(plan.totals, object, &Total::object) == 0)
      compare_stores(object, runs, graph, found);
  const bool add_alike = std::ranges::count(sums, sums[0]) == std::ssize(sums);
  for (std::size_t i = 0; i < plan.totals.size() && add_alike; ++i)
    if (const Total& total = plan.totals[i];
        model.kernel.objects[total.object].is_result() && total.starts.empty() && is_told(total.object, runs))
      found.added[i] = terms_of(i, total.type, sums[0], runs, graph);
  return found;
}

}  // namespace cldrift::symmetry
