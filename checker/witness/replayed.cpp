#include "checker/witness/replayed.h"

#include <algorithm>
#include <cfenv>
#include <memory>

#include <fmt/format.h>

#include "checker/witness/overflow.h"

namespace cldrift::checker {
namespace {

using ir::Assumption;
using ir::Opcode;

constexpr std::size_t max_listed = 12;

// All that it takes to run a witness again.
struct Runs {
  const Model& model;
  ir::Launch launch;
  std::array<Platform, 2> platforms;
};

// A zero from operands that are none may be a result too small to show. The processor's flag tells that of
// the operations which it does itself.
bool underflows(const ir::Kernel& kernel, const executor::Event& event) {
  const ir::Op& op = kernel[event.op];
  if (ir::is_subnormal(op.type, event.value)) return true;
  if (fp_models::calls(op, fp_models::representable) || fp_models::calls(op, fp_models::exact_zeros))
    return false;
  const bool is_in_software = op.code == Opcode::call || op.type == ir::Type::f16;
  return is_in_software && ir::is_float_arithmetic(op.code) && op.code != Opcode::fadd &&
         op.code != Opcode::fsub && ir::is_zero(op.type, event.value) &&
         ir::is_float(kernel[op.args[0]].type) && !ir::is_zero(kernel[op.args[0]].type, event.left);
}

// The executor itself stops a run that breaks any other assumption, or shares that one with the provers.
Assumptions broken_by(const Runs& runs) {
  const ir::Kernel& kernel = runs.model.kernel;
  ValueSet floats(kernel.ops.size());
  for (const ValueId id : kernel.placed())
    floats[id] = ir::is_float(kernel[id].type) && kernel[id].code != Opcode::phi;
  const executor::LaunchInputs inputs(runs.launch);
  executor::Machine machine(runs.model);
  Assumptions broken;
  if (passes_largest_int(runs.model, inputs)) broken.insert(Assumption::int_ids);
  for (const Platform& platform : runs.platforms) {
    const executor::Tape tape(runs.model, platform, floats);
    std::feclearexcept(FE_UNDERFLOW);
    const std::vector<executor::Event>& events = machine.run(tape, inputs, {}).events;
    if (std::fetestexcept(FE_UNDERFLOW) != 0 ||
        std::ranges::any_of(events,
                            [&](const executor::Event& event) { return underflows(kernel, event); }) ||
        std::ranges::any_of(fp_models::departures(platform),
                            [&](ChoiceId id) { return runs.model.choices[id].dormant; }))
      broken.insert(Assumption::no_subnormals);
    for (const executor::Datum& datum : machine.memory().inputs_read())
      if (ir::is_float(datum.scalar.type) && !ir::is_finite(datum.scalar.type, datum.bits))
        broken.insert(Assumption::finite_inputs);
  }
  return broken;
}

std::string text_of(const Runs& runs) {
  const ir::Kernel& kernel = runs.model.kernel;
  const executor::LaunchInputs inputs(runs.launch);
  executor::Machine machine(runs.model);
  machine.run(executor::Tape(runs.model, runs.platforms[0], ValueSet(kernel.ops.size())), inputs, {});
  std::vector<std::string> values;
  for (const executor::Datum& datum : machine.memory().inputs_read())
    if (values.size() < max_listed)
      values.push_back(fmt::format("{} = {}",
                                   kernel.objects[datum.place.object].element_name(datum.place.offset),
                                   datum.scalar.show(datum.bits)));
  std::string text = fmt::format("{} work-items in groups of {}, with {}", runs.launch.geometry.items(),
                                 runs.launch.geometry.items_per_group(), fmt::join(values, ", "));
  for (const Platform& platform : runs.platforms) {
    std::vector<std::string> choices;
    for (const ChoiceId id : fp_models::departures(platform))
      if (const fp_models::Choice& choice = runs.model.choices[id]; choices.size() < max_listed)
        choices.push_back(fmt::format("line {} {}",
                                      choice.ops.empty() ? 0 : kernel.span_of(choice.ops[0]).line,
                                      choice.alternatives[platform[id]].effect));
    text +=
        choices.empty() ? "; one run as written" : fmt::format("; one run with {}", fmt::join(choices, ", "));
  }
  return text;
}

Runs runs_of(const Problem& problem, const ir::Launch& launch, PlatformPair pair) {
  return {problem.model, launch, {pair[0]->platform, pair[1]->platform}};
}

}  // namespace

void record_gaps(const Problem& problem, Verdicts& verdicts, const ir::Launch& launch, PlatformPair pair,
                 const Differences& all) {
  for (const auto& [gauge, gap] : all.widest) {
    if (gap <= verdicts.witnessed_gap(gauge)) continue;
    const auto runs = std::make_shared<Runs>(runs_of(problem, launch, pair));
    verdicts.witness_gap(
        gauge, gap,
        {.broken = [runs] { return broken_by(*runs); }, .text = [runs] { return text_of(*runs); }});
  }
}

void record_witness(const Problem& problem, Verdicts& verdicts, const Replayed& witness,
                    const Differences& all, Engine engine) {
  const Divergence& divergence = witness.divergence;
  // A run that ends early hides the decisions that it would have taken, and with them the first to differ.
  const bool is_comparable = witness.pair[0]->tape.schedule == witness.pair[1]->tape.schedule &&
                             divergence.consequence == executor::Ending::cleanly;
  const auto flips = std::ranges::count(all.divergences, Divergence::Kind::decision, &Divergence::kind);
  const auto runs = [&] { return runs_of(problem, witness.launch, witness.pair); };
  Counterexample counterexample{engine, is_comparable && flips == 1, [&] { return broken_by(runs()); },
                                [&] { return text_of(runs()); }};
  if (divergence.kind == Divergence::Kind::decision) verdicts.witness(divergence.site, counterexample);
  counterexample.is_direct = is_comparable && flips == 0;
  for (const Gap& gap : divergence.gaps) {
    counterexample.text = [&] {
      return fmt::format("it stores {} or {}, for {}", gap.scalar.show(gap.bits[0]),
                         gap.scalar.show(gap.bits[1]), text_of(runs()));
    };
    verdicts.witness(gap.store, counterexample);
  }
  record_gaps(problem, verdicts, witness.launch, witness.pair, all);
  if (divergence.consequence == executor::Ending::cleanly) return;
  // A run that never ends properly leaves no results to agree with. Where that is in doubt, they are not
  // known to differ either.
  const bool is_certain = executor::is_consequence(divergence.consequence);
  if (is_certain) verdicts.overrule(divergence.site, engine);
  std::vector<ValueId> writes = problem.model.kernel.placed();
  std::erase_if(writes, [&](ValueId id) { return !ir::writes_memory(problem.model.kernel[id].code); });
  if (verdicts.results() != report::Results::differ)
    verdicts.add({divergence.site,
                  {report::Reason::vacuous,
                   is_certain ? "after this, one platform never ends properly, and so leaves no results"
                              : "after this, one platform was not seen to end properly"},
                  std::move(writes)});
  if (!is_certain) return;
  const ValueSet affected = problem.dependence.downstream(std::array{divergence.site});
  for (const ValueId store : problem.dependence.stores)
    if (affected[store] || divergence.kind == Divergence::Kind::ending) verdicts.overrule(store, engine);
}

}  // namespace cldrift::checker
