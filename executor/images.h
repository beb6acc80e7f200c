// Image addressing and filtering, as the OpenCL C specification gives them.
#pragma once

#include <span>

#include "executor/memory.h"

namespace cldrift::executor {

struct ImageResult {
  Value value;
  // The texel that was picked, as three 16-bit coordinates; none where several were blended.
  std::optional<Bits> texel;
};

// Runs an image_read, image_write or image_query. After a failure, `memory.fault` says why.
ImageResult access_image(const fp_models::Operation& operation, ValueId id, std::span<const Value> args,
                         Memory& memory);

}  // namespace cldrift::executor
