// What a kernel is given: the contents of its buffers and images.
#include <cstring>

#include "bounds/analysis.h"
#include "bounds/texels.h"
#include "ir/texel.h"

namespace cldrift::bounds {
namespace {

using ir::ObjectId;
using ir::Opcode;

constexpr std::uint64_t max_table_bytes = 1 << 14;

AbstractValue input_fact(ir::Scalar scalar, std::optional<Range> range, bool nonfinite) {
  AbstractValue fact = any_fact(scalar.type);
  if (range && is_point(*range) && range->low != 0)
    return constant_fact(scalar.type, scalar.bits(range->low));
  if (range || (ir::is_float(scalar.type) && !nonfinite)) {
    fact.range = range.value_or(Range{scalar.lowest(), scalar.highest()});
    fact.nan = false;
  }
  return fact;
}

// An input that an earlier kernel wrote need not be the same on both platforms.
AbstractValue fed(AbstractValue fact, const fp_models::Model& model, ObjectId object, Type type) {
  const auto carried = model.carried_gaps.find(object);
  if (carried == model.carried_gaps.end() || fact.is_unreached()) return fact;
  const bool is_element = model.kernel.objects[object].layout.fields[0].scalar.type == type;
  fact.lose_gap(type);
  if (is_element) fact.gap = std::min(fact.gap, carried->second);
  fact.tighten(type);
  return fact;
}

}  // namespace

std::optional<Range> stated_range(const Problem& problem, ValueId load, ObjectId object) {
  const ir::Kernel& kernel = problem.model.kernel;
  const std::vector<const ir::Field*> fields = ir::fields_read_by(kernel, problem.model.flow, load, object);
  const auto fits = [&](const ir::Field* field) { return field->scalar.type == kernel[load].type; };
  if (fields.empty() || !std::ranges::all_of(fields, fits) ||
      !ir::reads_whole_fields(kernel, problem.model.flow, load, object))
    return std::nullopt;
  if (const std::optional<ir::Bits> address = kernel.constant(kernel[load].args[0]);
      address && kernel[load].code == Opcode::load)
    return problem.question.range_at({object, *address - ir::address_of(object)});
  Range all = nothing;
  for (const ir::Field* field : fields) {
    const std::optional<Range> range = problem.question.range(object, *field);
    if (!range || field->scalar.is_signed != fields[0]->scalar.is_signed) return std::nullopt;
    all = hull(all, *range);
  }
  return all;
}

std::vector<AbstractValue> borders_of(const ir::Kernel& kernel, ValueId read) {
  const ir::Op& op = kernel[read];
  if (op.code != Opcode::image_read) return {};
  const std::optional<ir::Bits> sampler = kernel.constant(op.args[1]);
  std::vector<AbstractValue> borders;
  if (!sampler || ir::Sampler{*sampler}.addressing() == ir::Addressing::border)
    for (const ir::Bits border : fp_models::border_values(op))
      borders.push_back(constant_fact(op.type, border));
  return borders;
}

AbstractValue Analysis::unknown(ValueId id) const {
  AbstractValue fact = any_fact(kernel_[id].type);
  fact.lose_gap(kernel_[id].type);  // `execute` takes this back where no choice can reach
  return fact;
}

std::optional<AbstractValue> Analysis::entries_of_table(ValueId load, ObjectId table, Type type) const {
  const ir::Op& op = kernel_[load];
  const ir::Object& object = kernel_.objects[table];
  const std::uint64_t size = ir::size_of(type);
  if (!object.initial || object.space != ir::Space::constant || object.size > max_table_bytes)
    return std::nullopt;
  AbstractValue all;
  for (std::uint64_t start = 0; start + size <= object.size; start += std::min(size, op.bits)) {
    ir::Bits bits = 0;
    std::memcpy(&bits, &(*object.initial)[start], size);
    if (flow_.offsets[op.args[0]].meets(1, {static_cast<std::int64_t>(start)}, 1))
      all = join(all, constant_fact(type, bits));
  }
  return all;
}

// What a read finds before any store. Memory that was never set is not read, so it adds nothing.
AbstractValue Analysis::initial(ValueId id, ObjectId at) const {
  const ir::Op& op = kernel_[id];
  const ir::Object& object = kernel_.objects[at];
  if (object.folds_otherwise && is_reordered(id)) return unknown(id);
  if (object.initial) return entries_of_table(id, at, op.type).value_or(any_fact(op.type));
  if (!object.is_input()) return {};
  const std::vector<const ir::Field*> fields = ir::fields_read_by(kernel_, flow_, id, at);
  const auto fits = [&](const ir::Field* field) { return field->scalar.type == op.type; };
  if (fields.empty() || !std::ranges::all_of(fields, fits) || !ir::reads_whole_fields(kernel_, flow_, id, at))
    return any_fact(op.type);
  const auto part = box_.find(outline_.numbers[id]);
  std::optional<Range> range = stated_range(problem_, id, at);
  if (range && part != box_.end()) range = meet(*range, part->second);
  if (range && is_empty(*range)) return {};  // the part holds only the border of an image
  AbstractValue fact = input_fact(fields[0]->scalar, range, problem_.question.nonfinite_inputs);
  fact.tighten(op.type);
  return fact;
}

// A struct may have thousands of fields, and a loop asks again in each round.
const AbstractValue& Analysis::remembered_initial(ValueId id, ObjectId object) const {
  const auto [entry, is_new] = initials_.try_emplace({id, object});
  if (is_new) entry->second = initial(id, object);
  return entry->second;
}

AbstractValue Analysis::read_input(ValueId id, const AbstractValue& address) const {
  const ir::Op& op = kernel_[id];
  AbstractValue fact;
  for (const ObjectId object : flow_.targets[op.args[0]])
    fact = join(fact, fed(remembered_initial(id, object), problem_.model, object, op.type));
  if (fact.is_unreached() && problem_.exposure.earlier_writes[id].empty()) fact = any_fact(op.type);
  if (address.gap > 0 && !fact.is_unreached()) fact.lose_gap(op.type);
  return fact;
}

AbstractValue Analysis::read_image(ValueId id, std::span<const Value> args, bool& moves) const {
  const ir::Op& op = kernel_[id];
  const std::optional<ir::Bits> sampler = kernel_.constant(op.args[1]);
  const ObjectId image = ir::object_at(kernel_[op.args[0]].bits);
  const bool nearest = sampler && !ir::Sampler{*sampler}.linear();
  const bool overflows =
      ir::is_float(kernel_[op.args[2]].type) &&
      std::ranges::any_of(args.subspan(2), [&](const Value& arg) { return !ir::fits_int(arg.fact.range); });
  const bool sampled = std::ranges::any_of(problem_.model.choices_at[id], [&](fp_models::ChoiceId choice) {
    const fp_models::Freedom freedom = problem_.model.choices[choice].freedom;
    return freedom == fp_models::Freedom::sampling ||
           (freedom == fp_models::Freedom::conversion && overflows);
  });
  // Coordinates that stay inside one texel pick it on every platform. Layers are rounded, so half-way counts
  // too.
  moves = sampled || std::ranges::any_of(args, [&](const Value& arg) {
            const AbstractValue& fact = arg.fact;
            const bool inside = nearest && !ir::Sampler{*sampler}.normalised() && !fact.nan &&
                                std::floor(fact.range.low) == std::floor(fact.range.high) &&
                                std::rint(fact.range.low) == std::rint(fact.range.high);
            return fact.gap > 0 && !inside;
          });
  const bool blends = !nearest && (sampled || ir::is_float(kernel_[op.args[2]].type));
  if (blends || !problem_.exposure.earlier_writes[id].empty()) return unknown(id);
  AbstractValue fact =
      read_texel(problem_.model, id, fed(initial(id, image), problem_.model, image, op.type));
  // Nothing lies in a part between the border and the texels, so any fact will do for that.
  const auto part = box_.find(id);
  for (const AbstractValue& border : borders_of(kernel_, id))
    if (part == box_.end() || covers(part->second, border.range)) fact = join(fact, border);
  if (fact.is_unreached()) fact = constant_fact(op.type, 0);
  if (moves && is_after_flip(id)) fact.lose_gap(op.type);
  return fact;
}

}  // namespace cldrift::bounds
