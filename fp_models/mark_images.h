// What a device may do at an image: convert a channel inexactly, flush it, and miss a texel far outside.
#pragma once

#include "fp_models/model.h"

namespace cldrift::fp_models {

// Whole coordinates need a sampler that neither filters nor normalises, and whole values one that does not
// filter. Otherwise "the values returned are undefined" (OpenCL C, "Built-in Image Read Functions").
inline bool is_undefined_read(ir::Sampler sampler, Type coordinate, Type value) {
  return (!ir::is_float(coordinate) && (sampler.linear() || sampler.normalised())) ||
         (sampler.linear() && !ir::is_float(value));
}

// False for any other operation, and for a sampler that the host passes.
inline bool is_undefined_read(const ir::Kernel& kernel, const ir::Op& op) {
  return op.code == ir::Opcode::image_read &&
         is_undefined_read({kernel.constant(op.args[1]).value_or(0)}, kernel[op.args[2]].type, op.type);
}

class Marker;

// Gives each image its stated format. An access that does not suit it becomes unsupported.
void take_in_formats(ir::Kernel& kernel, const Overrides& overrides);
void mark_images(Marker& marker);

// Whether a choice at a read changes which texel is read, and not the value that it gives.
inline bool moves_texel(const Choice& choice) {
  return choice.freedom == Freedom::sampling || choice.freedom == Freedom::conversion;
}

}  // namespace cldrift::fp_models
