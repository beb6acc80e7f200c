#include "checker/prove/real_queries.h"

#include "bounds/outline.h"
#include "checker/solvers.h"

namespace cldrift::checker {
namespace {

using Status = encoder::Answer::Status;

// These queries are far cheaper than those over bits.
constexpr unsigned queries_for_one = 24;
constexpr double effort_share = 0.125;
constexpr std::size_t max_operations = 80;
constexpr std::array<unsigned, 5> depths{0, 2, 4, 7, 11};

}  // namespace

RealQueries::RealQueries(const Problem& problem)
    : problem_(problem),
      facts_{problem.model, problem.question, problem.dependence},
      queries_left_(queries_for_one * std::min(problem.budget.solver_queries, 40U)) {}

void RealQueries::take_facts(const bounds::Bounds& bounds, const ValueSet& doubtful) {
  const Model& model = problem_.model;
  const bounds::Outline outline(model);
  facts_.facts = ir::IndexVector<ValueId, encoder::RealFact>(model.kernel.ops.size());
  for (const ValueId id : model.kernel.ops.ids()) {
    facts_.facts[id].number = outline.numbers[id];
    if (model.kernel[id].code == ir::Opcode::constant && !model.leeway[id].narrows) facts_.facts[id].gap = 0;
  }
  for (const ir::LocationId at : model.flow.order) {
    for (const std::vector<ValueId>* ids :
         {&model.kernel.locations[at].phis, &model.kernel.locations[at].ops}) {
      for (const ValueId id : *ids) {
        const ir::Op& op = model.kernel[id];
        encoder::RealFact& fact = facts_.facts[id];
        fact.range = bounds[id].range;
        fact.nan = bounds[id].nan;
        const bool is_untainted = problem_.dependence.taint[id] != Taint::value;
        // What has one value in each run, and comes of what is the same in both, is the same wherever it
        // stands.
        const bool is_fixed =
            is_untainted && outline.is_function(id) && outline.is_single(id) &&
            std::ranges::all_of(op.args, [&](ValueId arg) { return facts_.facts[arg].gap == 0; });
        if (is_fixed || (!doubtful[id] && is_untainted))
          fact.gap = 0;
        else if (!doubtful[id] && ir::is_float(op.type) && op.type != ir::Type::f16)
          fact.gap = bounds[id].gap;
      }
    }
  }
}

Status RealQueries::ask(encoder::Reals& reals, const Goal& goal) {
  const std::string term = goal(reals);
  const encoder::Query query = reals.query(term);
  for (const Engine solver : problem_.settings.solvers) {
    if (queries_left_ == 0 || reals.size() > max_operations) break;
    --queries_left_;
    const Status status =
        encoder::ask(solver_of(solver), query, effort_share * problem_.budget.solver_effort).status;
    if (status == Status::unsat) engine_ = solver;
    if (status != Status::unknown) return status;
    queries_left_ -= std::min(queries_left_, 2U);  // it has taken longer
  }
  return Status::unknown;
}

bool RealQueries::refutes(encoder::Reals::Slice& slice, const Goal& goal) {
  for (const unsigned depth : depths) {
    if (depth < slice.depth) continue;
    slice.depth = depth;
    encoder::Reals reals(facts_, slice);
    if (const Status status = ask(reals, goal); status != Status::sat || reals.is_whole())
      return status == Status::unsat;
  }
  return false;
}

bool RealQueries::refutes_at_depth(const encoder::Reals::Slice& slice, const Goal& goal) {
  encoder::Reals reals(facts_, slice);
  return ask(reals, goal) == Status::unsat;
}

}  // namespace cldrift::checker
