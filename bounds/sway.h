// Which bounds can gain if the range of an input is divided. It only guides the effort: no proof rests on it.
#pragma once

#include "bounds/bounds.h"
#include "bounds/outline.h"

namespace cldrift::bounds {

ir::IndexVector<ValueId, bool> swayed_by(const Problem& problem, const Outline& outline, ValueId input);

}  // namespace cldrift::bounds
