// Turns a kernel and all that it calls into one function in SSA form, without touching its arithmetic.
#pragma once

namespace llvm {
class Function;
}  // namespace llvm

namespace cldrift::frontend {

// The metadata on a product that Clang would put into an `llvm.fmuladd`.
inline constexpr const char* in_sum_mark = "cldrift.in_sum";

// Gives a copy, so that a kernel which another one calls stays as Clang made it.
// Throws ir::InputError on recursion, or if the result would be too large.
llvm::Function& flatten(llvm::Function& kernel);

}  // namespace cldrift::frontend
