#include "fp_models/exposure.h"

#include <algorithm>
#include <array>

namespace cldrift::fp_models {

bool shows_zero_sign(const ir::Op& op, std::size_t arg) {
  if (op.code == ir::Opcode::fdiv || op.code == ir::Opcode::copysign) return arg == 1;
  if (op.code == ir::Opcode::bitcast) return true;
  if (op.code != ir::Opcode::call) return false;
  return std::ranges::any_of(
      std::array{"divide", "recip", "rsqrt", "pow", "rootn", "atan2", "gamma", "nextafter"},
      [&](const char* name) { return op.name.find(name) != std::string::npos; });
}

}  // namespace cldrift::fp_models
