#include "devices/compare/effects.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

namespace cldrift::devices {
namespace {

using ir::Combine;
using ir::Opcode;
using ir::Type;
using Words = std::vector<std::string>;

template <class Table, class Enum>
std::string_view pick(const Table& table, Enum value) {
  return table.at(static_cast<std::size_t>(value));
}

constexpr std::array scopes{"memory_scope_work_item", "memory_scope_sub_group", "memory_scope_work_group",
                            "memory_scope_device"};
constexpr std::array verbs{"or", "xchg", "cmpxchg", "add", "sub", "mul", "min", "max", "and", "or", "xor"};

std::string flags_of(std::uint8_t mask) {
  const bool has_images = (mask & ir::image_fence) != 0 && mask != ir::unknown_fences;
  return fmt::format("0{}{}{}", (mask & ir::local_fence) != 0 ? " | CLK_LOCAL_MEM_FENCE" : "",
                     (mask & ir::global_fence) != 0 ? " | CLK_GLOBAL_MEM_FENCE" : "",
                     has_images ? " | CLK_IMAGE_MEM_FENCE" : "");
}

std::string fence(std::uint8_t mask, ir::Scope scope) {
  return fmt::format("atomic_work_item_fence({}, memory_order_acq_rel, {});", flags_of(mask),
                     pick(scopes, scope));
}

std::string waiting(const ir::Op& op) {
  if (op.code == Opcode::fence)
    return op.name.ends_with("mem_fence") ? fmt::format("{}({});", op.name, flags_of(op.mask))
                                          : fence(op.mask, op.scope);
  if (op.scope == ir::Scope::sub_group) return fmt::format("sub_group_barrier({});", flags_of(op.mask));
  if (op.fence_scope == ir::Scope::work_group) return fmt::format("barrier({});", flags_of(op.mask));
  return fmt::format("work_group_barrier({}, {});", flags_of(op.mask), pick(scopes, op.fence_scope));
}

std::string flags_of(ir::Sampler sampler) {
  constexpr std::array modes{"NONE", "CLAMP_TO_EDGE", "CLAMP", "REPEAT", "MIRRORED_REPEAT",
                             "NONE", "NONE",          "NONE"};
  return fmt::format(
      "CLK_NORMALIZED_COORDS_{} | CLK_ADDRESS_{} | CLK_FILTER_{}", sampler.normalised() ? "TRUE" : "FALSE",
      modes.at(static_cast<std::size_t>(sampler.addressing()) / 2), sampler.linear() ? "LINEAR" : "NEAREST");
}

}  // namespace

std::string_view Effects::space_of(const ir::Object& object) {
  constexpr std::array spaces{"__private", "__global", "__constant", "__local"};
  return pick(spaces, object.role == ir::Role::value ? ir::Space::private_memory : object.space);
}

std::string_view Effects::space_of(ir::ValueId pointer) const {
  std::set<std::string_view> spaces;
  for (const ir::ObjectId id : model_.flow.targets[pointer]) spaces.insert(space_of(kernel_.objects[id]));
  if (spaces.size() > 1) throw Unwritable("a pointer that may lead into several address spaces");
  return spaces.empty() ? "__global" : *spaces.begin();
}

std::string Effects::type_of(ir::ValueId id) const {
  return kernel_[id].type == Type::ptr ? fmt::format("{} uchar *", space_of(id))
                                       : std::string(c_type_of(kernel_[id].type));
}

std::string Effects::place(const ir::Op& access) const {
  const Type type = kernel_.access_type(access);
  const std::string_view space = space_of(access.args[0]);
  return fmt::format("*({}{} {}_{} *){}",
                     is_volatile_ && (space == "__global" || space == "__local") ? "volatile " : "", space,
                     access.bits >= ir::size_of(type) ? "any" : "packed", c_type_of(type),
                     write_.value(access.args[0]));
}

std::string Effects::statement(ir::ValueId id) const {
  const ir::Op& op = kernel_[id];
  const auto gives = [&](const std::string& value) {
    return fmt::format("{} = ({})({});", write_.value(id), type_of(id), value);
  };
  const auto any_target = [&](auto test) {
    return std::ranges::any_of(model_.flow.targets[op.args[0]],
                               [&](ir::ObjectId object) { return test(kernel_.objects[object]); });
  };
  switch (op.code) {
    case Opcode::query: return gives(query(op));
    case Opcode::load:
      if (any_target([](const ir::Object& object) { return object.role == ir::Role::sampler; })) return "";
      if (op.type == Type::ptr &&
          any_target([](const ir::Object& object) { return object.is_input() || object.initial; }))
        throw Unwritable("a pointer in a table or in an argument");
      return gives(place(op));
    case Opcode::store:
      return fmt::format("{} = ({}){};", place(op), c_type_of(kernel_.access_type(op)),
                         write_.value(op.args[1]));
    case Opcode::in_space: {
      const bool is_there = op.mask == ir::any_space ||
                            space_of(op.args[0]) == space_of({.space = static_cast<ir::Space>(op.mask)});
      return gives(is_there ? write_.value(op.args[0]) + " != 0" : "0");
    }
    case Opcode::atomic: return atomic(id);
    case Opcode::fence:
    case Opcode::barrier: return waiting(op);
    case Opcode::collective: return gives(collective(op));
    case Opcode::image_read:
    case Opcode::image_write:
    case Opcode::image_query: return image(id);
    default: throw Unwritable(op.name);
  }
}

std::string Effects::query(const ir::Op& op) const {
  constexpr std::array names{"global_id",         "local_id",           "group_id",       "global_size",
                             "local_size",        "num_groups",         "global_offset",  "work_dim",
                             "sub_group_size",    "max_sub_group_size", "num_sub_groups", "sub_group_id",
                             "sub_group_local_id"};
  return fmt::format("get_{}({})", pick(names, op.mask),
                     ir::has_dimension(static_cast<ir::Query>(op.mask)) ? write_.value(op.args[0]) : "");
}

// The atomics of OpenCL C 1.2 order nothing else, so fences do that.
std::string Effects::atomic(ir::ValueId id) const {
  const ir::Op& op = kernel_[id];
  if (op.type == Type::ptr || ir::size_of(op.type) < 4 || op.combine == Combine::mul ||
      (ir::is_float(op.type) && ir::computes(op.combine)))
    throw Unwritable("an atomic that only an extension has");
  const std::string_view word =
      c_type_of(ir::integer_type(ir::width_of(op.type))).substr(op.is_signed ? 1 : 0);
  const auto operand = [&](std::size_t index) {
    return fmt::format("as_{}({})", word, write_.value(op.args[index]));
  };
  const std::string operands =
      op.combine == Combine::compare_exchange ? operand(2) + ", " + operand(1) : operand(1);
  const std::string around =
      op.order == ir::MemoryOrder::relaxed ? "" : fence(ir::local_fence | ir::global_fence, op.scope);
  return fmt::format("{0}{1} = as_{2}({3}_{4}((volatile {5} {6} *){7}, {8}));{0}", around, write_.value(id),
                     c_type_of(op.type), ir::size_of(op.type) == 8 ? "atom" : "atomic",
                     pick(verbs, op.combine), space_of(op.args[0]), word, write_.value(op.args[0]), operands);
}

std::string Effects::collective(const ir::Op& op) const {
  constexpr std::array kinds{"reduce", "scan_inclusive", "scan_exclusive"};
  const bool is_of_group = op.scope == ir::Scope::work_group;
  const bool shuffles = static_cast<ir::Collective>(op.mask) == ir::Collective::shuffle;
  const std::string value =
      op.is_signed && !ir::is_float(op.type) ? write_.signed_value(op.args[0]) : write_.value(op.args[0]);
  const std::string source = write_.value(op.args[1]);
  if (shuffles && !is_of_group)
    return fmt::format("sub_group_{}({}, {})", op.uniform ? "broadcast" : "shuffle", value, source);
  if (shuffles)
    return fmt::format(
        "work_group_broadcast({0}, {1} % get_local_size(0), {1} / get_local_size(0) % get_local_size(1), "
        "{1} / get_local_size(0) / get_local_size(1))",
        value, source);
  if (op.mask >= kinds.size() || op.type == Type::f16)
    throw Unwritable("a collective function that only an extension has");
  // The only uniform ones on bits are `all` and `any`.
  if (op.uniform && (op.combine == Combine::bit_and || op.combine == Combine::bit_or))
    return fmt::format("{}_group_{}({}) != 0", is_of_group ? "work" : "sub",
                       op.combine == Combine::bit_and ? "all" : "any", value);
  return fmt::format("{}_group_{}{}_{}({})", is_of_group ? "work" : "sub", op.uniform ? "" : "non_uniform_",
                     pick(kinds, op.mask), pick(verbs, op.combine), value);
}

// With its comma. A read that needs none gets none, since not every image takes one.
std::string Effects::sampler(const ir::Op& read) const {
  if (const std::optional<ir::Bits> bits = kernel_.constant(read.args[1]))
    return *bits == ir::Sampler{}.bits && !ir::is_float(kernel_[read.args[2]].type)
               ? ""
               : fmt::format("s{}, ", *bits);
  const ir::Op& load = kernel_[read.args[1]];
  const std::optional<ir::Bits> address =
      load.code == Opcode::load ? kernel_.constant(load.args[0]) : std::nullopt;
  if (!address || kernel_.objects[ir::object_at(*address)].role != ir::Role::sampler)
    throw Unwritable("a sampler that is chosen at run time");
  return fmt::format("o{}, ", ir::index_of(ir::object_at(*address)));
}

// The four channels of a write follow each other, and the last one makes the call.
std::string Effects::image(ir::ValueId id) const {
  const ir::Op& op = kernel_[id];
  const std::optional<ir::Bits> handle = kernel_.constant(op.args[0]);
  if (!handle) throw Unwritable("an image that is chosen at run time");
  const ir::Object& object = kernel_.objects[ir::object_at(*handle)];
  const std::string name = fmt::format("o{}", ir::index_of(ir::object_at(*handle)));
  constexpr std::array queries{"width",        "height", "depth", "array_size", "channel_data_type",
                               "channel_order"};
  if (op.code == Opcode::image_query)
    return fmt::format("{} = get_image_{}({});", write_.value(id), pick(queries, op.mask), name);
  const Type type = kernel_.access_type(op);
  const ir::Scalar channel = object.layout.fields.at(0).scalar;
  if (object.layout.fields.size() != 4 || type == Type::f16 || type != channel.type)
    throw Unwritable("an image of halves, of depths or of several types");
  const bool has_floats = ir::is_float(kernel_[op.args[2]].type);
  const unsigned count = object.image.dimensions + (object.image.is_array ? 1 : 0);
  Words parts;
  for (unsigned d = 0; d < count; ++d)
    parts.push_back(has_floats ? write_.value(op.args[2 + d]) : write_.signed_value(op.args[2 + d]));
  if (count == 3) parts.emplace_back("0");
  const std::string at = fmt::format("({}{})({})", has_floats ? "float" : "int",
                                     count > 1 ? fmt::to_string(parts.size()) : "", fmt::join(parts, ", "));
  const std::string_view suffix = type == Type::f32 ? "f" : (channel.is_signed ? "i" : "ui");
  if (op.code == Opcode::image_read)
    return fmt::format("{} = read_image{}({}, {}{}).s{};", write_.value(id), suffix, name, sampler(op), at,
                       op.lane);
  std::string set = fmt::format("texel.s{} = as_uint({});", op.lane, write_.value(op.args[1]));
  if (op.lane < 3) return set;
  return fmt::format("{} write_image{}({}, {}, as_{}4(texel));", set, suffix, name, at,
                     type == Type::f32 ? "float" : (channel.is_signed ? "int" : "uint"));
}

std::string Effects::declarations() const {
  std::set<ir::Bits> samplers;
  for (const ir::Op& op : kernel_.ops)
    if (const std::optional<ir::Bits> bits =
            op.code == Opcode::image_read ? kernel_.constant(op.args[1]) : std::nullopt)
      samplers.insert(*bits);
  std::string text = kernel_.contains(Opcode::image_write) ? "  uint4 texel = 0;\n" : "";
  for (const ir::Bits bits : samplers)
    text += fmt::format("  const sampler_t s{} = {};\n", bits, flags_of(ir::Sampler{bits}));
  return text;
}

}  // namespace cldrift::devices
