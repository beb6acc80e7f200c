#include "tests/fuzz/claims.h"

#include <algorithm>

#include <fmt/core.h>

#include "encoder/product.h"

namespace cldrift::fuzz {
namespace {

using checker::Inquiry;
using State = checker::Site::State;
using Status = encoder::Answer::Status;

constexpr double solver_effort = 0.05;
constexpr std::size_t max_query_size = 400;
constexpr std::size_t max_pinned_query_size = 8000;
constexpr unsigned sites_asked = 1;

encoder::Product product_for_proofs(const Inquiry& inquiry, const bounds::Bounds& lemmas,
                                    const ir::Question& question, encoder::Restriction restriction) {
  encoder::Problem problem{inquiry.model, question, inquiry.dependence, encoder::Purpose::proof,
                           std::move(restriction)};
  for (const bounds::Bound& bound : lemmas)
    problem.lemmas.add(bound.nan || bound.range.low > bound.range.high ? std::nullopt
                                                                       : std::optional(bound.range));
  return encoder::Product(std::move(problem));
}

// Gives the number of queries that both solvers answered.
unsigned ask_solvers(Inquiry& inquiry) {
  encoder::Product product = product_for_proofs(inquiry, inquiry.bounds, inquiry.subject.question, {});
  std::vector<ValueId> sites = inquiry.verdicts.open_decisions();
  std::ranges::copy(inquiry.verdicts.open_stores(), std::back_inserter(sites));
  const checker::ValueSet scheduled = inquiry.dependence.scheduled();
  unsigned asked = 0;
  unsigned answered = 0;
  for (const ValueId site : sites) {
    if (scheduled[site]) continue;
    const encoder::Query query = product.query({site});
    if (!query.is_false && (query.size > max_query_size || ++asked > sites_asked)) continue;
    std::set<Status> answers;
    for (const checker::Engine engine : inquiry.settings.solvers) {
      const encoder::Answer answer = encoder::ask(checker::solver_of(engine), query, solver_effort);
      if (!answer.trouble.empty()) throw fault_at(inquiry.model, site, "query", answer.trouble);
      answers.insert(answer.status);
      if (answer.status == Status::unsat)
        inquiry.verdicts.prove(site, {engine, inquiry.subject.question.has_tolerance()});
    }
    if (answers.contains(Status::sat) && answers.contains(Status::unsat))
      throw fault_at(inquiry.model, site, "solvers", "one solver says sat, and the other unsat");
    answered += !query.is_false && !answers.contains(Status::unknown) ? 1 : 0;
  }
  return answered;
}

}  // namespace

Fault fault_at(const fp_models::Model& model, ValueId op, std::string kind, const std::string& message) {
  const ir::Span& span = model.kernel.span_of(op);
  return {std::move(kind),
          fmt::format("{}:{}: %{} `{}`: {}", span.line, span.column, ir::index_of(op), span.text(), message)};
}

Claims::Claims(const fp_models::Model& model, const ir::Question& question, const checker::Settings& settings)
    : inquiry(model, question, settings) {
  checker::bound(inquiry, checker::Division::whole);
  checker::bound(inquiry, checker::Division::divided);
  // A kernel without sites has ranges too.
  if (inquiry.bounds.empty()) inquiry.bounds = checker::analyse(inquiry, {}, {});
  before_flips = inquiry.bounds;
  if (!settings.solvers.empty()) {
    inquiry.budget.solver_effort = 4 * solver_effort;
    checker::prove_race_free(inquiry);
    try {
      answered_by_both = ask_solvers(inquiry);
    } catch (const encoder::TooLarge&) {
      answered_by_both = 0;
    }
  }
  checker::bound_flips(inquiry);
  in_doubt = inquiry.verdicts.in_doubt();
  report = checker::summarise(inquiry);
}

bool Claims::proves_decision(ValueId op) const {
  return inquiry.verdicts.decisions.at(op).state == State::proved;
}

unsigned refute_encoding(const Claims& claims, ValueId site, const Difference& difference) {
  const Inquiry& inquiry = claims.inquiry;
  const ir::Launch& launch = difference.launch;
  ir::Question question = inquiry.subject.question;
  question.global_size = launch.geometry.global;
  question.local_size = launch.geometry.local;
  const auto pinned = [&](ir::ObjectId object, std::uint64_t offset, ir::Scalar scalar) {
    return std::optional(launch.arguments[object].read(offset, scalar.type));
  };
  encoder::Query query;
  try {
    query =
        product_for_proofs(
            inquiry, claims.before_flips, question,
            {std::pair(launch.geometry, executor::global_id_of(launch.geometry, difference.item)), pinned})
            .query({site});
  } catch (const encoder::TooLarge&) {
    return 0;
  }
  if (query.is_false) throw fault_at(inquiry.model, site, "encoding", "it differs, and its query is false");
  if (query.size > max_pinned_query_size) return 0;
  unsigned confirmed = 0;
  for (const checker::Engine engine : inquiry.settings.solvers) {
    const encoder::Answer answer = encoder::ask(checker::solver_of(engine), query, solver_effort);
    if (!answer.trouble.empty()) throw fault_at(inquiry.model, site, "query", answer.trouble);
    if (answer.status == Status::unsat)
      throw fault_at(inquiry.model, site, "encoding",
                     fmt::format("it differs, and {} says unsat", name_of(engine)));
    confirmed += answer.status == Status::sat ? 1 : 0;
  }
  return confirmed;
}

void refute_by_search(const Claims& claims) {
  const fp_models::Model& model = claims.inquiry.model;
  Inquiry blind(model, claims.inquiry.subject.question, claims.inquiry.settings);
  checker::search_schedules(blind);
  checker::search(blind);
  checker::search_compensation(blind);
  for (const auto& [op, site] : blind.verdicts.decisions)
    if (site.state == State::witnessed && claims.settles_decision(op))
      throw fault_at(model, op, "search", "this decision is proved, and has a witness");
  for (const auto& [op, site] : blind.verdicts.stores)
    if (site.state == State::witnessed && claims.report.results < report::Results::differ)
      throw fault_at(model, op, "search", "the results are proved, and this store has a witness");
  for (const ir::ObjectId id : model.kernel.objects.ids())
    for (const report::Output& output : claims.report.outputs)
      if (output.name == model.kernel.objects[id].name && blind.widest[id].witnessed > output.proved_gap)
        throw Fault{"search", fmt::format("'{}' has a witnessed gap of {}, and a proved one of {}",
                                          output.name, blind.widest[id].witnessed, output.proved_gap)};
}

}  // namespace cldrift::fuzz
