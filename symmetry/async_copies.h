// The order between an asynchronous copy and the other accesses of its group. Any work-item may move any
// element, so indices tell nothing here.
#pragma once

#include "symmetry/classes.h"

namespace cldrift::symmetry {

// Whether the whole group reaches this access of a copy, gives it the same pointer, and waits for it before
// it ends or starts that copy again.
bool is_well_formed_copy(const fp_models::Model& model, ir::ValueId copy,
                         const ir::IndexVector<ValueId, Variation>& variation);
// Whether either access is part of such a copy, and the other is not part of the same one.
bool meets_copy(const ir::Kernel& kernel, ir::ValueId a, ir::ValueId b);
// Whether the group has waited for each copy before the other access, and has passed a barrier between each
// plain access and a later copy.
bool is_ordered_with_copy(const fp_models::Model& model, ir::ValueId a, ir::ValueId b, ir::Space space);

}  // namespace cldrift::symmetry
