// Whether two values that are left in a result are the same, or within one of its tolerances.
#pragma once

#include "bounds/bounds.h"

namespace cldrift::bounds {

Agreement agreement_in(const ir::Question& question, ir::ObjectId object, Type type,
                       const AbstractValue& fact);

}  // namespace cldrift::bounds
