#include "frontend/build.h"

#include <fmt/core.h>

#include "frontend/device_kinds.h"
#include "frontend/element_types.h"
#include "frontend/flatten.h"
#include "frontend/lowering.h"
#include "ir/question.h"

namespace cldrift::frontend {
namespace {

void annotate(ir::Kernel& kernel, const KernelFacts& facts) {
  for (const Annotation& annotation : facts.annotations)
    if (!take_element_type(annotation, kernel))
      ir::parse_annotation(annotation.text, annotation.line, kernel.annotations);
  for (const auto& [name, shape] : kernel.annotations.shapes)
    for (ir::Object& object : kernel.objects)
      object.is_scratch |=
          shape == ir::Shape::scratch && object.is_argument() && object.name == name.argument;
}

// Then a device without doubles takes other arms, or does not build the file.
bool has_asked_for_doubles(const MacroLog& log) {
  return requires_extension(log, doubles_macro) || std::ranges::any_of(log.uses, [](const MacroUse& use) {
           return !use.value.empty() && extension_behind(use.name).value_or(use.name) == doubles_macro;
         });
}

}  // namespace

Build::Build(const ir::SourceFile& source, BuildOptions given, Doubles with)
    : options(std::move(given)), doubles(with), generated(generate(context_, source, options, with)) {
  if (!compiles()) return;
  std::erase_if(generated.facts.kernels, [&](const KernelFacts& facts) {
    const llvm::Function* function = generated.module->getFunction(facts.symbol);
    return function == nullptr || function->isDeclaration();
  });
  const Outliner& outliner =
      outliner_.emplace(std::exchange(generated.tokens, {}), generated.facts, source.text);
  for (const KernelFacts& kernel : generated.facts.kernels) kernels.push_back(outliner.outline(kernel));
}

std::optional<std::size_t> Build::index_of(const std::string& kernel) const {
  const auto found = std::ranges::find(kernels, kernel, &KernelOutline::name);
  return found != kernels.end() ? std::optional<std::size_t>(found - kernels.begin()) : std::nullopt;
}

Excerpt Build::excerpt(std::size_t index, const ir::SourceFile& source) const {
  return outliner_.value().excerpt(generated.facts.kernels.at(index), source);
}

std::variant<ir::Kernel, Error> Build::lower(std::size_t index) const {
  const KernelFacts& facts = generated.facts.kernels.at(index);
  try {
    ir::Kernel kernel =
        frontend::lower(flatten(*generated.module->getFunction(facts.symbol)), facts, generated.facts);
    kernel.options = options.math;
    kernel.unoptimised = options.unoptimised;
    kernel.language_version = options.language_version;
    kernel.says_double |= doubles == Doubles::available && has_asked_for_doubles(generated.macros);
    annotate(kernel, facts);
    return kernel;
  } catch (const ir::InputError& error) {
    if (error.line != 0) return error_at(facts.span.file->path, error.line, error.what());
    return error_at(facts.span.file->path, facts.span.line,
                    fmt::format("kernel '{}' {}", facts.name, error.what()));
  }
}

}  // namespace cldrift::frontend
