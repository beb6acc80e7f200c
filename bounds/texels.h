// The conversions between a kernel's floats and the channels of an image, with all that their choices permit.
#pragma once

#include "bounds/bounds.h"

namespace cldrift::bounds {

// From what is known of a texel to what a read gives; and from a write's operand to what the texel holds.
AbstractValue read_texel(const fp_models::Model& model, ValueId read, const AbstractValue& held);
AbstractValue written_texel(const fp_models::Model& model, ValueId write, const AbstractValue& value);

}  // namespace cldrift::bounds
