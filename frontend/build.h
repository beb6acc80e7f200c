// One file, compiled as one device sees it.
#pragma once

#include <llvm/IR/LLVMContext.h>

#include "frontend/codegen.h"

namespace cldrift::frontend {

class Build {
 public:
  Build(const ir::SourceFile& source, BuildOptions given, Doubles with);

  bool compiles() const { return generated.module != nullptr; }
  std::optional<std::size_t> index_of(const std::string& kernel) const;
  std::variant<ir::Kernel, Error> lower(std::size_t index) const;
  Excerpt excerpt(std::size_t index, const ir::SourceFile& source) const;

  const BuildOptions options;
  const Doubles doubles;

 private:
  llvm::LLVMContext context_;
  std::optional<Outliner> outliner_;

 public:
  Generated generated;
  std::vector<KernelOutline> kernels;  // as in its facts
};

}  // namespace cldrift::frontend
