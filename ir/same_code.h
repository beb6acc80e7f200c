// Compares two builds of one kernel, without regard to where in the source their operations stand.
#pragma once

#include "ir/kernel.h"

namespace cldrift::ir {

// Without regard to their arguments, or to what the pragmas around them permit.
bool same_operation(const Op& a, const Op& b);
bool same_object(const Object& a, const Object& b);
// Whether one launch serves both.
bool same_arguments(const Kernel& a, const Kernel& b);

// Whether both have the same operations and objects, and `narrower` may do nothing that `wider` may not. It
// does not look at annotations, or at the flags of the whole kernel.
bool covers(const Kernel& wider, const Kernel& narrower);

}  // namespace cldrift::ir
