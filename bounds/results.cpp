// What stores leave in the results, and whether the tolerances accept it.
#include "bounds/results.h"

#include "bounds/analysis.h"

namespace cldrift::bounds {
namespace {

using ir::ObjectId;

// Whether two equal values can be stored as other bits, in a result that shows them.
bool shows_other_bits(const Problem& problem, ValueId store, const AbstractValue& fact) {
  const ir::Kernel& kernel = problem.model.kernel;
  if (!problem.model.leeway[store].shows_bits) return false;
  if (!ir::is_float(kernel.access_type(kernel[store])))
    return problem.exposure.taint[store] != fp_models::Taint::none;
  const Envelope envelope = problem.model.envelope(store);
  return fact.zero_sign || (envelope.either_zero && fact.range.contains(0)) ||
         (envelope.open != fp_models::never && fact.nan);
}

}  // namespace

Agreement agreement_in(const ir::Question& question, ObjectId object, Type type, const AbstractValue& fact) {
  if (fact.gap == 0) return Agreement::same;
  const auto accepts = [&](const ir::Tolerance& tolerance) {
    if (tolerance.kind == ir::Tolerance::Kind::abs ||
        (tolerance.kind == ir::Tolerance::Kind::ulp && !ir::is_float(type)))
      return fact.gap <= tolerance.amount;
    if (!ir::is_float(type) || std::isinf(fact.gap)) return false;
    if (tolerance.kind == ir::Tolerance::Kind::rel) return fact.relative <= tolerance.amount;
    // Floats are spaced by at least the ulp at the smaller one, and by a 2^-precision part of it.
    const Real by_share =
        fact.relative < 1 ? up(fact.relative / (1 - fact.relative) / ir::ulp_at(type, 1)) : infinity;
    return std::floor(std::min(by_share, up(fact.gap / ir::ulp_at(type, smallest(fact.range))))) <=
           tolerance.amount;
  };
  return std::ranges::any_of(question.tolerances(object), accepts) ? Agreement::within_tolerance
                                                                   : Agreement::open;
}

// `is_apart` says that the other run may have left something else there, or have stored elsewhere.
Bound Analysis::judge(ValueId store, const AbstractValue& fact, bool is_apart) const {
  const ir::Op& op = kernel_[store];
  const Type type = kernel_.access_type(op);
  const bool shows_bits = shows_other_bits(problem_, store, fact);
  Bound bound;
  for (const ObjectId object : flow_.targets[op.args[0]]) {
    if (!kernel_.objects[object].is_result()) continue;
    // An integer's gap depends on how its field reads it.
    const std::vector<ir::Field>& fields = kernel_.objects[object].layout.fields;
    const bool uniform = !fields.empty() && std::ranges::all_of(fields, [&](const ir::Field& field) {
      return field.scalar.type == type && field.scalar.is_signed == fields[0].scalar.is_signed;
    });
    AbstractValue left = fact;
    if (!ir::is_float(type) && fact.gap > 0) {
      left.relative = infinity;
      left.gap = uniform ? distance_as(fields[0].scalar, fact) : infinity;
    }
    if (is_apart || ((left.gap > 0 || shows_bits) && ir::may_be_torn(kernel_, flow_, store)))
      left.gap = left.relative = infinity;
    widen(bound, {.agreement = agreement_in(problem_.question, object, type, left),
                  .gap = left.gap,
                  .relative = left.gap > 0 ? left.relative : 0});
    // A tolerance is one on the floats that were stored.
    if (shows_bits)
      widen(bound,
            {problem_.question.tolerances(object).empty() ? Agreement::open : Agreement::within_tolerance});
  }
  return bound;
}

void Analysis::settle(ValueId store, const Bound& left) {
  if (sealed_.empty()) widen(bounds[store], left);
}

// Two runs that are both here differ at this place by the gap of the cell, whichever stores they made.
void Analysis::release(const Cell& cell, bool is_apart) {
  if (!sealed_.empty()) return;
  for (auto [store, left] : cell.stores) {
    narrow(left, judge(store, cell.value.fact, is_apart));
    settle(store, left);
  }
}

}  // namespace cldrift::bounds
