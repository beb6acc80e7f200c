// The convert_* functions.
#include "frontend/builtins.h"

namespace cldrift::frontend {
namespace {

ValueId saturate(Builder& builder, ValueId value, ir::Scalar from, ir::Scalar to) {
  if (to.lowest() > from.lowest())
    value = builder.binary(Opcode::smax, value, builder.number(from.type, to.lowest()));
  if (to.highest() < from.highest())
    value = builder.binary(from.is_signed ? Opcode::smin : Opcode::umin, value,
                           builder.number(from.type, to.highest()));
  return value;
}

}  // namespace

std::optional<ir::Rounding> rounding_suffix(std::string_view name) {
  if (name.ends_with("_rte")) return ir::Rounding::nearest;
  if (name.ends_with("_rtz")) return ir::Rounding::toward_zero;
  if (name.ends_with("_rtp")) return ir::Rounding::up;
  if (name.ends_with("_rtn")) return ir::Rounding::down;
  return std::nullopt;
}

Lowered lower_conversion(Builder& builder, const Call& call) {
  if (!call.name.starts_with("convert_") || call.parameters.size() != 1) return std::nullopt;
  const ir::Scalar from = call.parameters[0].scalar;
  const ir::Scalar to{call.type, !call.name.starts_with("convert_u")};
  const bool saturates = call.name.find("_sat") != std::string::npos;
  const std::optional<ir::Rounding> rounding = rounding_suffix(call.name);
  return call.each_lane([&](unsigned lane) {
    const ValueId value = call.arg(0, lane);
    if (!ir::is_float(from.type) && !ir::is_float(to.type))
      return builder.resize(saturates ? saturate(builder, value, from, to) : value,
                            {to.type, from.is_signed});
    if (from.type == to.type) return value;
    if (!ir::is_float(to.type))
      return builder.emit({.code = Opcode::float_to_int,
                           .type = to.type,
                           .args = {value},
                           .rounding = rounding.value_or(ir::Rounding::toward_zero),
                           .is_signed = to.is_signed,
                           .saturates = saturates});
    return builder.emit({.code = ir::is_float(from.type) ? Opcode::fconvert : Opcode::int_to_float,
                         .type = to.type,
                         .args = {value},
                         .rounding = rounding.value_or(ir::Rounding::nearest),
                         .is_signed = from.is_signed,
                         .default_rounding = !rounding});
  });
}

}  // namespace cldrift::frontend
