// The pragmas on arithmetic. Only `#pragma OPENCL FP_CONTRACT OFF` binds every compiler: one may ignore any
// pragma that is not OpenCL's (OpenCL C, "Preprocessor Directives and Macros"). So those can permit, and
// never forbid.
#pragma once

#include <vector>

#include <clang/AST/ASTConsumer.h>
#include <clang/Basic/SourceLocation.h>
#include <llvm/ADT/DenseSet.h>

#include "frontend/source_facts.h"

namespace clang {
class Token;
}  // namespace clang

namespace cldrift::frontend {

// Leaves LLVM's `contract` flag on every operation that some compiler may fuse. It has to see each
// declaration before the other consumers do.
class PragmaReader : public clang::ASTConsumer {
 public:
  PragmaReader(const clang::SourceManager& sources, SourceFacts& facts) : sources_(sources), facts_(facts) {}

  void read(clang::Token& token);
  bool HandleTopLevelDecl(clang::DeclGroupRef group) override;

 private:
  bool is_of_opencl(const clang::Token& pragma) const;

  const clang::SourceManager& sources_;
  SourceFacts& facts_;
  std::vector<bool> is_off_{false};  // for the file, and for each open brace
  llvm::DenseSet<clang::SourceLocation> off_at_;
};

}  // namespace cldrift::frontend
