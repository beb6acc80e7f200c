// Runs Clang on one file, up to unoptimised LLVM IR for spir64.
#pragma once

#include <memory>

#include <llvm/IR/Module.h>

#include "frontend/frontend.h"
#include "frontend/source_facts.h"

namespace cldrift::frontend {

enum class Doubles : std::uint8_t { available, absent };

struct Generated {
  std::unique_ptr<llvm::Module> module;  // null after an error
  SourceFacts facts;
  std::vector<Error> errors;
};

// An operation carries LLVM's `contract` flag exactly where no FP_CONTRACT OFF is in force.
Generated generate(llvm::LLVMContext& context, const ir::SourceFile& source, const BuildOptions& options,
                   Doubles doubles);

}  // namespace cldrift::frontend
