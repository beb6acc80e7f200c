#include "frontend/frontend.h"

#include <fmt/core.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

#include "frontend/codegen.h"
#include "frontend/flatten.h"
#include "frontend/lowering.h"
#include "ir/question.h"

namespace cldrift::frontend {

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
      program.kernels.push_back(std::move(kernel));
    } catch (const ir::InputError& error) {
      const ir::Span& at = facts.span;
      const std::string message = fmt::format("kernel '{}' {}", facts.name, error.what());
      program.errors.push_back(
          {message, at.file->path, at.line, at.column,
           fmt::format("{}:{}:{}: error: {}\n", at.file->path, at.line, at.column, message)});
    }
  }
  return program;
}

}  // namespace cldrift::frontend
