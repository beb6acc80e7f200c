#include "frontend/builder.h"

#include <ranges>

namespace cldrift::frontend {

ValueId Builder::emit(ir::Op op) {
  op.span = span;
  const ValueId id = kernel.ops.add(std::move(op));
  kernel.locations[location].ops.push_back(id);
  return id;
}

ValueId Builder::phi(ir::LocationId at, Type type) {
  const ValueId id = kernel.ops.add({.code = Opcode::phi, .type = type, .span = span});
  kernel.locations[at].phis.push_back(id);
  return id;
}

ValueId Builder::constant(Type type, ir::Bits bits) {
  bits &= ir::mask_of(type);
  const auto [entry, fresh] = constants_.try_emplace({type, bits});
  if (fresh) entry->second = kernel.ops.add({.code = Opcode::constant, .type = type, .bits = bits});
  return entry->second;
}

std::optional<ValueId> Builder::flag_behind(ValueId value, Opcode extension) const {
  const ir::Op& op = kernel[value];
  return op.code == extension && type_of(op.args[0]) == Type::i1 ? std::optional(op.args[0]) : std::nullopt;
}

// A vector `?:` arrives as (otherwise & ~mask) | (then & mask).
std::optional<ValueId> Builder::as_select(ValueId left, ValueId right) {
  if (kernel[left].code != Opcode::bit_and || kernel[right].code != Opcode::bit_and) return std::nullopt;
  const ValueId mask = kernel[right].args[1];
  const ir::Op& inverse = kernel[kernel[left].args[1]];
  const std::optional<ValueId> condition = flag_behind(mask, Opcode::sext);
  if (!condition || inverse.code != Opcode::bit_xor || inverse.args[0] != mask ||
      kernel.constant(inverse.args[1]) != ir::mask_of(inverse.type))
    return std::nullopt;
  return select(*condition, kernel[right].args[0], kernel[left].args[0]);
}

ValueId Builder::binary(Opcode code, ValueId left, ValueId right) {
  const std::optional<ir::Bits> a = kernel.constant(left);
  const std::optional<ir::Bits> b = kernel.constant(right);
  if (a && b && code == Opcode::mul) return constant(type_of(left), *a * *b);
  if (a && b && code == Opcode::bit_and) return constant(type_of(left), *a & *b);
  if (code == Opcode::mul && b == 1U) return left;
  if (code == Opcode::bit_or)
    if (const std::optional<ValueId> selected = as_select(left, right)) return *selected;
  return emit({code, type_of(left), {left, right}});
}

ValueId Builder::compare(Comparison how, ValueId left, ValueId right) {
  const bool floats = ir::is_float(type_of(left));
  if (!floats && kernel.constant(right) == 0U) {
    const bool nonzero = how.relations == (ir::less | ir::greater);
    if (const auto flag = flag_behind(left, Opcode::zext); flag && nonzero) return *flag;
    if (const auto flag = flag_behind(left, Opcode::sext);
        flag && (nonzero || (how.is_signed && how.relations == ir::less)))
      return *flag;
  }
  return emit({.code = floats ? Opcode::fcmp : Opcode::icmp,
               .type = Type::i1,
               .args = {left, right},
               .mask = how.relations,
               .is_signed = how.is_signed,
               .internal = how.internal});
}

ValueId Builder::or_null(ValueId side, ValueId other) {
  if (type_of(other) != Type::ptr || kernel.constant(other) != 0U) return side;
  return select(emit({.code = Opcode::in_space, .type = Type::i1, .args = {side}, .mask = ir::any_space}),
                side, other);
}

ValueId Builder::top_bit(ValueId value) {
  const Type type = ir::integer_type(ir::width_of(type_of(value)));
  return compare({.relations = ir::less, .is_signed = true}, bitcast(value, type), constant(type, 0));
}

ValueId Builder::select(ValueId condition, ValueId then, ValueId otherwise) {
  if (const std::optional<ir::Bits> known = kernel.constant(condition)) return *known != 0 ? then : otherwise;
  return emit({Opcode::select, type_of(then), {condition, then, otherwise}});
}

ValueId Builder::volatile_read(ValueId value) {
  if (kernel[value].code == Opcode::undefined) return value;
  return emit({.code = Opcode::select,
               .type = type_of(value),
               .args = {constant(Type::i1, 1), value, value},
               .internal = true});
}

// It compares bits, so that it is no decision of the kernel's.
ValueId Builder::has_doubles() {
  const ValueId one = number(Type::f64, 1);
  const ValueId sum = emit({.code = Opcode::fadd,
                            .type = Type::f64,
                            .args = {one, number(Type::f64, 0x1p-40L)},
                            .internal = true});
  const ValueId bits = emit({.code = Opcode::bitcast, .type = Type::i64, .args = {sum}, .internal = true});
  return compare({.relations = ir::less | ir::greater, .internal = true}, bits, bitcast(one, Type::i64));
}

ValueId Builder::pick(const Lanes& lanes, ValueId index) {
  ValueId result = undefined(type_of(lanes[0]));
  if (const std::optional<ir::Bits> known = kernel.constant(index))
    return *known < lanes.size() ? lanes[*known] : result;
  for (std::size_t i = 0; i < lanes.size(); ++i)
    result = select(compare({ir::equal}, index, constant(type_of(index), i)), lanes[i], result);
  return result;
}

ValueId Builder::resize(ValueId value, ir::Scalar to) {
  const Type from = type_of(value);
  if (from == to.type) return value;
  if (const std::optional<ir::Bits> known = kernel.constant(value))
    return constant(to.type, to.is_signed ? static_cast<ir::Bits>(ir::signed_value(from, *known)) : *known);
  if (to.type == Type::i1) {
    if (const std::optional<ValueId> flag = flag_behind(value, Opcode::zext)) return *flag;
    return is_nonzero(binary(Opcode::bit_and, value, constant(from, 1)));
  }
  const Opcode extension = to.is_signed ? Opcode::sext : Opcode::zext;
  return emit({ir::width_of(to.type) < ir::width_of(from) ? Opcode::trunc : extension, to.type, {value}});
}

ValueId Builder::bitcast(ValueId value, Type to) {
  const ir::Op op = kernel[value];
  if (op.type == to) return value;
  if (op.code == Opcode::undefined) return undefined(to);
  if (op.code == Opcode::constant && op.type != Type::ptr) return constant(to, op.bits);
  if (op.code == Opcode::bitcast) return bitcast(op.args[0], to);
  const auto casts_back = [&](ValueId arm) {
    const ir::Op& source = kernel[arm];
    return ir::is_immediate(source.code) || (source.code == Opcode::bitcast && type_of(source.args[0]) == to);
  };
  if (op.code == Opcode::select && !op.internal && ir::is_float(to) && casts_back(op.args[1]) &&
      casts_back(op.args[2]))
    return select(op.args[0], bitcast(op.args[1], to), bitcast(op.args[2], to));
  return emit({Opcode::bitcast, to, {value}});
}

// Lanes of another width are joined or split in little-endian order.
Lanes Builder::bitcast(const Lanes& lanes, Type to) {
  const unsigned from_width = ir::width_of(type_of(lanes[0]));
  const unsigned to_width = ir::width_of(to);
  if (from_width != to_width && lanes.size() * from_width % to_width != 0)
    throw Unsupported("a cast between vectors of three");
  const Type from_bits = ir::integer_type(from_width);
  const Type to_bits = ir::integer_type(to_width);
  Lanes result;
  for (std::size_t start = 0; start < lanes.size() * from_width; start += to_width) {
    ValueId bits = lanes[start / from_width];
    if (from_width != to_width) {
      bits = bitcast(bits, from_bits);
      if (start % from_width != 0) bits = binary(Opcode::lshr, bits, constant(from_bits, start % from_width));
      bits = resize(bits, {to_bits});
    }
    for (unsigned filled = from_width; filled < to_width; filled += from_width) {
      const ValueId part = resize(bitcast(lanes[(start + filled) / from_width], from_bits), {to_bits});
      bits = binary(Opcode::bit_or, bits, binary(Opcode::shl, part, constant(to_bits, filled)));
    }
    result.push_back(bitcast(bits, to));
  }
  return result;
}

ValueId Builder::query(ir::Query what, unsigned dimension) {
  ir::Op op{
      .code = Opcode::query, .type = Type::i32, .mask = static_cast<std::uint8_t>(what), .internal = true};
  if (ir::has_dimension(what)) {
    op.type = Type::i64;
    op.args = {constant(Type::i32, dimension)};
  }
  return emit(op);
}

ValueId Builder::offset(ValueId pointer, ValueId index, std::uint64_t stride) {
  const ValueId bytes = binary(Opcode::mul, resize(index, {Type::i64, true}), constant(Type::i64, stride));
  const std::optional<ir::Bits> step = kernel.constant(bytes);
  if (step == 0U) return pointer;
  if (const std::optional<ir::Bits> base = kernel.constant(pointer);
      base && step && ir::object_at(*base + *step) == ir::object_at(*base))
    return constant(Type::ptr, *base + *step);
  return emit({Opcode::offset, Type::ptr, {pointer, bytes}});
}

ValueId Builder::load(Type type, ValueId pointer, std::uint64_t alignment) {
  return emit({.code = Opcode::load, .type = type, .args = {pointer}, .bits = alignment});
}

// A pointer as a base and a constant distance from it.
std::pair<std::optional<ValueId>, ir::Bits> Builder::split(ValueId pointer) const {
  if (const std::optional<ir::Bits> known = kernel.constant(pointer)) return {std::nullopt, *known};
  const ir::Op& op = kernel[pointer];
  const std::optional<ir::Bits> step = op.code == Opcode::offset ? kernel.constant(op.args[1]) : std::nullopt;
  if (!step) return {pointer, 0};
  const auto [base, distance] = split(op.args[0]);
  return {base, distance + *step};
}

// Clang assigns to one lane in memory by loading the whole vector and storing it back.
bool Builder::rewrites_loaded_value(ValueId pointer, ValueId value) const {
  const auto [base, start] = split(pointer);
  if (kernel[value].code != Opcode::load || kernel[value].span != span ||
      split(kernel[value].args[0]) != std::pair(base, start))
    return false;
  // The other lanes of this assignment may have been stored since; nothing else may.
  for (const ValueId earlier : std::views::reverse(kernel.locations[location].ops)) {
    if (earlier == value) return true;
    const ir::Op& op = kernel[earlier];
    if (!ir::has_effect(op.code)) continue;
    if (op.code != Opcode::store || op.span != span) return false;
    const auto [other_base, other_start] = split(op.args[0]);
    if (other_base != base || other_start - start < ir::size_of(type_of(value)) ||
        start - other_start < ir::size_of(type_of(op.args[1])))
      return false;
  }
  return false;
}

// An undefined value is left out where it is padding, or where a later read would find it undefined anyway.
void Builder::store(ValueId pointer, ValueId value, std::uint64_t alignment) {
  const auto is_field_of_result = [&] {
    ir::Bits address = 0;
    ValueId base = pointer;
    for (; kernel[base].code == Opcode::offset; base = kernel[base].args[0])
      address += kernel.constant(kernel[base].args[1]).value_or(0);
    address += kernel.constant(base).value_or(0);
    const ir::ObjectId id = ir::object_at(address);
    if (ir::index_of(id) >= kernel.objects.size() || !kernel.objects[id].is_result()) return false;
    const ir::Field* field = kernel.objects[id].layout.field_at(address - ir::address_of(id));
    return field != nullptr && !field->is_in_union && field->scalar.type == type_of(value);
  };
  kernel.stores_undefined |= kernel[value].code == Opcode::undefined;
  if ((kernel[value].code == Opcode::undefined && !is_field_of_result()) ||
      rewrites_loaded_value(pointer, value))
    return;
  emit({.code = Opcode::store, .args = {pointer, value}, .bits = alignment});
}

void Builder::repeat(Steps steps, const std::function<void(ValueId)>& body) {
  const ir::LocationId header = kernel.locations.add({});
  const ir::LocationId inside = kernel.locations.add({});
  const ir::LocationId after = kernel.locations.add({});
  kernel.locations[location].edges = {{std::nullopt, header, {steps.first}}};
  location = header;
  const ValueId index = phi(header, Type::i64);
  const ValueId more = compare({ir::less}, index, steps.end);
  kernel.locations[header].edges = {{more, inside}, {std::nullopt, after}};
  location = inside;
  body(index);
  const ValueId next = binary(Opcode::add, index, steps.stride);
  kernel.locations[location].edges = {{std::nullopt, header, {next}}};
  location = after;
}

}  // namespace cldrift::frontend
