#include "symmetry/print.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "symmetry/classes.h"
#include "symmetry/networks.h"

namespace cldrift::symmetry {
namespace {

using fp_models::Model;
using ir::Opcode;

std::string size_text(const std::optional<ir::Extent>& size, unsigned dimensions) {
  return size ? fmt::format("{}", fmt::join(std::span(*size).first(dimensions), "x")) : "any";
}

std::string lines_of(const ir::Kernel& kernel, const std::vector<ValueId>& ops) {
  std::set<unsigned> lines;
  for (const ValueId id : ops) lines.insert(kernel.span_of(id).line);
  return fmt::format("line{} {}", lines.size() > 1 ? "s" : "", fmt::join(lines, ", "));
}

std::string class_text(const Model& model, const Class& members) {
  std::vector<std::string> tests;
  for (const auto& [test, holds] : members.tests) {
    const std::string_view text = model.kernel.span_of(test).text();
    tests.push_back(
        fmt::format(holds ? fmt::runtime("{}") : fmt::runtime("!({})"), text.substr(0, text.find('\n'))));
  }
  std::map<std::string_view, std::set<std::string_view>> uses;
  for (const ValueId id : members.accesses) {
    const ir::Op& op = model.kernel[id];
    for (const ir::ObjectId object : model.flow.targets[op.args[0]])
      uses[op.code == Opcode::atomic ? "updates" : (ir::writes_memory(op.code) ? "writes" : "reads")].insert(
          model.kernel.objects[object].name);
  }
  std::vector<std::string> parts;
  parts.reserve(uses.size());
  for (const auto& [verb, names] : uses) parts.push_back(fmt::format("{} {}", verb, fmt::join(names, ", ")));
  return fmt::format("    class {}: {}\n",
                     tests.empty() ? "of all work-items" : fmt::format("where {}", fmt::join(tests, " && ")),
                     parts.empty() ? "shares nothing" : fmt::format("{}", fmt::join(parts, "; ")));
}

std::string invariant_text(const Model& model, const bounds::Bounds& bounds, ir::ObjectId object) {
  ir::Range range{ir::infinity, -ir::infinity};
  ir::Real gap = 0;
  for (const ValueId write : model.flow.writers[object]) {
    range = {std::min(range.low, bounds[write].range.low), std::max(range.high, bounds[write].range.high)};
    gap = std::max(gap, bounds[write].gap);
  }
  if (range.low > range.high) return "";
  return fmt::format("  invariant of {}: values in [{:.6g}, {:.6g}], gap at most {:.3g}\n",
                     model.kernel.objects[object].name, static_cast<double>(range.low),
                     static_cast<double>(range.high), static_cast<double>(gap));
}

}  // namespace

std::string print(const Model& model, const ir::Question& question, const bounds::Bounds& bounds,
                  const Skeleton& example) {
  const ir::Kernel& kernel = model.kernel;
  std::string text = fmt::format("kernel {}: {} dimension{}, global size {}, local size {}\n", kernel.name,
                                 question.dimensions, question.dimensions > 1 ? "s" : "",
                                 size_text(question.global_size, question.dimensions),
                                 size_text(question.local_size, question.dimensions));
  const std::vector<Phase> phases = phases_of(model);
  if (phases.size() == 1 && !kernel.contains(Opcode::atomic))
    text += "  no communication: one symbolic work-item stands for all\n";
  for (const Phase& phase : phases) {
    text += phase.after ? fmt::format("  phase after the {} on {}\n",
                                      kernel[*phase.after].code == Opcode::barrier ? "barrier" : "collective",
                                      lines_of(kernel, {*phase.after}))
                        : "  phase from the start\n";
    for (const Class& members : phase.classes) text += class_text(model, members);
  }
  for (const ir::ObjectId id : kernel.objects.ids())
    if (phases.size() > 1 && !bounds.empty() && kernel.objects[id].space != ir::Space::private_memory &&
        !model.flow.readers[id].empty())
      text += invariant_text(model, bounds, id);
  for (const Network& network : networks_in(example))
    text += fmt::format("  {} on {}: depth {}; {:.0f} for n = {:.0f}\n", network.name,
                        lines_of(kernel, network.additions), network.depth, network.widest.depth,
                        network.widest.terms);
  for (const ValueId id : kernel.placed())
    if (const ir::Op& op = kernel[id];
        op.code == Opcode::collective && op.combine == ir::Combine::add && ir::is_float(op.type))
      text += fmt::format("  collective sum on {}: any order, depth up to n - 1\n", lines_of(kernel, {id}));
  return text;
}

}  // namespace cldrift::symmetry
