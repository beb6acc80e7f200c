#include "devices/recorded_sources.h"

#include <algorithm>

#include <fmt/format.h>

#include "devices/linked_units.h"
#include "fp_models/builtins.h"
#include "frontend/element_types.h"
#include "frontend/includes.h"
#include "support/paths.h"

namespace cldrift::devices {
namespace {

// Keeps the options that cldrift knows, and takes the folders of headers out of them.
void take_options(const Records::Program& program, frontend::Headers& headers, RecordedSource& source) {
  const Words words = support::rebase_options(support::split_words(program.options), program.folder);
  for (auto at = words.begin(); at != words.end(); ++at) {
    Words option{*at};
    if ((*at == "-D" || *at == "-U" || *at == "-I" || *at == "-include") && at + 1 != words.end())
      option.push_back(*++at);
    try {
      const Words for_clang = frontend::parse_build_options(option).for_clang;
      if (option[0].starts_with("-I"))
        headers.folders.push_back(for_clang.at(1));
      else
        source.options.insert(source.options.end(), option.begin(), option.end());
    } catch (const ir::InputError&) {
      source.warnings.push_back(
          fmt::format("was built with '{}', which is no standard option and is left out", option[0]));
    }
  }
}

// A linker may relax every unit (API specification, "Program Linking Options"), but it defines no macro.
void take_link_options(const std::string& options, RecordedSource& source) {
  const ir::MathOptions compiled = frontend::parse_build_options(source.options).math;
  for (const std::string& word : support::split_words(options))
    if (word.starts_with("-cl-") && frontend::is_build_option(word) && !word.ends_with("-divide-sqrt"))
      source.options.push_back(word);
  const ir::MathOptions linked = frontend::parse_build_options(source.options).math;
  if (linked.fast_relaxed_math && !compiled.fast_relaxed_math)
    source.options.emplace_back("-U__FAST_RELAXED_MATH__");
  if ((linked.fast_relaxed_math || linked.finite_math) && !compiled.fast_relaxed_math &&
      !compiled.finite_math)
    source.options.insert(source.options.end(), {"-U__FINITE_MATH_ONLY__", "-D__FINITE_MATH_ONLY__=0"});
}

RecordedSource unit_of(const Records::Program& program) {
  RecordedSource source;
  frontend::Headers headers{{program.folder}, program.headers};
  take_options(program, headers, source);
  const frontend::Inlined inlined =
      frontend::inline_includes({support::Path(program.folder) / "program.cl", program.text}, headers);
  for (const std::string& folder : inlined.is_whole ? Words{} : headers.folders)
    source.options.push_back("-I" + folder);
  source.file = {"unit.cl", inlined.text};
  return source;
}

std::vector<RecordedSource> units_of(const Records::Programs& programs, const Records::Program& program) {
  if (program.units.empty()) return {unit_of(program)};
  std::vector<RecordedSource> units;
  for (const auto& [name, options] : program.units)
    if (programs.contains(name)) take_link_options(options, units.emplace_back(unit_of(programs.at(name))));
  return units;
}

// Moves the names of a unit's own kernels to it.
void claim_kernels(RecordedSource& unit, Words& names) {
  const frontend::Translation translation(unit.file, frontend::parse_build_options(unit.options));
  std::erase_if(names, [&](const std::string& name) {
    if (translation.index_of(name)) unit.names.push_back(name);
    return translation.index_of(name).has_value();
  });
}

// The one type in which a kernel reads and writes a buffer, where that is not what its pointer says.
std::optional<ir::Scalar> accessed_type(const ir::Kernel& kernel, const ir::Flow& flow, ir::ObjectId buffer) {
  const ir::Object& object = kernel.objects[buffer];
  std::set<ir::Type> types;
  for (const auto* accesses : {&flow.readers[buffer], &flow.writers[buffer]})
    for (const ir::ValueId id : *accesses) {
      const ir::Type type = kernel.access_type(kernel[id]);
      types.insert(kernel[id].bits >= ir::size_of(type) ? type : ir::Type::ptr);
    }
  const std::vector<ir::Field>& fields = object.layout.fields;
  if (object.role != ir::Role::buffer || types.size() != 1 || types.contains(ir::Type::ptr) || fields.empty())
    return std::nullopt;
  // A struct of floats is copied in words, so only bytes count as wider integers.
  const ir::Type type = *types.begin();
  const bool is_other =
      ir::is_float(type)
          ? std::ranges::count(fields, type, [](const ir::Field& field) { return field.scalar.type; }) == 0
          : object.layout.size == 1 && ir::size_of(type) > 1;
  return is_other ? std::optional(ir::Scalar{type, true}) : std::nullopt;
}

OtherBuilds summary_of(const std::vector<frontend::OtherBuild>& builds, const ir::Kernel& usual) {
  const auto count_of = [](const ir::Kernel& kernel) {
    return static_cast<unsigned>(std::ranges::count_if(kernel.objects, &ir::Object::is_argument));
  };
  OtherBuilds summary{builds[0].labels[1].empty() ? "with some macros of devices" : builds[0].labels[1]};
  const unsigned count = count_of(usual);
  const ir::Flow usual_flow(usual);
  for (const frontend::OtherBuild& build : builds) {
    std::optional<ir::Flow> flow;
    if (build.kernel && !is_opaque(*build.kernel) && count_of(*build.kernel) == count)
      flow.emplace(*build.kernel);
    for (unsigned index = 0; index < count; ++index) {
      const ir::ObjectId id{index};
      if (!flow || !flow->readers[id].empty()) summary.read.insert(index);
      if (!flow || !flow->writers[id].empty()) summary.written.insert(index);
      if (build.kernel &&
          (count_of(*build.kernel) != count ||
           !are_alike(accessed_layout(usual, usual_flow, id),
                      flow ? accessed_layout(*build.kernel, *flow, id) : build.kernel->objects[id].layout)))
        summary.retyped.insert(index);
    }
  }
  return summary;
}

// Whether each kernel has the types that were stated for it, and no other that it lacked before.
bool has_stated_types(const RecordedSource& stated, const RecordedSource& plain) {
  for (const auto& [name, kernel] : plain.kernels) {
    if (!stated.kernels.contains(name)) return false;
    const ir::Flow flow(kernel);
    const bool is_stated = kernel.spans[kernel.span].file->text == plain.file.text;
    for (const ir::ObjectId id : kernel.objects.ids()) {
      if (!kernel.objects[id].is_argument()) break;
      if (!are_alike(stated.kernels.at(name).objects[id].layout,
                     is_stated ? accessed_layout(kernel, flow, id) : kernel.objects[id].layout))
        return false;
    }
  }
  return true;
}

}  // namespace

bool are_alike(const ir::Layout& a, const ir::Layout& b) {
  const auto form = [](const ir::Field& field) { return std::pair(field.offset, field.scalar.type); };
  return a.size == b.size && std::ranges::equal(a.fields, b.fields, {}, form, form);
}

std::vector<frontend::Error> RecordedSource::compile() {
  frontend::Translation translation(file, frontend::parse_build_options(options));
  kernels.clear();
  other_builds.clear();
  for (const std::string& name : names) {
    const std::optional<std::size_t> index = translation.index_of(name);
    if (!index) continue;
    auto lowered = translation.lower(*index);
    auto* kernel = std::get_if<ir::Kernel>(&lowered);
    if (kernel == nullptr) continue;
    if (const std::vector<frontend::OtherBuild> others = translation.other_builds(*index); !others.empty())
      other_builds[name] = summary_of(others, *kernel);
    kernels.emplace(name, std::move(*kernel));
  }
  return translation.errors;
}

std::vector<RecordedSource> sources_of(const Records::Programs& programs, const std::string& program,
                                       Words names,
                                       const std::function<std::string(const std::string&)>& path_for) {
  if (!programs.contains(program)) return {};
  std::vector<RecordedSource> units = units_of(programs, programs.at(program));
  for (RecordedSource& unit : units)
    if (units.size() > 1) claim_kernels(unit, names);
  // What is left stands in a unit that cldrift cannot compile.
  for (const std::string& name : names)
    for (RecordedSource& unit : units)
      if (units.size() == 1 || unit.file.text.find(name) != std::string::npos) {
        unit.names.push_back(name);
        break;
      }
  std::vector<RecordedSource> sources;
  for (std::size_t i = 0; i < units.size(); ++i) {
    if (units[i].names.empty()) continue;
    RecordedSource& source = sources.emplace_back(units[i]);
    source.file.path = path_for(source.names[0]);
    source.compile();
    if (units.size() > 1) link(source, units, i);
  }
  return sources;
}

bool is_opaque(const ir::Kernel& kernel) {
  return std::ranges::any_of(kernel.ops, [](const ir::Op& op) {
    return op.code == ir::Opcode::unsupported ||
           (op.code == ir::Opcode::call && fp_models::builtin_of(op) == nullptr);
  });
}

ir::Layout accessed_layout(const ir::Kernel& kernel, const ir::Flow& flow, ir::ObjectId argument) {
  const std::optional<ir::Scalar> scalar = accessed_type(kernel, flow, argument);
  return scalar ? frontend::layout_of(*scalar) : kernel.objects[argument].layout;
}

void state_accessed_types(RecordedSource& source) {
  std::map<std::size_t, std::string, std::greater<>> insertions;
  const std::string& text = source.file.text;
  for (const auto& [name, kernel] : source.kernels) {
    const ir::Flow flow(kernel);
    const ir::Span& span = kernel.spans[kernel.span];
    for (const ir::ObjectId id : kernel.objects.ids())
      if (const std::optional<ir::Scalar> scalar = accessed_type(kernel, flow, id);
          scalar && span.file->text == text)
        insertions[text.find_last_of("\n;}", span.point) + 1] +=
            fmt::format("// cldrift: holds {} {}\n", kernel.objects[id].name, frontend::name_of(*scalar));
  }
  if (insertions.empty()) return;
  RecordedSource stated = source;
  for (const auto& [offset, lines] : insertions)
    stated.file.text.insert(offset, offset == 0 || text[offset - 1] == '\n' ? lines : "\n" + lines);
  // Where a macro makes several kernels, the annotations may land at the wrong one.
  if (stated.compile().empty() && has_stated_types(stated, source)) source = std::move(stated);
}

}  // namespace cldrift::devices
