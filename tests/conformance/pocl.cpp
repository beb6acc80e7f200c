#include "tests/conformance/pocl.h"

#include <cmath>
#include <map>
#include <set>

#include <fmt/format.h>

#include "checker/concrete/launch_runner.h"
#include "checker/witness/concretise.h"

namespace cldrift::tests {

PoclProgram::PoclProgram(const std::string& source, const Words& options)
    : program_(devices::without_contraction(devices::self_contained({"test.cl", source}, options))) {
  program_.options.emplace_back("-cl-fp32-correctly-rounded-divide-sqrt");
}

Outputs PoclProgram::run(const ir::Kernel& kernel, const ir::Launch& launch) const {
  devices::Bundle bundle;
  devices::Stage stage{bundle.add(program_), kernel.name, checker::arguments_of(kernel, launch),
                       checker::range_of(launch.geometry)};
  for (const ir::ObjectId id : launch.arguments.ids())
    if (kernel.objects[id].is_result()) stage.outputs.push_back(kernel.objects[id].name);
  const std::string id = bundle.add(devices::Launch{.stages = {stage}});
  const Scratch scratch;
  bundle.write(scratch.path);
  setenv("POCL_CACHE_DIR", CLDRIFT_POCL_CACHE, 1);
  const Finished finished =
      run_program({CLDRIFT_DEVICE, "--device", "Portable Computing Language", scratch.path});
  if (finished.status != 0) throw std::runtime_error(finished.err);
  const devices::Result result = bundle.read_results(scratch.path).at(0).launches.at(id);
  if (result.ends != "cleanly")
    throw std::runtime_error(fmt::format("'{}' on PoCL: {}: {}", kernel.name, result.ends, result.message));
  Outputs outputs(launch.arguments.size());
  for (auto& [object, bytes] : checker::contents_of(kernel, result.outputs))
    outputs[object] = std::move(bytes);
  return outputs;
}

Comparison compare(const ir::Kernel& kernel, Execution& execution, const Outputs& outputs, Real tolerance) {
  std::map<executor::Place, unsigned> lines;
  for (const executor::Written& written : execution.memory().results())
    lines[written.place] = kernel.span_of(written.op).line;
  Comparison found;
  std::multiset<unsigned> shown;
  for (const ir::ObjectId id : outputs.ids()) {
    const ir::Object& object = kernel.objects[id];
    for (std::uint64_t start = 0; start < outputs[id].size(); start += object.layout.size) {
      for (const ir::Field& field : object.layout.fields) {
        const executor::Place place{id, start + field.offset};
        const ir::Scalar scalar = field.scalar;
        const executor::Value ours = execution.memory().peek(place, scalar.type);
        Bits theirs = 0;
        std::memcpy(&theirs, &outputs[id].at(place.offset), ir::size_of(scalar.type));
        found.undefined += ours.undefined ? 1 : 0;
        if (ours.undefined || alike(scalar.type, ours.bits, theirs) ||
            std::fabs(scalar.value(ours.bits) - scalar.value(theirs)) < tolerance ||
            shown.count(*shown.insert(lines[place])) > 2)
          continue;
        found.differences.push_back(fmt::format("line {}: {} is {}, but {} on PoCL", lines[place],
                                                object.element_name(place.offset), scalar.show(ours.bits),
                                                scalar.show(theirs)));
      }
    }
  }
  return found;
}

}  // namespace cldrift::tests
