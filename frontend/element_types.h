// Buffers that hold other numbers than their pointers say, as floats that are passed as `uchar *`.
#pragma once

#include "frontend/annotations.h"
#include "ir/kernel.h"

namespace cldrift::frontend {

// The layout of a buffer of such numbers.
ir::Layout layout_of(ir::Scalar scalar);

// As OpenCL C names them. There is no name for a truth value or a pointer.
std::optional<ir::Scalar> scalar_named(std::string_view name);
std::string_view name_of(ir::Scalar scalar);

// Gives the buffer its layout, if the annotation is "holds NAME TYPE". Throws ir::InputError.
bool take_element_type(const Annotation& annotation, ir::Kernel& kernel);

}  // namespace cldrift::frontend
