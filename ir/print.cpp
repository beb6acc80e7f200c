#include "ir/print.h"

#include <array>

#include <fmt/format.h>

namespace cldrift::ir {
namespace {

// clang-format off
constexpr std::array relation_names{
    "never", "==", ">", ">=", "<", "<=", "<>", "ordered",
    "unordered", "!<>", "!<=", "!<", "!>=", "!>", "!=", "always"};
constexpr std::array query_names{
    "global_id", "local_id", "group_id", "global_size", "local_size", "num_groups", "global_offset", "work_dim",
    "sub_group_size", "max_sub_group_size", "num_sub_groups", "sub_group_id", "sub_group_local_id"};
constexpr std::array image_query_names{"width", "height", "depth", "layers", "data_type", "channel_order"};
constexpr std::array combine_names{
    "load", "exchange", "compare_exchange", "add", "sub", "mul", "min", "max", "and", "or", "xor"};
constexpr std::array collective_names{
    "reduce", "scan_inclusive", "scan_exclusive", "clustered_reduce", "shuffle", "first"};
constexpr std::array rounding_names{"nearest", "toward_zero", "up", "down", "ties_away"};
constexpr std::array scope_names{"work_item", "sub_group", "work_group", "device"};
constexpr std::array order_names{"relaxed", "acquire", "release", "acq_rel", "seq_cst"};
constexpr std::array space_names{"private", "global", "constant", "local"};
constexpr std::array role_names{"variable", "value", "buffer", "buffer", "image", "sampler"};
// clang-format on

template <class Names, class Key>
std::string pick(const Names& names, Key key) {
  return names.at(static_cast<std::size_t>(key));
}

std::string operand(const Kernel& kernel, ValueId id) {
  const Op& op = kernel[id];
  if (op.code == Opcode::undefined) return "undefined";
  if (op.code != Opcode::constant) return fmt::format("%{}", index_of(id));
  if (op.type != Type::ptr) return Scalar{op.type, true}.show(op.bits);
  const ObjectId object = object_at(op.bits);
  if (index_of(object) >= kernel.objects.size()) return "null";
  const auto offset = static_cast<std::int64_t>(op.bits - address_of(object));
  return "@" + kernel.objects[object].name + (offset != 0 ? fmt::format("{:+}", offset) : "");
}

std::string operands(const Kernel& kernel, const std::vector<ValueId>& ids) {
  std::string text;
  for (const ValueId id : ids) text += (text.empty() ? "" : ", ") + operand(kernel, id);
  return text;
}

std::string detail(const Op& op) {
  const std::string sign = op.is_signed ? "signed" : "unsigned";
  switch (op.code) {
    case Opcode::icmp: return op.mask == (less | greater) ? "!=" : sign + " " + pick(relation_names, op.mask);
    case Opcode::fcmp: return pick(relation_names, op.mask);
    case Opcode::classify: return fmt::format("{:#06b}", op.mask);
    case Opcode::fround:
    case Opcode::fconvert: return pick(rounding_names, op.rounding);
    case Opcode::int_to_float:
    case Opcode::float_to_int:
      return sign + " " + pick(rounding_names, op.rounding) + (op.saturates ? " saturating" : "");
    case Opcode::fmin:
    case Opcode::fmax:
    case Opcode::call:
    case Opcode::unsupported: return op.name;
    case Opcode::query: return pick(query_names, op.mask);
    case Opcode::in_space: return op.mask == any_space ? "any" : pick(space_names, op.mask);
    case Opcode::image_query: return pick(image_query_names, op.mask);
    case Opcode::image_read:
    case Opcode::image_write: return std::string(1, std::string_view("xyzw").at(op.lane));
    case Opcode::atomic: return pick(combine_names, op.combine) + " " + pick(order_names, op.order);
    case Opcode::barrier: return pick(scope_names, op.scope);
    case Opcode::collective:
      return pick(scope_names, op.scope) + " " + pick(collective_names, op.mask) + " " +
             pick(combine_names, op.combine);
    default: return "";
  }
}

std::string statement(const Kernel& kernel, ValueId id) {
  const Op& op = kernel[id];
  std::string text = op.type == Type::none ? "" : fmt::format("%{}: {} = ", index_of(id), name_of(op.type));
  text += name_of(op.code);
  for (const std::string& part : {detail(op), operands(kernel, op.args)})
    if (!part.empty()) text += " " + part;
  return text;
}

std::string declaration(const Object& object) {
  std::string text = fmt::format("  @{}: {} {}", object.name, pick(space_names, object.space),
                                 pick(role_names, object.role));
  const std::vector<Field>& fields = object.layout.fields;
  if (!fields.empty()) text += fmt::format(" of {}", name_of(fields[0].scalar.type));
  if (fields.size() > 1) text += fmt::format(" and {} more fields", fields.size() - 1);
  return text + (object.size != 0 ? fmt::format(", {} bytes\n", object.size) : "\n");
}

}  // namespace

std::string print(const Kernel& kernel, const std::function<std::string(ValueId)>& remark) {
  std::string text = fmt::format("kernel {}\n", kernel.name);
  for (const Object& object : kernel.objects) text += declaration(object);
  const auto label = [&](LocationId at, const std::vector<ValueId>& values) {
    return fmt::format("L{}", index_of(at)) + (values.empty() ? "" : "(" + operands(kernel, values) + ")");
  };
  for (const LocationId at : kernel.locations.ids()) {
    const Location& location = kernel.locations[at];
    text += label(at, location.phis) + ":\n";
    for (const ValueId id : location.ops) {
      const Span& span = kernel.span_of(id);
      text += fmt::format("  {:<56} ; {}:{}{}\n", statement(kernel, id), span.line, span.column, remark(id));
    }
    for (const Edge& edge : location.edges)
      text += fmt::format("  {}goto {}\n", edge.guard ? "if " + operand(kernel, *edge.guard) + " " : "",
                          label(edge.target, edge.values));
    if (location.edges.empty()) text += location.unreachable ? "  unreachable\n" : "  end\n";
  }
  return text;
}

std::string line_name(std::string_view path, unsigned line) {
  return fmt::format("line {} of {}", line, path.substr(path.rfind('/') + 1));
}

std::string line_name(const Kernel& kernel, ValueId op) {
  const Span& span = kernel.span_of(op);
  return line_name(span.file->path, span.line);
}

}  // namespace cldrift::ir
