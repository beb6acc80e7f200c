#include "devices/compare/catalog.h"

#include <algorithm>

#include <fmt/core.h>
#include <llvm/ADT/StringRef.h>

#include "frontend/element_types.h"

namespace cldrift::devices {
namespace {

// By what the driver says alone, such as "float4*".
KnownKernel::Parameter declared(const TracedKernel::Parameter& parameter, std::size_t index) {
  KnownKernel::Parameter known{parameter.name.empty() ? fmt::format("argument {}", index) : parameter.name,
                               parameter.type};
  const llvm::StringRef type = parameter.type;
  const std::optional<ir::Scalar> scalar = frontend::scalar_named(type.rtrim("* ").rtrim("0123456789"));
  // Bytes may stand for anything, and a vector of three has padding.
  if (scalar && ir::size_of(scalar->type) > 1 && !type.contains('3'))
    known.layout = frontend::layout_of(*scalar);
  return known;
}

// A trace holds four channels of 32 bits for each texel.
ir::Layout texel_of(const ir::Object& image) {
  ir::Layout layout{16};
  const ir::Scalar own = image.layout.fields.at(0).scalar;
  for (std::uint32_t lane = 0; lane < 4; ++lane)
    layout.fields.push_back(
        {4 * lane, ir::is_float(own.type) ? ir::Scalar{ir::Type::f32, true} : own, {'.', "xyzw"[lane]}});
  return layout;
}

void take_in_code(KnownKernel& known) {
  const ir::Kernel& kernel = *known.code;
  const ir::Flow flow(kernel);
  for (std::uint32_t index = 0; index < known.parameters.size(); ++index) {
    const ir::ObjectId id{index};
    const ir::Object& object = kernel.objects[id];
    KnownKernel::Parameter& parameter = known.parameters[index];
    const std::optional<ir::Scalar> accessed = accessed_type(kernel, flow, id);
    parameter.name = object.name;
    parameter.layout = accessed ? frontend::layout_of(*accessed)
                                : (object.role == ir::Role::image ? texel_of(object) : object.layout);
    parameter.is_read = !flow.readers[id].empty() || is_opaque(kernel);
    if (!flow.writers[id].empty() || !is_opaque(kernel)) parameter.is_written = !flow.writers[id].empty();
  }
}

}  // namespace

void Catalog::add(const Trace& trace) {
  programs.insert(trace.programs.begin(), trace.programs.end());
  std::map<std::string, Words> names;
  for (const auto& [key, traced] : trace.kernels) {
    const auto [known, is_new] = kernels.try_emplace(key, KnownKernel{key});
    if (!is_new) continue;
    names[key.program].push_back(key.name);
    for (const TracedKernel::Parameter& parameter : traced.parameters)
      known->second.parameters.push_back(declared(parameter, known->second.parameters.size()));
  }
  const auto path_for = [](const std::string& kernel) { return fmt::format("<program of {}>", kernel); };
  for (const auto& [program, launched] : names) {
    for (RecordedSource& found : sources_of(programs, program, launched, path_for)) {
      const RecordedSource& source = sources_.emplace_back(std::move(found));
      for (const std::string& name : source.names) kernels.at({program, name}).source = &source;
      for (const auto& [name, code] : source.kernels) {
        KnownKernel& known = kernels.at({program, name});
        if (std::ranges::count_if(code.objects, &ir::Object::is_argument) != std::ssize(known.parameters))
          continue;
        known.code = &code;
        take_in_code(known);
      }
    }
  }
}

}  // namespace cldrift::devices
