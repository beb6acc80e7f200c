// What would probably settle a site that is left open.
#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "checker/inquiry.h"

namespace cldrift::checker {
namespace {

constexpr std::size_t max_names = 3;

// The inputs without a range that bear on a site: its floats, or else the integers that steer to it.
std::vector<std::string> inputs_without_range(const Inquiry& inquiry, const ValueSet& upstream, bool floats) {
  const ir::Kernel& kernel = inquiry.model.kernel;
  std::vector<std::string> names;
  for (const ir::ObjectId id : kernel.objects.ids()) {
    const auto bears = [&](ValueId reader) {
      return upstream[reader] && ir::is_float(kernel[reader].type) == floats;
    };
    if (kernel.objects[id].is_input() && kernel.objects[id].role != ir::Role::sampler &&
        !inquiry.subject.question.restricts(id) && std::ranges::any_of(inquiry.model.flow.readers[id], bears))
      names.push_back("'" + kernel.objects[id].name + "'");
  }
  if (names.size() > max_names) {
    names[max_names - 1] = fmt::format("{} more inputs", names.size() - max_names + 1);
    names.resize(max_names);
  }
  return names;
}

}  // namespace

std::string undecided_hint(const Inquiry& inquiry, ValueId site) {
  const Model& model = inquiry.model;
  if (!inquiry.settings.symmetry)
    return "--no-symmetry expands only a small launch of stated sizes, so state them, or leave it out";
  const ValueSet data = inquiry.dependence.upstream(site, Through::data);
  const ValueSet all = inquiry.dependence.upstream(site, Through::data_and_control);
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
  std::vector<std::string> names = inputs_without_range(inquiry, all, true);
  if (names.empty() && (!model.flow.loops.empty() || !inquiry.reached[site]))
    names = inputs_without_range(inquiry, all, false);
  if (!names.empty()) return fmt::format("give {} a range", fmt::join(names, ", "));
  if (!inquiry.dependence.is_decision[site] && !inquiry.bounds.empty() &&
      std::isfinite(inquiry.bounds[site].gap))
    return fmt::format("a tolerance of abs:{:.2g} would be proved",
                       static_cast<double>(inquiry.bounds[site].gap) * 1.06);
  return inquiry.settings.effort == Effort::deep ? "narrow the ranges"
                                                 : "narrow the ranges, or try --effort deep";
}

}  // namespace cldrift::checker
