#include "checker/check.h"

#include <fmt/core.h>

#include "checker/witness/confirm.h"
#include "symmetry/networks.h"

namespace cldrift::checker {
namespace {

Budget budget_for(Effort effort, const Model& model) {
  const std::uint64_t size = model.kernel.placed().size();
  switch (effort) {
    case Effort::quick: return {100'000 + 300 * size, 1'000'000, 32, 10'000 + 4 * size, 0, 0};
    case Effort::normal:
      return {3'000'000 + 10'000 * size, 8'000'000, 256, 200'000 + 16 * size, 2, 0.4, 4, 16};
    case Effort::deep: break;
  }
  return {100'000'000 + 100'000 * size, 200'000'000, 2048, 10'000'000, 400, 16};
}

void block_on_unsupported(Inquiry& inquiry) {
  std::set<SourceKey> places;
  for (const ValueId id : inquiry.model.kernel.placed())
    if (const ir::Op& op = inquiry.model.kernel[id];
        op.code == ir::Opcode::unsupported && places.insert(source_key(inquiry.model, id)).second)
      inquiry.verdicts.blockers.push_back(
          {id,
           {report::Reason::unsupported,
            fmt::format("{} is not modelled; replace it under a macro for this check", op.name)}});
  if (const std::optional<ValueId> access =
          ir::access_by_host_pointer(inquiry.model.kernel, inquiry.model.flow))
    inquiry.verdicts.blockers.push_back(
        {*access,
         {report::Reason::unsupported,
          "a pointer that comes in the bytes of an input is not modelled; pass "
          "it as an argument for this check"}});
  // Every other address is a decision.
  for (const ValueId id : inquiry.dependence.stores)
    if (const ir::Op& op = inquiry.model.kernel[id];
        op.code == ir::Opcode::image_write && op.lane == 0 &&
        std::ranges::any_of(std::span(op.args).subspan(2),
                            [&](ValueId arg) { return inquiry.dependence.taint[arg] == Taint::value; }))
      inquiry.verdicts.blockers.push_back(
          {id, {report::Reason::imprecise, "platforms may write different texels here"}});
}

}  // namespace

Inquiry::Inquiry(const Model& checked, const ir::Question& question, const Settings& chosen)
    : model(checked),
      settings(chosen),
      budget(budget_for(chosen.effort, checked)),
      subject{checked, question},
      dependence(checked, Dormant::ignored),
      verdicts(checked, dependence),
      runner(subject, Dependence(checked, Dormant::counted).is_decision, budget.launch_steps),
      scales(checked),
      reached(checked.kernel.ops.size()),
      widest(checked.kernel.objects.size()) {
  if (chosen.symmetry && !dependence.stores.empty()) sums = symmetry::sums_of(checked, question);
}

// Engines run cheapest first; each sees only the sites that are still open. Dependence has run already.
void decide(Inquiry& inquiry) {
  block_on_unsupported(inquiry);
  bound(inquiry, Division::whole);  // the solvers take its ranges as lemmas, even when they work alone
  if (!inquiry.settings.solvers_only) {
    if (can_divide(inquiry)) glance(inquiry);
    bound(inquiry, Division::divided);
    search_schedules(inquiry);
    search(inquiry);
    search_compensation(inquiry);
    search_barriers(inquiry);
  }
  solve(inquiry);
  bound_flips(inquiry);
  witness_widest_gaps(inquiry);
  search_subnormals(inquiry);
  if (!inquiry.settings.is_trial) polish(inquiry);
  search_group_sizes(inquiry);

  search_races(inquiry);
  prove_race_free(inquiry);
}

report::Kernel check(const Model& model, const ir::Question& question, const Settings& settings,
                     const Variation& variation) {
  Inquiry inquiry(model, question, settings);
  decide(inquiry);
  compare_variants(inquiry, variation);
  return summarise(inquiry);
}

}  // namespace cldrift::checker
