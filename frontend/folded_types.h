// What Clang settles while it parses, so that no run can be given both values: the extents of arrays and
// vectors, alignments, and the arms of `_Generic` and `__builtin_choose_expr`.
#pragma once

#include "frontend/folding.h"

namespace clang {
class Decl;
}  // namespace clang

namespace cldrift::frontend {

// Adds those of one declaration.
void read_settled(clang::Decl& declaration, Constants& constants);

}  // namespace cldrift::frontend
