// Turns a kernel and all that it calls into one function in SSA form, without touching its arithmetic.
#pragma once

namespace llvm {
class Function;
}  // namespace llvm

namespace cldrift::frontend {

// Gives a copy, so that a kernel which another one calls stays as Clang made it.
// Throws ir::InputError on recursion, or if the result would be too large.
llvm::Function& flatten(llvm::Function& kernel);

}  // namespace cldrift::frontend
