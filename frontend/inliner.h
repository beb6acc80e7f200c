// Inlines calls and changes nothing else. LLVM's inliner simplifies what it copies, so the same statement
// would have other operations, and with them other choices, in a helper than in the kernel.
#pragma once

namespace llvm {
class Function;
}  // namespace llvm

namespace cldrift::frontend {

// `prepare` sees the function and all that it calls, as they were. Throws `ir::InputError` on recursion, and
// for a kernel that would grow too large.
void inline_calls(llvm::Function& function, void (&prepare)(llvm::Function&));

}  // namespace cldrift::frontend
