// The one pass over Clang's syntax tree.
#pragma once

#include <memory>

#include "frontend/source_facts.h"

namespace clang {
class ASTConsumer;
}  // namespace clang

namespace cldrift::frontend {

// Fills in the kernels and spans of `facts`. It has to see each declaration before code generation does.
std::unique_ptr<clang::ASTConsumer> make_ast_reader(SourceFacts& facts);

}  // namespace cldrift::frontend
