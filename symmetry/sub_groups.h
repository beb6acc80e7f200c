// What the width of a sub-group bears on.
#pragma once

#include "symmetry/classes.h"

namespace cldrift::symmetry {

// The widths that the assumption `sub-group-widths` leaves, the narrowest first.
std::vector<unsigned> sub_group_widths(const ir::Kernel& kernel);

// Whether it asks about sub-groups, or is computed by one.
bool involves_sub_group(const ir::Op& op);

// Of these operations, those that are more than integer arithmetic on ids, sizes and inputs. Two platforms
// may disagree on the others, by way of the width, but the work-items of one launch share their width.
ValueSet beyond_widths(const fp_models::Model& model, ValueSet ops);

}  // namespace cldrift::symmetry
