#include "tests/fuzz/pinned.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "checker/witness/concretise.h"
#include "devices/bundle.h"
#include "tests/fuzz/examples.h"
#include "tests/fuzz/launches.h"
#include "tests/fuzz/runs.h"

namespace cldrift::fuzz {
namespace {

constexpr unsigned small_count = 3;
constexpr unsigned full_count = 6;
constexpr std::uint64_t copies = 65535;  // the most groups that a GPU takes in the third dimension
constexpr unsigned timings = 3;
constexpr std::size_t max_bytes = 1 << 16;

struct Example {
  devices::Stage stage;
  devices::Outputs results;
  std::uint64_t steps = 0;
};

// Nothing unless it keeps to all that proofs assume.
std::optional<Example> example_of(const fp_models::Model& model, const ir::Launch& launch) {
  if (std::ranges::any_of(launch.arguments, [](const ir::Argument& each) { return each.size > max_bytes; }))
    return std::nullopt;
  checker::ValueSet all(model.kernel.ops.size());
  std::fill(all.begin(), all.end(), true);
  const executor::Tape tape(model, fp_models::ieee(model), all);
  const executor::LaunchInputs inputs(launch);
  checker::Machines machines{executor::Machine(model), executor::Machine(model)};
  if (!run_as_assumed(model, machines[0], tape, inputs) || leaves_undefined(machines[0].memory()))
    return std::nullopt;
  Example example{{.kernel = model.kernel.name}, {}, machines[1].run(tape, inputs, {max_steps}).steps};
  const report::Witness witness = checker::witness_of(model, launch, machines, 0);
  const report::Run& run = witness.runs.at(0);
  example.stage.args = witness.args;
  example.stage.global_size = run.global_size;
  example.stage.local_size = run.local_size;
  example.results = run.outputs;
  for (const auto& [name, bytes] : run.outputs) example.stage.outputs.push_back(name);
  return example;
}

// The busiest of some launches of one full group.
std::optional<Example> full_group(const ir::Kernel& kernel, driver::KernelTask task,
                                  checker::Random& random) {
  if (!kernel.required_local_size) {
    const unsigned dimensions = Claims(kernel, task).question.dimensions;
    task.request.local_size = task.request.global_size =
        ir::parse_size(dimensions == 1 ? "256" : (dimensions == 2 ? "16x16" : "8x8x4"));
  }
  const Claims claims(kernel, task);
  std::optional<Example> busiest;
  for (const ir::Launch& launch : lifelike_launches(claims, random, full_count))
    if (std::optional<Example> example = example_of(claims.model, launch);
        example && (!busiest || example->steps > busiest->steps))
      busiest = std::move(example);
  return busiest;
}

// Then copies of a launch along the third dimension all store the same values in the same places.
bool can_repeat(const Claims& claims) {
  const fp_models::Model& model = claims.model;
  for (const ir::ObjectId id : model.kernel.objects.ids())
    if (model.kernel.objects[id].is_result() && !model.flow.writers[id].empty() &&
        !model.flow.readers[id].empty())
      return false;
  return claims.question.dimensions < 3 &&
         std::ranges::none_of(
             model.kernel.ops,
             [](const ir::Op& op) {
               return op.code == ir::Opcode::query && static_cast<ir::Query>(op.mask) == ir::Query::work_dim;
             });
}

}  // namespace

void export_pinned(const PinnedFile& file, const std::string& folder, nlohmann::json& reply) {
  const devices::Program before = devices::self_contained(file.before.source, file.before.build_options);
  const devices::Program after = devices::self_contained(file.after.source, file.after.build_options);
  devices::Program flushing = after;
  flushing.options.emplace_back("-cl-denorms-are-zero");
  devices::Bundle bits;
  devices::Bundle cost;
  const auto add = [](devices::Bundle& bundle, const devices::Program& program, Example example,
                      const std::string& title) {
    example.stage.program = bundle.add(program);
    bundle.add({title, false, {example.stage}, {{"cldrift", example.results}}});
  };
  for (const ir::Kernel& kernel : file.kernels) {
    const Claims claims(kernel, file.after);
    checker::Random random{1};
    std::vector<Example> examples;
    for (const ir::Launch& launch : lifelike_launches(claims, random, small_count))
      if (std::optional<Example> example = example_of(claims.model, launch))
        examples.push_back(std::move(*example));
    std::optional<Example> full = full_group(kernel, file.after, random);
    if (full) examples.push_back(*full);
    for (const devices::Program& program : {after, flushing})
      for (const Example& example : examples) add(bits, program, example, kernel.name);
    for (const ir::Object& object : claims.model.kernel.objects)
      if (object.is_result()) reply["formats"][kernel.name][object.name] = format_of(object.layout);
    if (!full || !can_repeat(claims)) continue;
    full->stage.global_size.resize(3, 1);
    full->stage.local_size.resize(3, 1);
    full->stage.outputs.clear();
    full->results.clear();
    for (unsigned timing = 0; timing < timings; ++timing) {
      full->stage.global_size[2] = copies - timing;  // or they would be one launch
      add(cost, before, *full, fmt::format("{} before", kernel.name));
      add(cost, after, *full, fmt::format("{} after", kernel.name));
    }
  }
  if (!bits.empty()) bits.write(folder + "/bits");
  if (!cost.empty()) cost.write(folder + "/cost");
}

}  // namespace cldrift::fuzz
