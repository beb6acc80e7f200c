#include "tests/fuzz/pinned.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "checker/witness/concretise.h"
#include "checker/witness/overflow.h"
#include "devices/bundle.h"
#include "tests/fuzz/examples.h"
#include "tests/fuzz/launches.h"
#include "tests/fuzz/runs.h"

namespace cldrift::fuzz {
namespace {

constexpr unsigned small_count = 3;
constexpr unsigned group_count = 6;
constexpr unsigned grid_count = 2;
constexpr std::uint64_t grid_steps = 20'000'000;
constexpr std::uint64_t copies = 4096;
constexpr std::size_t max_bytes = 1 << 19;

// By the number of dimensions.
using Sizes = std::array<const char*, 3>;
constexpr Sizes group{"256", "16x16", "8x8x4"};
constexpr Sizes grid{"4096", "64x64", "16x16x16"};

struct Example {
  devices::Stage stage;
  devices::Outputs results;
  std::uint64_t steps = 0;
};

bool keeps_to_assumptions(const fp_models::Model& model, const ir::Launch& launch) {
  checker::ValueSet all(model.kernel.ops.size());
  std::fill(all.begin(), all.end(), true);
  const executor::Tape tape(model, fp_models::ieee(model), all);
  const executor::LaunchInputs inputs(launch);
  executor::Machine machine(model);
  return run_as_assumed(model, machine, tape, inputs) && !leaves_undefined(machine.memory()) &&
         std::ranges::none_of(machine.outcome().events, [&](const executor::Event& event) {
           const ir::Op& op = model.kernel[event.op];
           return (op.must_not_wrap || op.operand_bits != 0) && checker::is_undefined(model.kernel, event);
         });
}

Example example_of(const fp_models::Model& model, const ir::Launch& launch) {
  const executor::Tape tape(model, fp_models::ieee(model), checker::ValueSet(model.kernel.ops.size()));
  const executor::LaunchInputs inputs(launch);
  checker::Machines machines{executor::Machine(model), executor::Machine(model)};
  Example example{{.kernel = model.kernel.name}};
  for (executor::Machine& machine : machines) example.steps = machine.run(tape, inputs, {grid_steps}).steps;
  const report::Witness witness = checker::witness_of(model, launch, machines, 0);
  const report::Run& run = witness.runs.at(0);
  example.stage.args = witness.args;
  example.stage.range = run.range;
  example.results = run.outputs;
  for (const auto& [name, bytes] : run.outputs) example.stage.outputs.push_back(name);
  return example;
}

bool is_small(const ir::Launch& launch) {
  return std::ranges::all_of(launch.arguments,
                             [](const ir::Argument& each) { return each.size <= max_bytes; });
}

driver::KernelTask sized(const ir::Kernel& kernel, driver::KernelTask task, const Sizes& global) {
  if (kernel.required_local_size) return task;
  const unsigned last = Claims(kernel, task).question.dimensions - 1;
  task.request.local_size = ir::parse_size(group.at(last));
  task.request.global_size = ir::parse_size(global.at(last));
  return task;
}

// Some small launches and a full group.
std::vector<Example> examples_for_bits(const ir::Kernel& kernel, const driver::KernelTask& task) {
  checker::Random random{1};
  std::vector<Example> examples;
  const auto add = [&](const Claims& claims, unsigned tried, std::size_t wanted) {
    for (const ir::Launch& launch : lifelike_launches(claims, random, tried))
      if (examples.size() < wanted && is_small(launch) && keeps_to_assumptions(claims.model, launch))
        examples.push_back(example_of(claims.model, launch));
  };
  add(Claims(kernel, task), small_count, small_count);
  add(Claims(kernel, sized(kernel, task, group)), group_count, examples.size() + 1);
  return examples;
}

// The busiest of some launches that are wide enough for their stores not to wait for each other.
std::optional<Example> example_for_cost(const ir::Kernel& kernel, const driver::KernelTask& task) {
  checker::Random random{2};
  const Claims claims(kernel, sized(kernel, task, grid));
  std::optional<Example> busiest;
  for (const ir::Launch& launch : lifelike_launches(claims, random, grid_count, grid_steps))
    if (Example example = example_of(claims.model, launch);
        is_small(launch) && (!busiest || example.steps > busiest->steps))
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
    // Only the last stage is timed, so the first warms the device up.
    bundle.add({title,
                false,
                std::vector(example.results.empty() ? 2 : 1, example.stage),
                {{"cldrift", example.results}}});
  };
  for (const ir::Kernel& kernel : file.kernels) {
    const Claims claims(kernel, file.after);
    const std::vector<Example> examples = examples_for_bits(kernel, file.after);
    for (const devices::Program& program : {after, flushing})
      for (const Example& example : examples) add(bits, program, example, kernel.name);
    for (const ir::Object& object : claims.model.kernel.objects)
      if (object.is_result()) reply["formats"][kernel.name][object.name] = format_of(object.layout);
    std::optional<Example> wide = file.pinned.contains(kernel.name) && can_repeat(claims)
                                      ? example_for_cost(kernel, file.after)
                                      : std::nullopt;
    if (!wide) continue;
    wide->stage.range.global_size.resize(3, 1);
    wide->stage.range.global_size[2] = copies;
    wide->stage.range.local_size.resize(3, 1);
    wide->stage.outputs.clear();
    wide->results.clear();
    add(cost, before, *wide, fmt::format("{} before", kernel.name));
    add(cost, after, *wide, fmt::format("{} after", kernel.name));
  }
  if (!bits.empty()) bits.write(folder + "/bits");
  if (!cost.empty()) cost.write(folder + "/cost");
}

}  // namespace cldrift::fuzz
