// Vector loads and stores, asynchronous copies, and the questions about address spaces.
#include <map>
#include <span>

#include "frontend/builtins.h"
#include "ir/async_copy.h"

namespace cldrift::frontend {
namespace {

// vload and vstore in all their forms. Only the aligned half forms give a vector of three the room of four.
Lanes move_vector(Builder& builder, const Call& call) {
  const bool stores = call.name.starts_with("vstore");
  const Type element = call.parameters.back().scalar.type;
  const std::uint64_t size = ir::size_of(element);
  const std::size_t count = stores ? call.args[0].size() : call.count;
  const bool aligned = call.name.find("a_half") != std::string::npos;
  const std::uint64_t room = (aligned && count == 3 ? 4 : count) * size;
  const ValueId start = builder.offset(call.args.back()[0], call.arg(stores ? 1 : 0), room);
  // These conversions are correctly rounded and keep subnormals on every full-profile device.
  const auto convert = [&](ValueId value, Type to) {
    if (builder.type_of(value) == to) return value;
    return builder.emit({.code = Opcode::fconvert,
                         .type = to,
                         .args = {value},
                         .rounding = rounding_suffix(call.name).value_or(ir::Rounding::nearest),
                         .default_rounding = false,
                         .internal = true});
  };
  Lanes loaded;
  for (std::size_t i = 0; i < count; ++i) {
    const ValueId address = builder.offset(start, static_cast<std::int64_t>(i * size));
    const std::uint64_t alignment = aligned && i == 0 ? room : size;
    if (stores)
      builder.store(address, convert(call.args[0][i], element), alignment);
    else
      loaded.push_back(convert(builder.load(element, address, alignment), call.type));
  }
  return loaded;
}

// The work-items share the copy between them, and wait_group_events is the barrier that completes it.
void copy_as_group(Builder& builder, const Call& call) {
  const Parameter& element = call.parameters[0];
  const std::uint64_t size = ir::size_of(element.scalar.type);
  const unsigned lanes = element.count == 3 ? 4 : element.count;
  const ValueId one = builder.constant(Type::i64, 1);
  ValueId to_stride = one;
  ValueId from_stride = one;
  if (call.name == "async_work_group_strided_copy")
    (element.is_local ? from_stride : to_stride) = call.arg(3);
  builder.repeat({local_linear_id(builder), call.arg(2), local_linear_size(builder)}, [&](ValueId index) {
    const ValueId to =
        builder.offset(call.arg(0), builder.binary(Opcode::mul, index, to_stride), lanes * size);
    const ValueId from =
        builder.offset(call.arg(1), builder.binary(Opcode::mul, index, from_stride), lanes * size);
    for (unsigned lane = 0; lane < lanes; ++lane) {
      const auto at = static_cast<std::int64_t>(lane * size);
      builder.store(builder.offset(to, at), builder.load(element.scalar.type, builder.offset(from, at), size),
                    size);
    }
  });
}

ValueId in_space(Builder& builder, ValueId pointer, ir::Space space) {
  return builder.emit({.code = Opcode::in_space,
                       .type = Type::i1,
                       .args = {pointer},
                       .mask = static_cast<std::uint8_t>(space)});
}

const std::map<std::string_view, ir::Space> space_casts{{"__to_global", ir::Space::global},
                                                        {"__to_local", ir::Space::local},
                                                        {"__to_private", ir::Space::private_memory}};

}  // namespace

Lowered lower_transfer(Builder& builder, const Call& call) {
  if (call.name.starts_with("vload") || call.name.starts_with("vstore")) return move_vector(builder, call);
  if (call.name == "prefetch") return Lanes{};
  if (call.name == "async_work_group_copy" || call.name == "async_work_group_strided_copy") {
    const std::size_t known = builder.kernel.ops.size();
    copy_as_group(builder, call);
    const bool is_chained = builder.kernel.constant(call.args.back()[0]).value_or(0) != 0;
    for (ir::Op& op :
         std::span(builder.kernel.ops.begin() + static_cast<std::ptrdiff_t>(known), builder.kernel.ops.end()))
      if (ir::accesses_by_pointer(op.code)) op.name = is_chained ? ir::joins_event : ir::starts_event;
    return Lanes{builder.constant(call.type, 1)};
  }
  if (call.name == "wait_group_events") {
    builder.emit({.code = Opcode::barrier,
                  .bits = builder.kernel.constant(call.arg(0)).value_or(0),
                  .mask = ir::local_fence | ir::global_fence,
                  .internal = true});
    return Lanes{};
  }
  if (const auto cast = space_casts.find(call.name); cast != space_casts.end())
    return Lanes{builder.select(in_space(builder, call.arg(0), cast->second), call.arg(0),
                                builder.constant(Type::ptr, 0))};
  if (call.name == "get_fence")
    return Lanes{builder.select(in_space(builder, call.arg(0), ir::Space::local),
                                builder.constant(call.type, ir::local_fence),
                                builder.constant(call.type, ir::global_fence))};
  return std::nullopt;
}

}  // namespace cldrift::frontend
