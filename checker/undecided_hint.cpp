// What would probably settle a site that is left open.
#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "checker/summary.h"

namespace cldrift::checker {
namespace {

constexpr std::size_t max_names = 3;

// The inputs without a range that bear on a site: its floats, or else the integers that steer to it.
std::vector<std::string> inputs_without_range(const SearchState& state, const ValueSet& upstream,
                                              bool floats) {
  const ir::Kernel& kernel = state.problem.model.kernel;
  std::vector<std::string> names;
  for (const ir::ObjectId id : kernel.objects.ids()) {
    const auto bears = [&](ValueId reader) {
      return upstream[reader] && ir::is_float(kernel[reader].type) == floats;
    };
    if (kernel.objects[id].is_input() && kernel.objects[id].role != ir::Role::sampler &&
        !state.problem.question.restricts(id) &&
        std::ranges::any_of(state.problem.model.flow.readers[id], bears))
      names.push_back("'" + kernel.objects[id].name + "'");
  }
  if (names.size() > max_names) {
    names[max_names - 1] = fmt::format("{} more inputs", names.size() - max_names + 1);
    names.resize(max_names);
  }
  return names;
}

}  // namespace

std::string undecided_hint(const SearchState& state, ValueId site) {
  const Model& model = state.problem.model;
  if (!state.problem.settings.symmetry)
    return "--no-symmetry expands only a small launch of stated sizes, so state them, or leave it out";
  const ValueSet data = state.problem.dependence.upstream(site, Through::data);
  const ValueSet all = state.problem.dependence.upstream(site, Through::data_and_control);
  for (const fp_models::Choice& choice : model.choices) {
    if (choice.ops.empty() || !data[choice.ops[0]]) continue;
    const ir::Op& op = model.kernel[choice.ops[0]];
    const unsigned line = model.kernel.span_of(choice.ops[0]).line;
    const fp_models::Accuracy& accuracy = choice.envelope.accuracy;
    if (choice.freedom == fp_models::Freedom::sampling)
      return fmt::format("OpenCL puts no bound on the sampling on line {}, so filter in the kernel instead",
                         line);
    if (accuracy.is_unbounded())
      return fmt::format("OpenCL puts no bound on {} on line {}, so use a function that has one", op.name,
                         line);
    if (!accuracy.binding)
      return fmt::format("fast math leaves the operation on line {} without a bound, so build without it",
                         line);
  }
  for (const ValueId id : model.kernel.placed())
    if (all[id] && model.kernel[id].code == ir::Opcode::in_space && model.kernel[id].mask == ir::any_space)
      return fmt::format("no witness passes NULL, so decide the test on line {} by a macro for this check",
                         model.kernel.span_of(id).line);
  std::vector<std::string> names = inputs_without_range(state, all, true);
  if (names.empty() && (!model.flow.loops.empty() || !state.reached[site]))
    names = inputs_without_range(state, all, false);
  if (!names.empty()) return fmt::format("give {} a range", fmt::join(names, ", "));
  if (!state.problem.dependence.is_decision[site] && !state.verdicts.bounds().empty() &&
      std::isfinite(state.verdicts.bounds()[site].gap))
    return fmt::format("a tolerance of abs:{:.2g} would be proved",
                       static_cast<double>(state.verdicts.bounds()[site].gap) * 1.06);
  return state.problem.settings.effort == Effort::deep ? "narrow the ranges"
                                                       : "narrow the ranges, or try --effort deep";
}

}  // namespace cldrift::checker
