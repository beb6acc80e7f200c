#include "tests/conformance/pocl.h"

#include <cmath>
#include <map>
#include <regex>
#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace cldrift::tests {
namespace {

using Json = nlohmann::json;

Json describe(const ir::Object& object, const ir::Argument& given) {
  Bytes bytes = given.bytes;
  bytes.resize(given.size);
  Json argument{{"role", object.role},
                {"is_result", object.is_result()},
                {"bytes", Json::binary(std::move(bytes))},
                {"extent", given.extent}};
  if (object.role == ir::Role::image)
    argument.update({{"dimensions", object.image.dimensions},
                     {"is_array", object.image.is_array},
                     {"channels", object.layout.fields.size()},
                     {"channel_type", object.layout.fields[0].scalar.type},
                     {"is_signed", object.layout.fields[0].scalar.is_signed}});
  return argument;
}

}  // namespace

PoclProgram::PoclProgram(const std::string& source, const Words& options)
    : source_("#pragma OPENCL FP_CONTRACT OFF\n#line 1\n" +
              std::regex_replace(source, std::regex("FP_CONTRACT +(ON|DEFAULT)"), "FP_CONTRACT OFF")),
      options_(fmt::format("-w -cl-fp32-correctly-rounded-divide-sqrt {}", fmt::join(options, " "))) {}

Outputs PoclProgram::run(const ir::Kernel& kernel, const ir::Launch& launch) const {
  Json job{{"source", source_},
           {"options", options_},
           {"kernel", kernel.name},
           {"dimensions", launch.geometry.dimensions},
           {"global", launch.geometry.global},
           {"local", launch.geometry.local}};
  for (const ir::ObjectId id : launch.arguments.ids())
    job["arguments"].push_back(describe(kernel.objects[id], launch.arguments[id]));
  std::string encoded;
  Json::to_cbor(job, encoded);
  const Scratch scratch;
  const std::string result = scratch.write("result", "");
  const Finished finished = run_program({CLDRIFT_POCL_HOST, scratch.write("job", encoded), result});
  if (finished.status != 0)
    throw std::runtime_error(fmt::format("'{}' failed on PoCL: {}", kernel.name, finished.err));
  Outputs outputs;
  for (const Json& bytes : Json::from_cbor(read_file(result))) outputs.add(bytes.get_binary());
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
