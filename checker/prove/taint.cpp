// Proves all that no choice reaches.
#include <algorithm>

#include <fmt/core.h>

#include "checker/prove/assumptions.h"
#include "checker/prove/provers.h"

namespace cldrift::checker {
namespace {

std::vector<Hazard> unmodelled_parts(const Problem& problem) {
  std::vector<Hazard> hazards;
  std::set<SourceKey> places;
  for (const ValueId id : problem.model.kernel.placed())
    if (const ir::Op& op = problem.model.kernel[id];
        op.code == ir::Opcode::unsupported && places.insert(source_key(problem.model, id)).second)
      hazards.push_back(
          {id,
           {report::Reason::unsupported,
            fmt::format("{} is not modelled; replace it under a macro for this check", op.name)}});
  if (const std::optional<ValueId> access =
          ir::access_by_host_pointer(problem.model.kernel, problem.model.flow))
    hazards.push_back({*access,
                       {report::Reason::unsupported,
                        "a pointer that comes in the bytes of an input is not modelled; pass "
                        "it as an argument for this check"}});
  // Every other address is a decision.
  for (const ValueId id : problem.dependence.stores)
    if (const ir::Op& op = problem.model.kernel[id];
        op.code == ir::Opcode::image_write && op.lane == 0 &&
        std::ranges::any_of(std::span(op.args).subspan(2),
                            [&](ValueId arg) { return problem.dependence.taint[arg] == Taint::value; }))
      hazards.push_back({id, {report::Reason::imprecise, "platforms may write different texels here"}});
  return hazards;
}

}  // namespace

Proofs prove_by_taint(const Problem& problem, const Verdicts&) {
  const Dependence& dependence = problem.dependence;
  const ir::Kernel& kernel = problem.model.kernel;
  const Premises premises(problem, Premises::Rules::of_choices);
  Proofs proofs{.hazards = unmodelled_parts(problem)};
  // A store whose value no choice reaches needs no other proof but those of the decisions before it.
  for (const ValueId store : dependence.stores)
    if (dependence.taint[store] != Taint::value)
      proofs.sites.push_back({store, std::nullopt, premises.of(store)});
  std::vector<ValueId> unexposed = kernel.placed();
  std::erase_if(unexposed, [&](ValueId id) {
    const ir::Op& op = kernel[id];
    if (ir::writes_memory(op.code)) return dependence.taint[id] == Taint::value;
    return dependence.is_decision[id] || !(is_discrete(op) || op.code == ir::Opcode::image_read);
  });
  proofs.elsewhere = premises.of(unexposed);
  return proofs;
}

}  // namespace cldrift::checker
