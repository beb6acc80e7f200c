// Mathematical, common and geometric functions. Most become `call`, and fp_models says what they mean.
#include <algorithm>
#include <map>
#include <set>

#include "frontend/builtins.h"
#include "math/library.h"

namespace cldrift::frontend {
namespace {

const std::map<std::string_view, ir::Op> primitives{
    {"fma", {Opcode::fma}},
    {"sqrt", {Opcode::sqrt}},
    {"fabs", {Opcode::fabs}},
    {"copysign", {Opcode::copysign}},
    {"fmin", {Opcode::fmin}},
    {"fmax", {Opcode::fmax}},
    {"rint", {.code = Opcode::fround, .rounding = ir::Rounding::nearest}},
    {"trunc", {.code = Opcode::fround, .rounding = ir::Rounding::toward_zero}},
    {"ceil", {.code = Opcode::fround, .rounding = ir::Rounding::up}},
    {"floor", {.code = Opcode::fround, .rounding = ir::Rounding::down}},
    {"round", {.code = Opcode::fround, .rounding = ir::Rounding::away}},
};

// A function with a second result: the functions that give the returned and the stored one.
const std::map<std::string_view, std::pair<const char*, const char*>> with_second_result{
    {"sincos", {"sin", "cos"}},
    {"fract", {"fract", "floor"}},
    {"modf", {"modf", "trunc"}},
    {"frexp", {"frexp", "frexp.exponent"}},
    {"remquo", {"remainder", "remquo.quotient"}},
    {"lgamma_r", {"lgamma", "lgamma_r.sign"}},
};

const std::set<std::string_view> geometric{"dot",       "cross",       "length",        "distance",
                                           "normalize", "fast_length", "fast_distance", "fast_normalize"};

ValueId apply(Builder& builder, const std::string& name, Type type, Lanes args) {
  const auto primitive = primitives.find(name);
  ir::Op op = primitive != primitives.end() ? primitive->second : ir::Op{.code = Opcode::call, .name = name};
  // The library's extremes are the IR's, with the name to say that they order the two zeros.
  if (name == "cldrift_fmin" || name == "cldrift_fmax")
    op.code = name.ends_with("min") ? Opcode::fmin : Opcode::fmax;
  op.type = type;
  op.args = std::move(args);
  return builder.emit(std::move(op));
}

Lanes lane_of_each(const Call& call, unsigned lane) {
  Lanes args;
  for (std::size_t i = 0; i < call.args.size(); ++i)
    if (!call.parameters[i].is_pointer) args.push_back(call.arg(i, lane));
  return args;
}

Lanes lower_geometric(Builder& builder, const Call& call) {
  const bool is_cross = call.name.ends_with("cross");
  Lanes args;
  for (const Lanes& lanes : call.args)
    args.insert(args.end(), lanes.begin(), is_cross ? lanes.begin() + 3 : lanes.end());
  return call.each_lane([&](unsigned lane) {
    if (is_cross && lane == 3) return builder.constant(call.type, 0);
    return builder.emit({.code = Opcode::call,
                         .type = call.type,
                         .args = args,
                         .name = call.name,
                         .lane = static_cast<std::uint8_t>(lane)});
  });
}

}  // namespace

Lowered lower_math(Builder& builder, const Call& call) {
  if (call.parameters.empty() || call.count == 0) return std::nullopt;
  if (call.name == "nan")
    return call.each_lane(
        [&](unsigned lane) { return apply(builder, call.name, call.type, {call.arg(0, lane)}); });
  if (!ir::is_float(call.parameters[0].scalar.type)) return std::nullopt;
  // A function of the math library has the form of the built-in that it stands for.
  const std::string prefix(call.name.starts_with(math::prefix) ? math::prefix : "");
  const std::string stem = call.name.substr(prefix.size());
  if (geometric.contains(stem)) return lower_geometric(builder, call);
  if (call.name == "step")
    return call.each_lane([&](unsigned lane) {
      const ValueId below = builder.compare({ir::less}, call.arg(1, lane), call.arg(0, lane));
      return builder.select(below, builder.number(call.type, 0), builder.number(call.type, 1));
    });
  if (const auto both = with_second_result.find(stem); both != with_second_result.end())
    return call.each_lane([&](unsigned lane) {
      const Type stored = call.parameters.back().scalar.type;
      const ValueId second = apply(builder, prefix + both->second.second, stored, lane_of_each(call, lane));
      builder.store(builder.offset(call.args.back()[0], std::int64_t{lane} * ir::size_of(stored)), second,
                    ir::size_of(stored));
      return apply(builder, prefix + both->second.first, call.type, lane_of_each(call, lane));
    });
  if (std::ranges::any_of(call.parameters, &Parameter::is_pointer)) return std::nullopt;
  return call.each_lane(
      [&](unsigned lane) { return apply(builder, call.name, call.type, lane_of_each(call, lane)); });
}

}  // namespace cldrift::frontend
