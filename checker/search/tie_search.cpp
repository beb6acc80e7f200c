// Whether the local size decides between equal values, as in an argmax without a rule for ties.
#include <algorithm>

#include <fmt/core.h>

#include "checker/diagnose/source_names.h"
#include "checker/search/cross_build.h"

namespace cldrift::checker {
namespace {

using ir::Opcode;

constexpr unsigned inputs_tried = 48;
constexpr unsigned fewest_agreements = 6;

// The ordered comparisons of data with data.
std::vector<ValueId> contests_in(const Problem& problem) {
  const Model& model = problem.model;
  std::vector<ValueId> reads;
  for (const ir::ObjectId id : model.kernel.objects.ids())
    if (model.kernel.objects[id].role == ir::Role::buffer || model.kernel.objects[id].role == ir::Role::image)
      std::ranges::copy(model.flow.readers[id], std::back_inserter(reads));
  const ValueSet data = problem.dependence.downstream(reads);
  std::vector<ValueId> contests;
  std::ranges::copy_if(model.kernel.placed(), std::back_inserter(contests), [&](ValueId id) {
    const ir::Op& op = model.kernel[id];
    return (op.code == Opcode::fcmp || op.code == Opcode::icmp) && data[op.args[0]] && data[op.args[1]] &&
           ((op.mask & ir::less) != 0) != ((op.mask & ir::greater) != 0);
  });
  return contests;
}

bool has_equal_inputs(const ir::Kernel& kernel, const executor::Memory& memory) {
  std::set<std::pair<ir::ObjectId, Bits>> seen;
  return !std::ranges::all_of(memory.inputs_read(), [&](const executor::Datum& datum) {
    return kernel.objects[datum.place.object].role == ir::Role::value ||
           memory.was_only_written(datum.place) || seen.emplace(datum.place.object, datum.bits).second;
  });
}

class TieSearch {
 public:
  TieSearch(SearchState& state, std::vector<ValueId> contests)
      : state_(state), model_(state.problem.model), contests_(std::move(contests)) {}

  // An integer result that agrees whenever all inputs differ does not mean to follow the group size.
  bool compare(const Sample& first, const ir::Geometry& other) {
    std::map<ir::ObjectId, unsigned> agreements;
    std::set<ir::ObjectId> follow_size;
    std::map<ir::ObjectId, Sample> tied;
    const std::uint64_t end = state_.runner.spent + state_.problem.budget.search_steps / 4;
    for (unsigned round = 0; round < inputs_tried && state_.runner.spent < end; ++round) {
      Sample sample = first;
      sample.seed = 8 * random_.bits();
      sample.style = round % 2 == 0 ? Style::mixed : Style::plain;
      const std::map<ir::ObjectId, bool> parts = run_both(sample, other);
      const bool has_ties = has_equal_inputs(model_.kernel, state_.runner.machine(0).memory());
      for (const auto& [object, differs] : parts) {
        if (differs && has_ties) tied.emplace(object, sample);
        if (differs && !has_ties) follow_size.insert(object);
        agreements[object] += differs || has_ties ? 0 : 1;
      }
      if (follow_size.size() == parts.size()) return false;
    }
    return std::ranges::any_of(tied, [&](const auto& entry) {
      return agreements[entry.first] >= fewest_agreements && !follow_size.contains(entry.first) &&
             record(entry.first, entry.second, other);
    });
  }

 private:
  // For each integer result that the first launch writes, whether the second leaves something else.
  std::map<ir::ObjectId, bool> run_both(const Sample& sample, const ir::Geometry& other) {
    Sample second = sample;
    second.shape = other;
    PairRunner& runner = state_.runner;
    if (!second.meets_relations()) return {};
    for (std::size_t side = 0; side < 2; ++side) {
      const executor::Outcome& outcome =
          runner.machine(side).run(runner.ieee().tape, side == 0 ? sample : second, runner.whole_launch());
      runner.spent += 100 + outcome.steps;
      if (outcome.ending != executor::Ending::cleanly) return {};
    }
    std::map<ir::ObjectId, bool> parts;
    for (const executor::Written& written : runner.machine(0).memory().results())
      if (!ir::is_float(written.type))
        parts[written.place.object] |= gap_at(model_, runner.machines(), written).has_value();
    return parts;
  }

  bool record(ir::ObjectId result, const Sample& sample, const ir::Geometry& other) {
    const auto side = [&](const ir::Geometry& shape) {
      return Side{&model_, shape, {}, fmt::format("in groups of {}", shape.items_per_group())};
    };
    const Contrast contrast{
        {side(sample.shape), side(other)}, false, [&](const Gap& gap) { return gap.place.object == result; }};
    std::optional<Shown> shown = show(state_, contrast, sample);
    if (!shown) return false;
    report::Finding& finding = shown->finding;
    finding.severity = Severity::medium;
    finding.message = "which of two equal values wins follows the group size";
    anchor(finding, model_.kernel, shown->gap.store, std::move(shown->note));
    const ValueSet upstream = state_.problem.dependence.upstream(shown->gap.store, Through::data_and_control);
    for (const ValueId contest : contests_)
      if (upstream[contest])
        add_cause(finding, model_.kernel, contest, fp_models::Freedom::group_size,
                  "given equal values in another order when the group size changes");
    for (std::size_t run = 0; run < 2; ++run)
      finding.witness.runs[run].choices.push_back("group-size: " + contrast.sides.at(run).label);
    state_.record(shown->gap.store, Divergence::Kind::tuning) = {std::move(finding), shown->gap.store,
                                                                 max_merit};
    return true;
  }

  SearchState& state_;
  const Model& model_;
  std::vector<ValueId> contests_;
  Random random_{9};
};

}  // namespace

void search_ties(SearchState& state) {
  const Model& model = state.problem.model;
  const ir::Question& question = state.presumed;
  if (!model.latitude.has(fp_models::Freedom::group_size) || question.local_size ||
      !model.kernel.contains(Opcode::barrier))
    return;
  const std::vector<ValueId> contests = contests_in(state.problem);
  if (contests.empty()) return;
  TieSearch search(state, contests);
  Random random{10};
  for (const std::uint64_t size : {4U, 32U}) {
    const Sample sample = sample_of_groups(state.subject, random, {size, 1}, 0);
    ir::Geometry twice = sample.shape;
    twice.local[0] *= 2;
    if (!question.global_size) twice.global[0] *= 2;
    if (twice.global[0] % twice.local[0] == 0 && search.compare(sample, twice)) return;
  }
}

}  // namespace cldrift::checker
