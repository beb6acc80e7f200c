#include "checker/generate/input_roles.h"

#include <algorithm>

namespace cldrift::checker {
namespace {

using fp_models::Model;
using ir::Opcode;
using ir::ValueId;

constexpr std::size_t max_operations = 64;

// The reads that a value is made of, as far as it passes the given operations.
template <class Passes>
std::vector<ValueId> reads_behind(const Model& model, ValueId root, Passes passes) {
  std::vector<ValueId> reads;
  std::set<ValueId> seen;
  for (std::vector<ValueId> work{root}; !work.empty() && seen.size() < max_operations;) {
    const ValueId id = work.back();
    work.pop_back();
    const ir::Op& op = model.kernel[id];
    if (!seen.insert(id).second || !ir::is_float(op.type)) continue;
    const bool is_square = op.code == Opcode::fmul && op.args[0] == op.args[1];
    if (op.code == Opcode::load)
      reads.push_back(id);
    else if (!is_square && (op.code == Opcode::fmul || op.code == Opcode::fconvert || passes(op)))
      std::ranges::copy(model.flow.sources[id], std::back_inserter(work));
  }
  return reads;
}

std::vector<ir::Place> fields_of(const Model& model, ValueId read) {
  std::vector<ir::Place> fields;
  for (const ir::ObjectId object : model.flow.targets[model.kernel[read].args[0]])
    for (const ir::Field* field : ir::fields_read_by(model.kernel, model.flow, read, object))
      fields.push_back({object, field->offset});
  return fields;
}

// A sum of one field over neighbours, or over the trips of a loop.
void note_summed_weights(const Model& model, ValueId divisor, std::set<ir::Place>& weights) {
  const auto adds = [](const ir::Op& op) { return op.code == Opcode::fadd || op.code == Opcode::phi; };
  const auto loops_round = [&](ValueId read, ValueId id) {
    return std::ranges::count_if(model.flow.loops, [&](const ir::Loop& loop) {
      return loop.contains[model.flow.home[read].value()] && !loop.contains[model.flow.home[id].value()];
    });
  };
  std::map<ir::Place, std::ptrdiff_t> terms;
  for (const ValueId read : reads_behind(model, model.kernel[divisor].args[1], adds))
    for (const ir::Place field : fields_of(model, read)) terms[field] += 1 + loops_round(read, divisor);
  for (const auto& [field, count] : terms)
    if (count > 1) weights.insert(field);
}

std::optional<ir::Place> parameter_at(const Model& model, ValueId id) {
  const ir::Op& op = model.kernel[id];
  const std::optional<ir::Bits> address =
      op.code == Opcode::load ? model.kernel.constant(op.args[0]) : std::nullopt;
  if (!address || ir::index_of(ir::object_at(*address)) >= model.kernel.objects.size()) return std::nullopt;
  return ir::Place{ir::object_at(*address), *address - ir::address_of(ir::object_at(*address))};
}

void note_limits(const Model& model, ValueId lower, ValueId upper,
                 std::map<ir::Place, InputRoles::Limit>& limits, bool divides = false) {
  const std::optional<ir::Place> low = parameter_at(model, lower);
  const std::optional<ir::Place> high = parameter_at(model, upper);
  if (!low || !high || low == high || limits.contains(*low) || limits.contains(*high)) return;
  limits[*low] = {*high, false, divides};
  limits[*high] = {*low, true, divides};
}

void note_divisors(const Model& model, ValueId divisor, std::set<ir::Place>& divisors) {
  std::size_t visits = 0;
  for (std::vector<ValueId> work{divisor}; !work.empty() && ++visits < max_operations;) {
    const ValueId id = work.back();
    work.pop_back();
    const ir::Op& op = model.kernel[id];
    if (const std::optional<ir::Place> place = parameter_at(model, id)) divisors.insert(*place);
    if (op.code == Opcode::fmul || op.code == Opcode::mul || op.code == Opcode::fconvert ||
        op.code == Opcode::int_to_float || ir::resizes(op.code))
      std::ranges::copy(op.args, std::back_inserter(work));
  }
}

std::set<ir::ObjectId> screened_in(const Model& model) {
  const ir::Kernel& kernel = model.kernel;
  std::vector<ValueId> work = kernel.placed();
  std::erase_if(work, [&](ValueId id) { return !kernel.is_test_for_nonfinite(kernel[id]); });
  std::set<ir::ObjectId> screened;
  for (ir::IndexVector<ValueId, bool> seen(kernel.ops.size()); !work.empty();) {
    const ValueId id = work.back();
    work.pop_back();
    const ir::Op& op = kernel[id];
    if (seen[id] || op.code == Opcode::fdiv || op.code == Opcode::sqrt || op.code == Opcode::call) continue;
    seen[id] = true;
    if (!ir::reads_memory(op.code)) {
      std::ranges::copy(model.flow.sources[id], std::back_inserter(work));
      continue;
    }
    screened.insert(model.flow.targets[op.args[0]].begin(), model.flow.targets[op.args[0]].end());
    for (const ValueId write : ir::writes_seen_by(kernel, model.flow, id))
      work.push_back(kernel[write].args[1]);
  }
  return screened;
}

}  // namespace

InputRoles::InputRoles(const Model& model)
    : is_parameter(model.kernel.objects.size()), screened(screened_in(model)) {
  const ir::Kernel& kernel = model.kernel;
  for (const ir::ObjectId id : kernel.objects.ids())
    is_parameter[id] = kernel.objects[id].role == ir::Role::value ||
                       (kernel.objects[id].role == ir::Role::buffer && model.flow.writers[id].empty() &&
                        std::ranges::all_of(model.flow.readers[id], [&](ValueId read) {
                          return parameter_at(model, read).has_value();
                        }));
  for (const ValueId id : kernel.placed()) {
    const ir::Op& op = kernel[id];
    const fp_models::Builtin* builtin = ir::is_float(op.type) ? fp_models::builtin_of(op) : nullptr;
    const std::string_view name = builtin != nullptr ? builtin->computes : "";
    if (name == "clamp") note_limits(model, op.args[1], op.args[2], limits);
    if (name == "smoothstep") note_limits(model, op.args[0], op.args[1], limits);
    if (name == "divide") {
      note_summed_weights(model, id, weights);
      note_divisors(model, op.args[1], divisors);
      if (const ir::Op& span = kernel[op.args[1]]; span.code == Opcode::fsub)
        note_limits(model, span.args[1], span.args[0], limits, true);
    }
    if (name.ends_with("sqrt") || name == "log" || name == "log2" || name == "log10")
      for (const ValueId read :
           reads_behind(model, op.args[0], [](const ir::Op& each) { return each.code == Opcode::fdiv; }))
        std::ranges::copy(fields_of(model, read), std::inserter(weights, weights.end()));
    if (name != "acos" && name != "asin") continue;
    for (const ValueId read : reads_behind(model, op.args[0], fp_models::is_polynomial))
      for (const ir::ObjectId object : model.flow.targets[kernel[read].args[0]])
        if (const auto& fields = kernel.objects[object].layout.fields;
            fields.size() > 1 && std::ranges::all_of(fields, [](const ir::Field& field) {
              return ir::is_float(field.scalar.type);
            }))
          directions.insert(object);
  }
}

}  // namespace cldrift::checker
