// The conversions between a kernel's floats and the channels of an image, under any alternative.
#pragma once

#include "fp_models/arithmetic.h"

namespace cldrift::executor {

ir::Bits read_texel(const ir::Object& image, fp_models::Behaviour how, ir::Bits held);
ir::Bits written_texel(const ir::Object& image, fp_models::Behaviour how, ir::Bits value);

}  // namespace cldrift::executor
