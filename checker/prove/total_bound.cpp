#include "checker/prove/total_bound.h"

#include <algorithm>

#include <fmt/core.h>

#include "bounds/results.h"

namespace cldrift::checker {
namespace {

using bounds::AbstractValue;
using bounds::Agreement;
using symmetry::Increment;
using symmetry::Total;

// What the host has put there. Local memory is not read before it is set.
std::variant<AbstractValue, std::string> first_value(const Problem& problem, const Total& total) {
  const Model& model = problem.model;
  const ir::Object& object = model.kernel.objects[total.object];
  AbstractValue all;
  if (object.space == ir::Space::local) return all;
  if (!object.is_input() || model.carried_gaps.contains(total.object))
    return fmt::format("what '{}' holds before the launch has no known range", object.name);
  for (const Increment& increment : total.increments) {
    const ir::Op& op = model.kernel[increment.writes[0]];
    const std::optional<Bits> address = model.kernel.constant(op.args[0]);
    for (const ir::Field& field : object.layout.fields) {
      if (!model.flow.offsets[op.args[0]].meets(ir::size_of(total.type), {field.offset, object.layout.size},
                                                ir::size_of(field.scalar.type)))
        continue;
      if (field.scalar.type != total.type || field.offset % ir::size_of(total.type) != 0)
        return fmt::format("'{}' is not declared to hold the floats that are added to it", object.name);
      const std::optional<ir::Range> range =
          address ? problem.question.range_at({total.object, *address - ir::address_of(total.object)})
                  : problem.question.range(total.object, field);
      if (!range) return fmt::format("this total starts from what '{}' holds, so state that", object.name);
      all.range = bounds::hull(all.range, *range);
    }
  }
  return all;
}

AbstractValue stored_by(const Model& model, const bounds::Bounds& bounds, ValueId start, ir::Type type) {
  const ValueId value = model.kernel[start].args[1];
  if (const std::optional<Bits> bits = model.kernel.constant(value))
    return bounds::constant_fact(type, *bits);
  if (model.kernel[value].type == type) return bounds::fact_from(bounds, model, value);
  AbstractValue fact = bounds::any_fact(type);
  fact.lose_gap(type);
  return fact;
}

}  // namespace

bool can_bound_sums(const Problem& problem, const Verdicts& known) {
  return problem.settings.symmetry && !known.bounds().empty() && !known.is_void();
}

// Both runs add the same terms to the same start. Of all trees, the serial one has the most roundings.
TotalBound bound_of_total(const Problem& problem, const bounds::Bounds& bounds, const Total& total,
                          bounds::Terms added) {
  TotalBound first = first_value(problem, total);
  auto* start = std::get_if<AbstractValue>(&first);
  if (start == nullptr) return first;
  for (const ValueId store : total.starts)
    *start = bounds::join(*start, stored_by(problem.model, bounds, store, total.type));
  if (start->is_unreached()) return "nothing sets this total before work-items add to it";
  const Real count = added.count;
  const Real each = std::ranges::max(total.increments, {}, &Increment::roundings).roundings;
  const Real own = symmetry::roundings_of_term;
  added += bounds::Terms::one(*start);
  return bounds::sum_in_any_order(
      total.type, added,
      {bounds::up(each * count + own), bounds::up(each * count * (count + 3) / 2 + own * (count + 1)),
       !problem.model.assumes_no_subnormals});
}

FinalProofs::FinalProofs(const Problem& problem, const Verdicts& known, Flips flips, Assumptions assumes)
    : problem_(problem),
      known_(known),
      in_doubt_(known.in_doubt()),
      covers_flips_(flips == Flips::covered),
      assumes_(std::move(assumes)),
      premises_(problem, Premises::Rules::of_values) {}

void FinalProofs::add(ValueId store, const bounds::Bound& bound) {
  if (std::ranges::count(problem_.dependence.stores, store) == 0) return;
  Assumptions assumes = premises_.of(store);
  assumes.insert(assumes_.begin(), assumes_.end());
  // A proof that stands already may be one of identity.
  const Site& site = known_.stores().at(store);
  const bool stands = site.state == Site::State::proved && (site.proof.covers_flips || !in_doubt_[store]);
  if (bound.agreement != Agreement::open && !stands)
    proofs.sites.push_back(
        {store, Engine::bounds, assumes, bound.agreement == Agreement::within_tolerance, covers_flips_});
  // The bounds keep no gap for the bits of a float.
  if (bound.gap < ir::infinity && (bound.gap > 0 || bound.agreement != Agreement::open))
    proofs.final_gaps.push_back({store, bound.gap, bound.relative, assumes, covers_flips_});
}

void FinalProofs::add(ValueId store, ir::Type type, const AbstractValue& fact) {
  const ir::ObjectId object = problem_.model.flow.targets[problem_.model.kernel[store].args[0]].at(0);
  const Agreement agreement = bounds::agreement_in(problem_.question, object, type, fact);
  add(store, {.agreement = agreement, .gap = fact.gap, .relative = fact.relative});
  if (agreement != Agreement::open) return;
  leave_open(store,
             std::isinf(fact.gap)
                 ? "the order of this sum varies, and its terms have no bound or may overflow it"
                 : fmt::format("the order of this sum varies, which may move it by up to {:.2g}",
                               static_cast<double>(fact.gap) * 1.06),
             std::isinf(fact.gap) ? Advice::wanted : Advice::given);
}

void FinalProofs::add(const Total& total, const TotalBound& bound) {
  for (const Increment& increment : total.increments) {
    for (const ValueId write : increment.writes) {
      if (const auto* fact = std::get_if<AbstractValue>(&bound))
        add(write, total.type, *fact);
      else
        leave_open(write, std::get<std::string>(bound), Advice::given);
    }
  }
}

void FinalProofs::leave_open(ValueId store, std::string why, Advice advice) {
  if (known_.is_open(store))
    proofs.unknown.push_back({store, {report::Reason::imprecise, std::move(why), advice == Advice::given}});
}

}  // namespace cldrift::checker
