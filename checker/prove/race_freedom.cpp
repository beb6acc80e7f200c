// The parts of the parametric model that need the checker: its proof of race freedom, and its dump.
#include <fmt/core.h>

#include "checker/inquiry.h"
#include "symmetry/networks.h"
#include "symmetry/ownership.h"
#include "symmetry/print.h"
#include "symmetry/races.h"

namespace cldrift::checker {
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

void prove_race_free(Inquiry& inquiry) {
  const Settings& settings = inquiry.settings;
  if (inquiry.has_raced || !inquiry.model.flow.reducible ||
      inquiry.model.kernel.contains(ir::Opcode::unsupported))
    return;
  if (!settings.solvers_only && symmetry::keeps_to_own_elements(inquiry.model, inquiry.subject.question)) {
    inquiry.race_free = Engine::bounds;
    return;
  }
  // Most of these queries are easy or hopeless, so by default one solver gets a little.
  const bool thorough = settings.solvers_only || settings.effort == Effort::deep;
  const double effort = thorough ? 8 : inquiry.budget.solver_effort / 2;
  if (effort == 0 || settings.is_trial) return;
  try {
    Engine last = settings.solvers[0];
    for (const auto& [query, sparse] :
         symmetry::race_queries(inquiry.model, inquiry.subject.question, inquiry.dependence)) {
      if (static_cast<double>(query.size) > 4 * terms_per_effort * effort) return;
      if (encoder::ask(solver_of(settings.solvers[0]), sparse, effort / 4).status ==
          encoder::Answer::Status::sat)
        return;
      auto status = encoder::Answer::Status::unknown;
      for (std::size_t i = 0;
           i < (thorough ? settings.solvers.size() : 1) && status == encoder::Answer::Status::unknown; ++i) {
        last = settings.solvers[i];
        status = encoder::ask(solver_of(last), query, effort).status;
      }
      if (status != encoder::Answer::Status::unsat) return;
    }
    inquiry.race_free = last;
  } catch (const encoder::TooLarge&) {
    inquiry.race_free.reset();
  }
}

std::string symmetry_text(const Model& model, const ir::Question& question, const Settings& settings) {
  Inquiry inquiry(model, question, settings);
  prove_race_free(inquiry);
  bounds::Bounds invariants;
  if (model.flow.reducible && !model.kernel.contains(ir::Opcode::unsupported))
    invariants = analyse(inquiry, {}, {});
  std::string races = "assumed";
  if (inquiry.race_free == Engine::bounds)
    races = "proved, since each work-item keeps to its own elements";
  else if (inquiry.race_free)
    races = fmt::format("proved for two symbolic work-items by {}", name_of(*inquiry.race_free));
  return fmt::format("{}  race-free: {}\n",
                     symmetry::print(model, question, invariants, example_of(inquiry.subject)), races);
}

}  // namespace cldrift::checker
