// Inlines calls and changes nothing else. LLVM's inliner simplifies what it copies, so the same statement
// would have other operations, and with them other choices, in a helper than in the kernel.
#pragma once

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace cldrift::frontend {

// Newer versions of Clang make each kernel a wrapper that only calls its body. This puts the body in its
// place, or every operation would seem to be reached through a call.
void unwrap_kernels(llvm::Module& module);

// `prepare` sees the function and all that it calls, as they were. Throws `ir::InputError` on recursion, and
// for a kernel that would grow too large.
void inline_calls(llvm::Function& function, void (&prepare)(llvm::Function&));

}  // namespace cldrift::frontend
