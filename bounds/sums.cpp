// Sums in closed form: those of collective functions, and those that a skeleton has measured.
#include "bounds/analysis.h"

namespace cldrift::bounds {

using ir::Combine;
using ir::Opcode;

// An addition over k terms of magnitude at most M errs by at most u k M (1 + u)^depth. Summed over the tree,
// the k are its weight.
AbstractValue Transfer::summed(ValueId id, const AbstractValue& term, SumShape shape) const {
  const Type type = kernel_[id].type;
  const Precision precision = precision_of(id);
  const Real unit = 2 * precision.ulps * ir::ulp_at(precision.type, 1);
  const Range terms = widened(term.range, term.slack);
  const Real growth = 1 - shape.depth * unit;
  const Real flushed =
      model_.assumes_no_subnormals
          ? 0
          : 3 * shape.most_terms * std::ldexp(1.0L, ir::format_of(precision.type).min_exponent);
  const Real error = up(unit * largest(terms) * shape.weight / growth + flushed);
  AbstractValue sum{.range = widened(times(terms, {shape.fewest_terms, shape.most_terms}), error),
                    .gap = up(shape.most_terms * (term.gap + 2 * term.slack) + 2 * error),
                    .relative = infinity,
                    .zero_sign = true};
  if (term.may_be_nonfinite() || growth < 0.5L ||
      !(up(shape.most_terms * largest(terms) + error) < ir::largest_finite(precision.type))) {
    sum = any_fact(type);
    sum.lose_gap(type);
    return sum;
  }
  if (terms.low >= 0 || terms.high <= 0) {
    sum.range = meet(sum.range, terms.low >= 0 ? Range{0, infinity} : Range{-infinity, 0});
    if (flushed == 0 && term.slack == 0 && term.relative < 1)
      sum.relative = up(term.relative + 2 * shape.depth * unit / growth);
  }
  if (shape.is_fixed && term.gap == 0) sum.gap = 0;
  sum.tighten(type);
  return sum;
}

std::map<ValueId, AbstractValue> closed_forms(const Problem& problem, const Bounds& rough) {
  const Transfer transfer(problem.model);
  std::map<ValueId, AbstractValue> facts = problem.closed_forms;
  for (const auto& [id, sum] : problem.sums) {
    AbstractValue term = constant_fact(problem.model.kernel[id].type, 0);
    for (const ValueId leaf : sum.leaves) {
      const Opcode code = problem.model.kernel[leaf].code;
      const Bound& bound = rough[leaf];
      term = join(term, code == Opcode::constant ? transfer.constant(leaf)
                        : code == Opcode::undefined
                            ? AbstractValue{}
                            : AbstractValue{bound.range, bound.nan, std::max(bound.gap, bound.operand_gap),
                                            infinity});
    }
    // Behind a flip, one run may make a store that the other does not.
    if (!problem.after_flip.empty() && problem.after_flip[id] &&
        std::ranges::any_of(sum.leaves,
                            [&](ValueId leaf) { return problem.model.kernel[leaf].code == Opcode::store; }))
      term.lose_gap(problem.model.kernel[id].type);
    facts[id] = transfer.summed(id, term, sum.shape);
  }
  return facts;
}

void Analysis::apply_closed_form(ValueId id, AbstractValue& fact) const {
  if (const auto lemma = problem_.lemmas.find(id); lemma != problem_.lemmas.end()) {
    fact.range = meet(fact.range, lemma->second);
    fact.nan = false;
    fact.tighten(kernel_[id].type);
  }
  const auto found = problem_.closed_forms.find(id);
  if (found == problem_.closed_forms.end() || found->second.may_be_nonfinite()) return;
  fact.range = meet(fact.range, found->second.range);
  fact.nan = false;
  fact.gap = std::min(fact.gap, found->second.gap);
  fact.relative = std::min(fact.relative, found->second.relative);
  fact.tighten(kernel_[id].type);
}

// The fact of an operand covers every work-item that gets there, and so every member.
AbstractValue Analysis::collective(ValueId id) {
  const ir::Op& op = kernel_[id];
  AbstractValue term = fact_of(op.args[0], path_);
  term.form = {};
  if (problem_.peers != nullptr) problem_.peers->store(id, {}, term);
  wait(id);
  if (problem_.peers != nullptr) term = problem_.peers->stored_earlier(id, {});
  const std::optional<ir::Extent>& local = problem_.question.local_size;
  const Real size = local ? static_cast<Real>((*local)[0] * (*local)[1] * (*local)[2]) : infinity;
  std::vector<unsigned> widths = kernel_.sub_group_sizes;
  if (kernel_.required_sub_group_size) widths = {*kernel_.required_sub_group_size};
  if (widths.empty()) widths = {fp_models::narrowest_sub_group, fp_models::widest_sub_group};
  const bool whole_group = op.scope != ir::Scope::sub_group || size <= widths.front();
  const auto kind = static_cast<ir::Collective>(op.mask);
  if (!op.uniform || term.polynomial || !ir::is_float(op.type) || divergent_[flow_.home[id].value()])
    return unknown(id);
  AbstractValue fact = term;
  if (op.combine == Combine::add) {
    // Of all orders, the serial one has the largest weight.
    const Real most = op.scope == ir::Scope::sub_group ? std::min<Real>(size, widths.back()) : size;
    const Real fewest = kind == ir::Collective::scan_exclusive
                            ? 0
                            : (kind == ir::Collective::reduce && whole_group ? most : 1);
    if (std::isinf(most)) return unknown(id);
    term.slack = transfer_.slack_of(op.args[0], term, op.type);
    fact = transfer_.summed(id, term, {fewest, most, most - 1, most * (most + 1) / 2 - 1, false});
  } else if (op.combine == Combine::min || op.combine == Combine::max) {
    // No order changes an extreme, unless there is a NaN or the zeros are unlike.
    if (term.nan || kind == ir::Collective::scan_exclusive || !problem_.model.assumes_no_subnormals)
      return unknown(id);
    fact.zero_sign = true;
  } else if (op.combine != Combine::keep || op.scope == ir::Scope::sub_group) {
    return unknown(id);
  }
  if (!whole_group || fact_of(op.args[1], path_).gap > 0) fact.lose_gap(op.type);
  fact.tighten(op.type);
  return fact;
}

}  // namespace cldrift::bounds
