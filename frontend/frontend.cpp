#include "frontend/frontend.h"

#include <fmt/core.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

#include "frontend/codegen.h"
#include "frontend/flatten.h"
#include "frontend/lowering.h"
#include "ir/question.h"

namespace cldrift::frontend {

namespace {

void annotate(ir::Kernel& kernel, const KernelFacts& facts) {
  for (const Annotation& annotation : facts.annotations)
    ir::parse_annotation(annotation.text, annotation.line, kernel.annotations);
  for (const auto& [name, shape] : kernel.annotations.shapes)
    for (ir::Object& object : kernel.objects)
      object.is_scratch |=
          shape == ir::Shape::scratch && object.is_argument() && object.name == name.argument;
}

}  // namespace

Error error_at(const std::string& file, unsigned line, const std::string& message) {
  return {message, file, line, line != 0 ? 1U : 0U,
          fmt::format("{}{}: error: {}\n", file, line != 0 ? fmt::format(":{}:1", line) : "", message)};
}

struct Translation::State {
  BuildOptions options;
  llvm::LLVMContext context;
  Generated generated;
};

Translation::Translation(const ir::SourceFile& source, const BuildOptions& options)
    : state_(new State{options}) {
  Generated& generated = state_->generated;
  generated = generate(state_->context, source, options, Doubles::available);
  lookups = generated.lookups;
  const bool is_cut_short = std::ranges::any_of(generated.errors, &Error::hides_text);
  // `fmax(x, 0.0)` and `float4 * 0.1` compile only on a device without doubles, so that is the one meant.
  if (!generated.module && !generated.facts.says_double && !is_cut_short) {
    Generated single = generate(state_->context, source, options, Doubles::absent);
    lookups.insert(single.lookups.begin(), single.lookups.end());
    if (single.module) generated = std::move(single);
  }
  errors = std::move(generated.errors);
  is_fragment = generated.facts.kernels.empty() && !generated.says_kernel && !is_cut_short &&
                !mentions_kernels(source.text) && source.text.find('\0') == std::string::npos;
  if (!generated.module) return;
  std::erase_if(generated.facts.kernels, [&](const KernelFacts& facts) {
    const llvm::Function* function = generated.module->getFunction(facts.symbol);
    return function == nullptr || function->isDeclaration();
  });
  kernels = outline(std::exchange(generated.tokens, {}), generated.facts);
  for (const Annotation& loose : generated.facts.loose_annotations)
    errors.push_back(error_at(loose.file, loose.line,
                              "this annotation belongs to no kernel; put it just before one, or inside it"));
}

Translation::~Translation() = default;

std::variant<ir::Kernel, Error> Translation::lower(std::size_t index) {
  const Generated& generated = state_->generated;
  const KernelFacts& facts = generated.facts.kernels.at(index);
  try {
    ir::Kernel kernel =
        frontend::lower(flatten(*generated.module->getFunction(facts.symbol)), facts, generated.facts);
    kernel.options = state_->options.math;
    kernel.language_version = state_->options.language_version;
    annotate(kernel, facts);
    return kernel;
  } catch (const ir::InputError& error) {
    if (error.line != 0) return error_at(facts.span.file->path, error.line, error.what());
    return error_at(facts.span.file->path, facts.span.line,
                    fmt::format("kernel '{}' {}", facts.name, error.what()));
  }
}

Program compile(const ir::SourceFile& source, const BuildOptions& options) {
  Translation translation(source, options);
  Program program{.errors = translation.errors};
  for (std::size_t i = 0; i < translation.kernels.size(); ++i) {
    std::variant<ir::Kernel, Error> lowered = translation.lower(i);
    if (auto* kernel = std::get_if<ir::Kernel>(&lowered))
      program.kernels.push_back(std::move(*kernel));
    else
      program.errors.push_back(std::get<Error>(lowered));
  }
  return program;
}

}  // namespace cldrift::frontend
