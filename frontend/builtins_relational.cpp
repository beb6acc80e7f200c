// Comparisons, classifications, selections and shuffles.
#include <map>

#include "frontend/builtins.h"

namespace cldrift::frontend {
namespace {

const std::map<std::string_view, std::uint8_t> comparisons{
    {"isequal", ir::equal},
    {"isnotequal", ir::less | ir::greater | ir::unordered},
    {"isgreater", ir::greater},
    {"isgreaterequal", ir::greater | ir::equal},
    {"isless", ir::less},
    {"islessequal", ir::less | ir::equal},
    {"islessgreater", ir::less | ir::greater},
    {"isordered", ir::less | ir::equal | ir::greater},
    {"isunordered", ir::unordered},
};

const std::map<std::string_view, std::uint8_t> classes{
    {"isnan", ir::nan_class},
    {"isinf", ir::infinite_class},
    {"isnormal", ir::normal_class},
    {"isfinite", ir::normal_class | ir::tiny_class},
};

std::optional<ValueId> test(Builder& builder, const Call& call, unsigned lane) {
  if (const auto found = comparisons.find(call.name); found != comparisons.end())
    return builder.compare({found->second}, call.arg(0, lane), call.arg(1, lane));
  if (const auto found = classes.find(call.name); found != classes.end())
    return builder.emit(
        {.code = Opcode::classify, .type = Type::i1, .args = {call.arg(0, lane)}, .mask = found->second});
  if (call.name == "signbit") return builder.top_bit(call.arg(0, lane));
  if (call.name != "any" && call.name != "all") return std::nullopt;
  ValueId result = builder.top_bit(call.arg(0));
  for (std::size_t i = 1; i < call.args[0].size(); ++i)
    result = builder.binary(call.name == "any" ? Opcode::bit_or : Opcode::bit_and, result,
                            builder.top_bit(call.args[0][i]));
  return result;
}

ValueId bitselect(Builder& builder, const Call& call, unsigned lane) {
  const auto bits = [&](std::size_t index) {
    return builder.bitcast(call.arg(index, lane), ir::integer_type(ir::width_of(call.type)));
  };
  const ValueId mask = bits(2);
  const ValueId kept = builder.binary(Opcode::bit_and, bits(0), builder.complement(mask));
  return builder.bitcast(builder.binary(Opcode::bit_or, kept, builder.binary(Opcode::bit_and, bits(1), mask)),
                         call.type);
}

Lanes shuffle(Builder& builder, const Call& call) {
  Lanes from = call.args[0];
  if (call.args.size() == 3) from.insert(from.end(), call.args[1].begin(), call.args[1].end());
  return call.each_lane([&](unsigned lane) {
    const ValueId index = call.args.back()[lane];
    return builder.pick(from, builder.binary(Opcode::bit_and, index,
                                             builder.constant(builder.type_of(index), from.size() - 1)));
  });
}

}  // namespace

Lowered lower_relational(Builder& builder, const Call& call) {
  if (call.count == 0) return std::nullopt;
  if (call.name == "shuffle" || call.name == "shuffle2") return shuffle(builder, call);
  if (call.name == "bitselect")
    return call.each_lane([&](unsigned lane) { return bitselect(builder, call, lane); });
  if (call.name == "select")
    return call.each_lane([&](unsigned lane) {
      const ValueId condition =
          call.count == 1 ? builder.is_nonzero(call.arg(2)) : builder.top_bit(call.arg(2, lane));
      return builder.select(condition, call.arg(1, lane), call.arg(0, lane));
    });
  Lanes lanes;
  for (unsigned lane = 0; lane < call.count; ++lane) {
    const std::optional<ValueId> flag = test(builder, call, lane);
    if (!flag) return std::nullopt;
    lanes.push_back(
        builder.resize(*flag, {call.type, call.count > 1}));  // true is 1 for a scalar, -1 in a vector
  }
  return lanes;
}

}  // namespace cldrift::frontend
