// Lemmas by the solvers: ranges that the bounds miss because they forget how values are related. Each speaks
// of one run, so it holds whatever flips, and all later bounds build on it.
#include <fmt/format.h>

#include "checker/prove/provers.h"
#include "checker/prove/real_queries.h"

namespace cldrift::checker {
namespace {

using bounds::is_finite;
using bounds::largest;
using encoder::Reals;
using ir::Opcode;
using ir::Range;

constexpr unsigned first_depth = 2;
constexpr Real beyond_rounding = 1 + 0x1p-10L;

bool is_lost(const bounds::Bound& bound) { return bound.nan || !is_finite(bound.range); }

class LemmaFinder {
 public:
  LemmaFinder(const Problem& problem, const Verdicts& known)
      : problem_(problem),
        model_(problem.model),
        known_(known),
        queries_(problem),
        bounds_(known.bounds()),
        lemmas_(known.proved_bounds().lemmas) {}

  Proofs run() {
    std::vector<ValueId> sites = known_.open_decisions();
    if (known_.results() != report::Results::differ || !problem_.question.has_tolerance())
      for (const ValueId store : problem_.dependence.stores)
        if (problem_.question.has_tolerance() ? known_.is_open(store) : std::isinf(bounds_[store].gap))
          sites.push_back(store);
    const ValueSet wanted = problem_.dependence.upstream(sites, Through::data_and_control);
    take_facts();
    for (const ir::LocationId at : model_.flow.order)
      for (const std::vector<ValueId>* ids :
           {&model_.kernel.locations[at].phis, &model_.kernel.locations[at].ops})
        for (const ValueId id : *ids)
          if (wanted[id] && !queries_.is_spent() && !bounds::is_empty(bounds_[id].range)) examine(id);
    if (lemmas_.size() == known_.proved_bounds().lemmas.size()) return {};
    Proofs proofs = prove_with_lemmas(problem_, known_, lemmas_, Division::as_needed);
    for (Proof& proof : proofs.sites) proof.engine = queries_.engine();
    return proofs;
  }

 private:
  void take_facts() { queries_.take_facts(bounds_, ValueSet(model_.kernel.ops.size(), true)); }

  void learn(ValueId id, Range range) {
    Range& held = lemmas_.try_emplace(id, range).first->second;
    held = bounds::meet(held, range);
    bounds::narrow(bounds_, prove_with_lemmas(problem_, known_, lemmas_, Division::none).bounds.value().of);
    take_facts();
  }

  void examine(ValueId id) {
    const ir::Op& op = model_.kernel[id];
    const fp_models::Builtin* builtin = fp_models::builtin_of(op);
    const auto is_sound = [&](ValueId arg) {
      return ir::is_immediate(model_.kernel[arg].code) || !is_lost(bounds_[arg]);
    };
    if (op.code == Opcode::phi && ir::is_float(op.type) && is_lost(bounds_[id])) return limit_variable(id);
    if (!std::ranges::all_of(op.args, is_sound)) return;
    if (op.code == Opcode::fcmp && known_.is_open(id) && bounds_[id].agreement == bounds::Agreement::open)
      return decide(id);
    if (builtin == nullptr) return;
    const bool divides = builtin->has(fp_models::quotient);
    if (is_lost(bounds_[id])) keep_from_zero(divides ? op.args.back() : op.args.front());
    if (divides && !model_.kernel.constant(op.args.back()) &&
        (is_lost(bounds_[id]) || largest(bounds_[id].range) > 4))
      limit_quotient(id);
  }

  Reals::Slice slice_at(ValueId id) const { return {model_.flow.home[id].value(), {id}, first_depth}; }

  static RealQueries::Goal outside(ValueId id, Range range) {
    return [id, range](Reals& reals) {
      const auto limit = [&](const char* order, Real end) {
        return std::isinf(end) ? "true"
                               : fmt::format("({} {} {})", order, reals.value(id), Reals::number(end));
      };
      return fmt::format("(not (and {} {} {}))", reals.is_finite(id), limit(">=", range.low),
                         limit("<=", range.high));
    };
  }

  // Each range lies in the one before it.
  void learn_tightest(ValueId id, std::span<const Range> ranges) {
    Reals::Slice slice = slice_at(id);
    if (ranges.empty() || !queries_.refutes(slice, outside(id, ranges[0]))) return;
    std::size_t proved = 0;
    for (std::size_t failed = ranges.size(); failed - proved > 1;) {
      const std::size_t middle = (proved + failed) / 2;
      (queries_.refutes_at_depth(slice, outside(id, ranges[middle])) ? proved : failed) = middle;
    }
    learn(id, ranges[proved]);
  }

  void decide(ValueId test) {
    for (const bool outcome : {false, true}) {
      Reals::Slice slice = slice_at(test);
      if (queries_.refutes(slice, [&](Reals& reals) {
            return fmt::format("(distinct {} {})", reals.value(test), outcome);
          }))
        return learn(test, outcome ? Range{1, 1} : Range{0, 0});
    }
  }

  // The operand of a root, a logarithm or a division.
  void keep_from_zero(ValueId id) {
    const Range range = bounds_[id].range;
    if (!model_.flow.home[id] || !ir::is_float(model_.kernel[id].type) ||
        ir::reads_memory(model_.kernel[id].code) || !range.contains(0) || range.high <= 0 ||
        !tried_.insert(id).second)
      return;
    std::vector<Range> ranges;
    if (range.low < 0) ranges.push_back({0, ir::infinity});
    for (const int shift : {-40, -28, -20, -14, -10, -6, -3})
      ranges.push_back({std::ldexp(1.0L, std::ilogb(range.high) + shift), ir::infinity});
    learn_tightest(id, ranges);
  }

  void limit_quotient(ValueId id) {
    std::vector<Range> ranges;
    for (const Real size : {0x1p20L, 0x1p10L, 0x1p6L, 0x1p3L, 2.0L, 1.0L})
      if (is_lost(bounds_[id]) || 4 * size < largest(bounds_[id].range))
        ranges.push_back({-size * beyond_rounding, size * beyond_rounding});
    learn_tightest(id, ranges);
  }

  // By induction: a range that holds at the start, and that no trip leaves.
  void limit_variable(ValueId phi) {
    const ir::LocationId at = model_.flow.home[phi].value();
    const ir::Loop* loop = model_.flow.loop_headed_by(at);
    if (loop == nullptr || model_.envelope(phi).is_any()) return;
    const std::vector<ValueId>& phis = model_.kernel.locations[at].phis;
    Range start = bounds::nothing;
    std::vector<std::pair<ir::LocationId, ValueId>> nexts;
    for (const ir::LocationId from : model_.flow.predecessors[at]) {
      for (const ir::Edge& edge : model_.kernel.locations[from].edges) {
        if (edge.target != at) continue;
        const ValueId source = edge.values[std::ranges::find(phis, phi) - phis.begin()];
        const ir::Op& op = model_.kernel[source];
        const Real written = op.code == Opcode::constant ? ir::float_value(op.type, op.bits) : 0;
        if (loop->contains[from])
          nexts.emplace_back(from, source);
        else if (op.code == Opcode::constant && std::isfinite(written))
          start = bounds::hull(start, {written, written});
        else
          start =
              bounds::hull(start, ir::is_immediate(op.code) || bounds_[source].nan ? bounds::everything
                                                                                   : bounds_[source].range);
      }
    }
    if (!is_finite(start) || bounds::is_empty(start) || largest(start) > 0x1p100L) return;
    for (const Real factor : {2.0L, 64.0L}) {
      const Real size = factor * std::max(largest(start), 1.0L);
      const Range range{start.low > 0 ? start.low / factor : -size, size};
      queries_.fact(phi) = {range, false, ir::infinity, phi};
      const bool is_kept = std::ranges::all_of(nexts, [&](const auto& next) {
        Reals::Slice slice{next.first, {next.second, phi}, 2 * first_depth};
        return queries_.refutes(slice, outside(next.second, range));
      });
      if (is_kept) return learn(phi, range);
    }
    take_facts();
  }

  const Problem& problem_;
  const Model& model_;
  const Verdicts& known_;
  RealQueries queries_;
  bounds::Bounds bounds_;
  std::map<ValueId, Range> lemmas_;
  std::set<ValueId> tried_;
};

}  // namespace

Proofs prove_lemmas_by_solvers(const Problem& problem, const Verdicts& known) {
  if (known.is_void() || known.bounds().empty() || !problem.question.restricts_any() ||
      !problem.settings.symmetry || problem.budget.solver_queries == 0)
    return {};
  return LemmaFinder(problem, known).run();
}

}  // namespace cldrift::checker
