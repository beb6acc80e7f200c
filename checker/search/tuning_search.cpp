// Whether a tuning parameter, the local size or a macro, changes the order of a sum.
#include <algorithm>

#include <fmt/core.h>

#include "checker/diagnose/source_names.h"
#include "checker/search/cross_build.h"
#include "symmetry/networks.h"

namespace cldrift::checker {
namespace {

constexpr unsigned settings_tried = 6;
constexpr unsigned inputs_tried = 12;

class Tuning {
 public:
  Tuning(SearchState& state, std::string parameter) : state_(state), parameter_(std::move(parameter)) {}

  bool compared = false;       // some launch was found in which both sides compute the same results
  bool regrouped = false;      // or the same terms in other orders, with no gap found that is not acceptable
  bool is_unreadable = false;  // the latest first side, so that nothing can be compared with it
  std::uint64_t steps = 0;     // of all skeletons

  // Says whether the two sides add the same terms in another order, and a result shows it.
  bool compare(Contrast contrast, const Sample& sample) {
    std::array<symmetry::Skeleton, 2> skeletons;
    for (std::size_t run = 0; run < 2; ++run) {
      Sample own = sample;
      own.shape = contrast.sides.at(run).shape;
      std::optional<symmetry::Skeleton> skeleton =
          symmetry::skeleton_of_launch(*contrast.sides.at(run).model, own);
      is_unreadable = !skeleton && run == 0;
      steps += skeleton ? skeleton->steps : symmetry::max_steps_of_launch;
      if (!skeleton) return false;
      skeletons.at(run) = std::move(*skeleton);
    }
    compared |= !skeletons[0].results.empty() && skeletons[0].results == skeletons[1].results;
    const std::set<ir::ObjectId> results = symmetry::regrouped_between(skeletons[0], skeletons[1]);
    contrast.counts = [&](const Gap& gap) { return results.contains(gap.place.object); };
    Sample floats = sample;

    for (unsigned round = 0; round < inputs_tried && !results.empty(); ++round) {
      floats.float_salt = round;

      if (std::optional<Shown> shown = show(state_, contrast, floats)) {
        record(*shown, contrast, skeletons[0]);
        return true;
      }
    }
    regrouped |= !results.empty();
    return false;
  }

 private:
  void record(Shown& shown, const Contrast& contrast, const symmetry::Skeleton& skeleton) {
    report::Finding& finding = shown.finding;
    const ir::Kernel& kernel = state_.problem.model.kernel;
    const bool was_asked = !state_.problem.question.tolerances(shown.gap.place.object).empty();
    finding.severity = was_asked ? Severity::medium : Severity::low;
    finding.message = fmt::format("the order of this sum follows {}", parameter_);
    anchor(finding, kernel, shown.gap.store, std::move(shown.note));
    const ValueSet upstream = state_.problem.dependence.upstream(shown.gap.store, Through::data);
    const std::string effect = fmt::format("given other terms when {} changes", parameter_);
    for (const auto& [id, addition] : skeleton.additions)
      if (upstream[id]) add_cause(finding, kernel, id, fp_models::Freedom::group_size, effect);
    if (finding.causes.empty())
      add_cause(finding, kernel, shown.gap.store, fp_models::Freedom::group_size, effect);
    for (std::size_t run = 0; run < 2; ++run)
      finding.witness.runs[run].choices.push_back("group-size: " + contrast.sides.at(run).label);
    Record& held = state_.record(shown.gap.store, Divergence::Kind::tuning);
    if (!held.finding) held = {std::move(finding), shown.gap.store, max_merit};
  }

  SearchState& state_;
  std::string parameter_;
};

// A tuner keeps either the number of groups or the global size.
std::vector<ir::Geometry> shapes_beside(const ir::Geometry& first, const ir::Extent& local,
                                        const ir::Question& question) {
  ir::Geometry same_groups{first.dimensions, {}, local, first.offset};
  bool divides = true;
  for (unsigned d = 0; d < 3; ++d) {
    same_groups.global[d] = first.global[d] / first.local[d] * local[d];
    divides &= first.global[d] % local[d] == 0;
  }
  std::vector<ir::Geometry> shapes;
  if (!question.global_size) shapes.push_back(same_groups);
  if (divides && (shapes.empty() || same_groups.global != first.global))
    shapes.push_back({first.dimensions, first.global, local, first.offset});
  return shapes;
}

}  // namespace

void search_group_sizes(SearchState& state) {
  const Model& model = state.problem.model;
  const ir::Question& question = state.problem.question;
  if (!model.latitude.has(fp_models::Freedom::group_size) || question.local_size ||
      !model.kernel.contains(ir::Opcode::barrier) || model.flow.loops.empty() ||
      std::ranges::none_of(model.kernel.ops, [](const ir::Op& op) { return op.code == ir::Opcode::fadd; }))
    return;
  Tuning tuning(state, "the group size");
  Random random{7};
  const auto label = [](const ir::Geometry& shape) {
    return fmt::format("in groups of {}", shape.items_per_group());
  };
  const unsigned rounds = state.problem.settings.effort == Effort::quick ? 4 : settings_tried;
  for (unsigned round = 0; round < rounds && tuning.steps < state.problem.budget.launch_steps / 3; ++round) {
    const Sample sample = sample_of_groups(state.subject, random, {round < 4 ? 4U : 32U, 2}, round % 4);
    ir::Extent twice = sample.shape.local;
    twice[std::ranges::find(question.varies.begin(), question.varies.end() - 1, true) -
          question.varies.begin()] *= 2;
    for (const ir::Geometry& shape : shapes_beside(sample.shape, twice, question)) {
      if (tuning.compare(
              {{{{&model, sample.shape, {}, label(sample.shape)}, {&model, shape, {}, label(shape)}}}},
              sample))
        return;
      if (tuning.is_unreadable) break;
    }
  }
}

void compare_variants(SearchState& state) {
  const Variation& variation = state.problem.variation;
  for (const Variant& other : variation.others) {
    Tuning tuning(state, variation.parameters);
    const std::array labels{"with " + variation.own_setting, "with " + other.setting};
    Random random{8};
    bool shown = false;
    for (unsigned round = 0; round < 2 * settings_tried && !shown; ++round) {
      const Sample sample =
          sample_of_groups(state.subject, random, {std::uint64_t{4} << (round / 4 * 2), 2}, round % 4);
      for (const ir::Geometry& shape :
           shapes_beside(sample.shape, other.local_size.value_or(sample.shape.local), state.problem.question))
        shown = shown || tuning.compare({{{{&state.problem.model, sample.shape, {}, labels[0]},
                                           {&other.model, shape, {}, labels[1]}}}},
                                        sample);
    }
    if (shown) continue;
    const char* outcome =
        tuning.compared ? "computed the same formulas in the launches tried"
                        : "computed other things in every launch tried, so their orders were not compared";
    state.hints.push_back(fmt::format(
        "compared under {} and {}, which {}", variation.own_setting, other.setting,
        tuning.regrouped ? "add in different orders, with no gap found that is not acceptable" : outcome));
  }
}

}  // namespace cldrift::checker
