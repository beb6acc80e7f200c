#include "tests/fuzz/examples.h"

#include <algorithm>
#include <bit>

#include <fmt/format.h>

#include "checker/witness/concretise.h"
#include "ir/texel.h"
#include "tests/fuzz/runs.h"

namespace cldrift::fuzz {
namespace {

using Json = nlohmann::json;

std::string hex(const report::Bytes& bytes) { return fmt::format("{:02x}", fmt::join(bytes, "")); }

}  // namespace

std::string format_of(const ir::Layout& layout) {
  std::string format = "<";
  std::uint32_t end = 0;
  for (const ir::Field& field : layout.fields) {
    const unsigned size = ir::size_of(field.scalar.type);
    const std::string_view letters =
        ir::is_float(field.scalar.type) ? " efd" : (field.scalar.is_signed ? "bhiq" : "BHIQ");
    format += fmt::format("{}x{}", field.offset - end, letters.at(std::countr_zero(size)));
    end = field.offset + size;
  }
  return fmt::format("{}{}x", format, layout.size - end);
}

bool leaves_undefined(executor::Memory& memory) {
  return std::ranges::any_of(memory.results(), [&](const executor::Written& written) {
    const executor::ByteMask undefined = memory.peek(written.place, written.type).undefined;
    for (unsigned byte = 0; byte < ir::size_of(written.type); ++byte)
      if ((undefined >> byte & 1) != 0 &&
          memory.object(written.place.object).layout.field_at(written.place.offset + byte) != nullptr)
        return true;
    return false;
  });
}

std::optional<Json> example_of(const Claims& claims, const ir::Launch& launch) {
  const fp_models::Model& model = claims.model;
  const executor::Tape tape(model, fp_models::ieee(model), checker::ValueSet(model.kernel.ops.size()));
  const executor::LaunchInputs inputs(launch);
  checker::Machines machines{executor::Machine(model), executor::Machine(model)};
  for (executor::Machine& machine : machines) machine.run(tape, inputs, {max_steps});
  if (leaves_undefined(machines[0].memory())) return std::nullopt;
  const report::Witness witness = checker::witness_of(model, launch, machines, 0);
  const report::Run& run = witness.runs.at(0);
  Json example{{"global_size", run.range.global_size}, {"local_size", run.range.local_size}};
  if (!run.range.global_offset.empty()) example["global_offset"] = run.range.global_offset;
  for (const report::Argument& argument : witness.args) {
    Json& json = example["args"].emplace_back(Json{{"name", argument.name}, {"hex", hex(argument.bytes)}});
    if (argument.role == ir::Role::buffer) json["size"] = argument.size;
    if (const std::optional<report::Image>& image = argument.image)
      json["image"] = {{"type", image->type},
                       {"shape", image->shape},
                       {"channel_order", image->channel_order},
                       {"channel_type", image->channel_type}};
  }
  for (const auto& [name, bytes] : run.outputs) example["results"][name] = hex(bytes);
  return example;
}

Json limits_of(const Claims& claims) {
  Json limits = Json::object();
  for (const ir::ObjectId id : claims.model.kernel.objects.ids())
    if (const ir::Object& object = claims.model.kernel.objects[id];
        claims.proved_gap(id) < ir::infinity && !ir::converts(object))
      limits[object.name] = {{"gap", claims.proved_gap(id)}, {"format", format_of(object.layout)}};
  return limits;
}

}  // namespace cldrift::fuzz
