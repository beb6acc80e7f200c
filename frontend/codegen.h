// Runs Clang on one file, up to unoptimised LLVM IR for spir64.
#pragma once

#include <memory>

#include <llvm/IR/Module.h>

#include "frontend/frontend.h"
#include "frontend/macro_log.h"
#include "frontend/source_facts.h"

namespace clang {
class ASTConsumer;
}  // namespace clang

namespace cldrift::frontend {

struct Generated {
  std::unique_ptr<llvm::Module> module;  // null after an error
  SourceFacts facts;
  MacroLog macros;
  Tokens tokens;
  Lookups lookups;
  std::vector<Error> errors;
  bool says_kernel = false;
};

// An operation carries LLVM's `contract` flag exactly where no `#pragma OPENCL FP_CONTRACT OFF` is in force.
Generated generate(llvm::LLVMContext& context, const ir::SourceFile& source, const BuildOptions& options,
                   Doubles doubles);

// Gives only the macros and the lookups.
Generated preprocess(const ir::SourceFile& source, const BuildOptions& options, Doubles doubles);

// Gives the syntax tree of the same compilation to a consumer. False after an error.
bool parse(const ir::SourceFile& source, const BuildOptions& options, Doubles doubles,
           std::unique_ptr<clang::ASTConsumer> consumer);

}  // namespace cldrift::frontend
