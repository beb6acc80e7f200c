// `long long` has 128 bits in OpenCL C, so a literal such as 1024LLU widens the arithmetic around it.
#pragma once

namespace llvm {
class Function;
}  // namespace llvm

namespace cldrift::frontend {

// Does that arithmetic in halves of 64 bits. It leaves a conversion to or from float, and a division by
// anything but a small constant, as they are unless their operands are known to fit one half.
void split_wide_integers(llvm::Function& function);

}  // namespace cldrift::frontend
