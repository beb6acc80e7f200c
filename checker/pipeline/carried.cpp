#include "checker/pipeline/carried.h"

#include <algorithm>

#include <fmt/format.h>

#include "checker/prove/provers.h"

namespace cldrift::checker {
namespace {

using ir::Opcode;

bool reaches(const ValueSet& ops, const std::vector<ValueId>& writers) {
  return std::ranges::any_of(writers, [&](ValueId write) { return ops[write]; });
}

std::string message_of(const Model& model, const Hazard& hazard) {
  const ir::Kernel& kernel = model.kernel;
  const ir::Span& span = hazard.conditions.empty() ? kernel.span_of(hazard.at) : kernel.spans[kernel.span];
  if (hazard.conditions.empty())
    return fmt::format("this comes from '{}', which is not proved at {}:{}: {}", kernel.name, span.file->path,
                       span.line, hazard.why.message);
  return fmt::format("this comes from '{}', whose proof waits for '{}'; state that for that kernel, at {}:{}",
                     kernel.name, fmt::join(hazard.conditions, "' and '"), span.file->path, span.line);
}

// The next kernel has a hazard of its own for the format of the image that it is fed.
Doubts doubts_about(const Model& model, const Verdicts& verdicts, ir::ObjectId output, const std::string& key,
                    const Doubts& inherited) {
  const std::string own_format = fmt::format("format {} ", model.kernel.objects[output].name);
  Doubts doubts;
  for (const Hazard& hazard : verdicts.hazards(Given::statements)) {
    if (!reaches(verdicts.spoiled_by(hazard), model.flow.writers[output]) ||
        (hazard.conditions.size() == 1 && hazard.conditions[0].starts_with(own_format)))
      continue;
    if (const auto found = inherited.find(hazard.why.message); found != inherited.end())
      doubts.insert(*found);
    else
      doubts[message_of(model, hazard)] = {
          key, hazard.conditions.empty() ? hazard.why.reason : report::Reason::condition, hazard.conditions};
  }
  return doubts;
}

void add_values(const Problem& problem, const Verdicts& verdicts, ir::ObjectId output, Carried& carried) {
  const Model& model = problem.model;
  const ir::Scalar scalar = model.kernel.objects[output].layout.fields[0].scalar;
  const bool is_float = ir::is_float(scalar.type);
  bounds::Bounds known = verdicts.bounds();
  if (known.empty()) known = model.flow.reducible ? bounds_of(problem) : bounds::no_bounds(model);
  for (const ValueId write : model.flow.writers[output]) {
    const ir::Op& op = model.kernel[write];
    const bool is_whole = op.code != Opcode::atomic && model.kernel.access_type(op) == scalar.type &&
                          !ir::may_be_torn(model.kernel, model.flow, write);
    const bounds::Bound bound =
        is_whole ? known[write] : bounds::Bound{.range = bounds::everything, .nan = true};
    carried.nan |= is_float && bound.nan;
    carried.zero_sign |= is_float && problem.dependence.taint[write] != Taint::none;
    if (!bounds::is_empty(bound.range))
      carried.range =
          bounds::hull(carried.range, is_float ? bound.range : bounds::values_as(scalar, bound.range));
    // A gap in other units than the elements' bounds nothing.
    if (!is_whole && (carried.gap > 0 || problem.dependence.taint[write] != Taint::none))
      carried.gap = ir::infinity;
  }
}

// Whether a kernel can tell one NaN from another.
bool shows_bits(const Model& model) {
  return std::ranges::any_of(model.kernel.placed(), [&](ValueId id) {
    const ir::Op& op = model.kernel[id];
    const bool reinterprets =
        op.code == Opcode::load && !ir::is_float(op.type) &&
        std::ranges::any_of(ir::writes_seen_by(model.kernel, model.flow, id), [&](ValueId write) {
          return model.kernel.access_type(model.kernel[write]) != op.type;
        });
    return reinterprets || op.code == Opcode::copysign || model.leeway[id].shows_bits ||
           (op.code == Opcode::bitcast && ir::is_float(model.kernel[op.args[0]].type));
  });
}

}  // namespace

bool Carried::covers(const Carried& other) const {
  return bounds::covers(range, other.range) && nan >= other.nan && gap >= other.gap &&
         zero_sign >= other.zero_sign &&
         std::ranges::all_of(other.doubts, [&](const auto& doubt) { return doubts.contains(doubt.first); });
}

void Carried::include(const Carried& other) {
  range = bounds::hull(range, other.range);
  nan |= other.nan;
  gap = std::max(gap, other.gap);
  zero_sign |= other.zero_sign;
  doubts.insert(other.doubts.begin(), other.doubts.end());
}

Carried carried_out(const Problem& problem, const Verdicts& verdicts, ir::ObjectId output,
                    const std::string& key, const Doubts& inherited) {
  const Model& model = problem.model;
  const std::vector<ValueId>& writers = model.flow.writers[output];
  Carried carried{.doubts = doubts_about(model, verdicts, output, key, inherited)};
  if (!model.kernel.objects[output].is_result() || reaches(verdicts.spoiled(Given::conditions), writers)) {
    carried.include(Carried::anything());
    return carried;
  }
  carried.gap = verdicts.proved_gaps(Given::conditions)[output];
  add_values(problem, verdicts, output, carried);
  // Behind a flip, two zeros may come from two arms.
  if (ir::is_float(model.kernel.objects[output].layout.fields[0].scalar.type))
    carried.zero_sign =
        (carried.zero_sign && carried.range.contains(0)) || reaches(verdicts.in_doubt(), writers);
  return carried;
}

void mark_fed(Model& model, ir::ObjectId input, const Carried& carried) {
  if (carried.gap == 0 && !carried.zero_sign && !carried.nan) return;
  const ir::Type element = model.kernel.objects[input].layout.fields[0].scalar.type;
  const bool nans_show = carried.nan && shows_bits(model);
  for (const ValueId read : model.flow.readers[input]) {
    const bool differs = carried.gap > 0 || nans_show || model.kernel[read].type != element;
    if (!differs && !carried.zero_sign) continue;
    model.carried_gaps[input] = nans_show ? ir::infinity : carried.gap;
    const fp_models::Envelope envelope{.open = differs ? fp_models::always : fp_models::never,
                                       .either_zero = true};
    model.choices_at[read].push_back(model.choices.add({fp_models::Freedom::unspecified, envelope, {read}}));
  }
}

}  // namespace cldrift::checker
