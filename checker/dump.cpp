#include "checker/dump.h"

#include <algorithm>

#include <fmt/format.h>

#include "checker/generate/input_generator.h"
#include "checker/prove/provers.h"
#include "encoder/product.h"
#include "symmetry/networks.h"
#include "symmetry/print.h"
#include "symmetry/races.h"

namespace cldrift::checker {

constexpr const char* fma_warning =
    "; Z3 rounds fp.fma wrongly, so its \"unsat\" alone does not prove this one.\n";
namespace {

constexpr unsigned examples_tried = 24;

// A launch of one group, large enough to tell the networks apart, whose sums have the most terms.
symmetry::Skeleton example_of(const Subject& subject) {
  symmetry::Skeleton best;
  double most = 0;
  Random random{6};
  for (unsigned round = 0; round < examples_tried; ++round) {
    const std::uint64_t size = std::uint64_t{64} >> (round / 8);
    const Sample sample = sample_of_groups(subject, random, {size, 1}, round % 8);
    std::optional<symmetry::Skeleton> skeleton = symmetry::skeleton_of_launch(subject.model, sample);
    if (!skeleton) continue;
    for (const symmetry::Network& network : symmetry::networks_in(*skeleton)) {
      if (network.widest.terms <= most) continue;
      most = network.widest.terms;
      best = *skeleton;
    }
  }
  return best;
}

}  // namespace

std::string symmetry_text(const Model& model, const ir::Question& question, const Settings& settings) {
  const Problem problem(model, question, settings);
  Verdicts verdicts(problem);
  verdicts.record(prove_by_taint(problem, verdicts));
  verdicts.record(prove_races_absent(problem, verdicts));
  if (settings.engines != Engines::bounds) verdicts.record(prove_races_absent_by_solvers(problem, verdicts));
  bounds::Bounds invariants;
  if (model.flow.reducible && !model.kernel.contains(ir::Opcode::unsupported))
    invariants = bounds_of(problem);
  const RaceFreedom proof = verdicts.race_freedom().value();
  std::string races = fmt::format("proved for two symbolic work-items by {}",
                                  proof.engine == Engine::bounds ? "their indices" : name_of(proof.engine));
  if (const std::vector<std::string> conditions = verdicts.conditions(); !conditions.empty())
    races += fmt::format(", given {}", fmt::join(conditions, "; "));
  if (std::ranges::any_of(proof.exceptions, [](const Hazard& race) { return race.conditions.empty(); }))
    races = "not proved";
  return fmt::format("{}  race-free: {}\n",
                     symmetry::print(model, question, invariants, example_of({model, question})), races);
}

std::string proof_queries(const Model& model, const ir::Question& question) {
  const Dependence dependence(model, Dormant::ignored);
  std::vector<ValueId> sites = dependence.decisions;
  std::ranges::copy_if(dependence.stores, std::back_inserter(sites),
                       [&](ValueId store) { return dependence.taint[store] == Taint::value; });
  std::string text = fmt::format(
      "; kernel {}: a query for each exposed site. \"unsat\" proves it, given that earlier decisions "
      "agreed.\n",
      model.kernel.name);
  if (!model.flow.reducible) return text + "; It jumps into the middle of a loop, which is not modelled.\n";
  try {
    encoder::Product product({model, question, dependence});
    for (const ValueId site : sites) {
      const ir::Span& span = model.kernel.span_of(site);
      const encoder::Query query = product.query({site});
      text += fmt::format("\n; the {} at {}:{}\n(set-logic QF_BVFP)\n{}(check-sat)\n(reset)\n",
                          dependence.is_decision[site] ? "decision" : "store", span.line, span.column,
                          query.without_fma.empty() ? query.text : fma_warning + query.text);
    }
    for (const ir::Space space : {ir::Space::local, ir::Space::global})
      if (const encoder::Query query = symmetry::race_query(model, question, dependence, space).whole;
          !query.is_false)
        text += fmt::format("\n; a race of two work-items\n(set-logic QF_BVFP)\n{}(check-sat)\n(reset)\n",
                            query.text);
  } catch (const encoder::TooLarge&) {
    text += "; It is too large for the solvers.\n";
  }
  return text;
}

}  // namespace cldrift::checker
