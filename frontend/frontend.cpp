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

Program compile(const ir::SourceFile& source, const BuildOptions& options) {
  llvm::LLVMContext context;
  Generated generated = generate(context, source, options, Doubles::available);
  // `fmax(x, 0.0)` and `float4 * 0.1` compile only on a device without doubles, so that is the one meant.
  if (!generated.module && !generated.facts.says_double) {
    Generated single = generate(context, source, options, Doubles::absent);
    if (single.module) generated = std::move(single);
  }
  Program program{.errors = std::move(generated.errors)};
  if (!generated.module) return program;
  for (const KernelFacts& facts : generated.facts.kernels) {
    llvm::Function* function = generated.module->getFunction(facts.symbol);
    if (function == nullptr || function->isDeclaration()) continue;
    try {
      ir::Kernel kernel = lower(flatten(*function), facts, generated.facts);
      kernel.options = options.math;
      kernel.language_version = options.language_version;
      annotate(kernel, facts);
      program.kernels.push_back(std::move(kernel));
    } catch (const ir::InputError& error) {
      const bool in_annotation = error.line != 0;
      program.errors.push_back(
          error_at(facts.span.file->path, in_annotation ? error.line : facts.span.line,
                   in_annotation ? error.what() : fmt::format("kernel '{}' {}", facts.name, error.what())));
    }
  }
  for (const Annotation& loose : generated.facts.loose_annotations)
    program.errors.push_back(
        error_at(loose.file, loose.line,
                 "this annotation belongs to no kernel; put it just before one, or inside it"));
  return program;
}

}  // namespace cldrift::frontend
