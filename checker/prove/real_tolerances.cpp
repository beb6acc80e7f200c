// Tolerances by the solvers: two runs over the real numbers, each with its own errors and its own decisions.
#include <fmt/format.h>

#include "bounds/outline.h"
#include "checker/prove/assumptions.h"
#include "checker/prove/provers.h"
#include "checker/prove/real_queries.h"

namespace cldrift::checker {
namespace {

using encoder::Reals;
using ir::LocationId;
using ir::Tolerance;

constexpr unsigned max_tightenings = 6;

// The stores that decide what one place holds, in their order; and a location that both runs reach after
// them.
struct Place {
  std::vector<ValueId> stores;
  LocationId site;
};

class ToleranceProver {
 public:
  ToleranceProver(const Problem& problem, const Verdicts& known)
      : problem_(problem),
        model_(problem.model),
        kernel_(model_.kernel),
        known_(known),
        outline_(model_),
        queries_(problem),
        bounds_(known.proved_bounds()) {
    queries_.take_facts(bounds_.of, known.in_doubt());
  }

  // Once a place has resisted, proving the others would not prove the verdict.
  Proofs run() {
    const ValueSet doubtful = known_.in_doubt();
    const Premises premises(problem_, Premises::Rules::of_values);
    Proofs proofs;
    std::set<ValueId> done;
    if (bounds_.covers_flips.empty()) bounds_.covers_flips = ValueSet(kernel_.ops.size());
    for (const auto& [store, site] : known_.stores()) {
      if (done.contains(store) ||
          (site.state == Site::State::proved && (!doubtful[store] || site.proof.covers_flips)))
        continue;
      const std::optional<Place> place = place_of(store);
      if (!place || !prove(*place)) break;
      for (const ValueId each : place->stores) {
        done.insert(each);
        if (known_.stores().contains(each))
          proofs.sites.push_back({each, queries_.engine(), premises.of(place->stores), true, true});
      }
    }
    if (!proofs.sites.empty()) proofs.bounds = std::move(bounds_);
    return proofs;
  }

 private:
  bool is_plain(ValueId store) {
    const ir::Op& op = kernel_[store];
    const ir::Type type = kernel_.access_type(op);
    return op.code == ir::Opcode::store && (type == ir::Type::f32 || type == ir::Type::f64) &&
           model_.flow.targets[op.args[0]].size() == 1 && queries_.fact(op.args[0]).gap == 0 &&
           model_.choices_at[store].empty() && !model_.leeway[store].shows_bits &&
           !ir::may_be_torn(kernel_, model_.flow, store);
  }

  bool is_reached_by_both(LocationId at) {
    std::set<LocationId> seen;
    for (std::vector<LocationId> work = model_.flow.controllers[at]; !work.empty();) {
      const LocationId controller = work.back();
      work.pop_back();
      if (!seen.insert(controller).second) continue;
      for (const ir::Edge& edge : kernel_.locations[controller].edges)
        if (edge.guard && queries_.fact(*edge.guard).gap > 0) return false;
      std::ranges::copy(model_.flow.controllers[controller], std::back_inserter(work));
    }
    return true;
  }

  // Any other store that may meet them has to come before all of them or after all, so that its order is the
  // same in both runs.
  std::optional<Place> place_of(ValueId store) {
    if (!is_plain(store)) return std::nullopt;
    const auto home = [&](ValueId id) { return model_.flow.home[id].value(); };
    if (is_reached_by_both(home(store))) return Place{{store}, home(store)};
    // Another work-item's store could come between this one's.
    if (std::ranges::any_of(kernel_.ops, [](const ir::Op& op) {
          return ir::synchronises(op.code) || op.code == ir::Opcode::atomic;
        }))
      return std::nullopt;
    const ValueId address = kernel_[store].args[0];
    const unsigned size = ir::size_of(kernel_.access_type(kernel_[store]));
    Place place;
    std::vector<std::size_t> other_ranks;
    for (const ValueId write : model_.flow.writers[model_.flow.targets[address][0]]) {
      const ValueId other = kernel_[write].args[0];
      if (!model_.flow.offsets[address].meets(size, model_.flow.offsets[other],
                                              ir::size_of(kernel_.access_type(kernel_[write]))))
        continue;
      if (outline_.loop_of[home(write)] != nullptr) return std::nullopt;
      if (outline_.numbers[other] == outline_.numbers[address] && is_plain(write) &&
          kernel_.access_type(kernel_[write]) == kernel_.access_type(kernel_[store]))
        place.stores.push_back(write);
      else
        other_ranks.push_back(outline_.rank[home(write)]);
    }
    const auto rank = [&](ValueId id) { return outline_.rank[home(id)]; };
    std::ranges::stable_sort(place.stores, {}, rank);
    if (std::ranges::any_of(other_ranks, [&](std::size_t other) {
          return other >= rank(place.stores.front()) && other <= rank(place.stores.back());
        }))
      return std::nullopt;
    std::vector<LocationId> ends;
    std::ranges::copy_if(model_.flow.order, std::back_inserter(ends), [&](LocationId at) {
      return kernel_.locations[at].edges.empty() && !kernel_.locations[at].unreachable;
    });
    if (ends.size() != 1) return std::nullopt;
    place.site = ends[0];
    return place;
  }

  // A place that no store reaches keeps what it held, which may be any number.
  RealQueries::Goal beyond(const Place& place, Tolerance tolerance) const {
    return [this, &place, tolerance](Reals& reals) {
      std::array<std::string, 2> left{reals.fresh(), reals.fresh()};
      std::array<std::string, 2> is_stored{"false", "false"};
      std::string is_finite;
      for (unsigned run = 0; run < 2; ++run) {
        for (const ValueId store : place.stores) {
          const std::string passes = reals.passes(model_.flow.home[store].value(), run);
          left.at(run) =
              fmt::format("(ite {} {} {})", passes, reals.value(kernel_[store].args[1], run), left.at(run));
          is_stored.at(run) += " " + passes;
          is_finite += fmt::format(" (=> {} {})", passes, reals.is_finite(kernel_[store].args[1], run));
        }
      }
      // Either run may be the first, so one sign of the difference is enough.
      const std::string amount =
          Reals::number(ir::rounded_value(ir::Type::f32, tolerance.amount, ir::Rounding::down));
      const std::string is_within =
          tolerance.kind == Tolerance::Kind::abs
              ? fmt::format("(<= (- a b) {})", amount)
              : fmt::format("(or (<= (- a b) (* {0} a)) (<= (- a b) (* {0} (- b))) (<= a b))", amount);
      return fmt::format("(let ((a {}) (b {})) (and (or {} {}) (not (and {}{}))))", left[0], left[1],
                         is_stored[0], is_stored[1], is_within, is_finite);
    };
  }

  bool prove(const Place& place) {
    Reals::Slice slice{place.site, {}, 0, 2};
    for (const ValueId store : place.stores) slice.roots.push_back(kernel_[store].args[1]);
    for (Tolerance tolerance :
         problem_.question.tolerances(model_.flow.targets[kernel_[place.stores[0]].args[0]][0])) {
      slice.depth = 0;
      if (tolerance.kind == Tolerance::Kind::ulp || tolerance.amount == 0 ||
          !queries_.refutes(slice, beyond(place, tolerance)))
        continue;
      for (unsigned round = 0;
           round < max_tightenings &&
           queries_.refutes_at_depth(slice, beyond(place, {tolerance.kind, tolerance.amount / 4}));
           ++round)
        tolerance.amount /= 4;
      for (const ValueId store : place.stores) note(store, place, tolerance);
      return true;
    }
    return false;
  }

  void note(ValueId store, const Place& place, Tolerance tolerance) {
    bounds::Bound& bound = bounds_.of[store];
    ir::Range range = bounds::nothing;
    for (const ValueId each : place.stores) range = bounds::hull(range, bounds_.of[each].range);
    const bool is_absolute = tolerance.kind == Tolerance::Kind::abs;
    bound.agreement = bounds::Agreement::within_tolerance;
    bound.gap = is_absolute ? tolerance.amount : bounds::up(tolerance.amount * bounds::largest(range));
    bound.relative = !is_absolute ? tolerance.amount : bounds::up(tolerance.amount / bounds::smallest(range));
    bounds_.covers_flips[store] = true;
  }

  const Problem& problem_;
  const Model& model_;
  const ir::Kernel& kernel_;
  const Verdicts& known_;
  bounds::Outline outline_;
  RealQueries queries_;
  ProvedBounds bounds_;
};

}  // namespace

Proofs prove_tolerances_by_solvers(const Problem& problem, const Verdicts& known) {
  if (known.is_void() || known.bounds().empty() || !problem.question.has_tolerance() ||
      !problem.question.restricts_any() || !problem.settings.symmetry || problem.budget.solver_queries == 0 ||
      known.results() != report::Results::undecided)
    return {};
  return ToleranceProver(problem, known).run();
}

}  // namespace cldrift::checker
