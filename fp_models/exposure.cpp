#include "fp_models/exposure.h"

namespace cldrift::fp_models {

bool shows_zero_sign(const Model& model, ValueId id, std::size_t arg) {
  const ir::Op& op = model.kernel[id];
  switch (op.code) {
    case ir::Opcode::fdiv:
    case ir::Opcode::copysign: return arg == 1;
    case ir::Opcode::bitcast: return true;
    case ir::Opcode::call: return !calls(op, hides_zero_sign);
    default: return model.leeway[id].shows_bits || op.combine == ir::Combine::compare_exchange;
  }
}

std::vector<Bits> border_values(const ir::Op& read) {
  if (read.lane != 3) return {0};
  return {0, ir::Scalar{read.type}.bits(1)};
}

}  // namespace cldrift::fp_models
