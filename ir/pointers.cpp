// Where pointers may point, and which accesses may meet.
#include <algorithm>
#include <map>
#include <numeric>

#include "ir/flow.h"

namespace cldrift::ir {
namespace {

bool unite(std::vector<ObjectId>& into, const std::vector<ObjectId>& from) {
  if (std::ranges::includes(into, from)) return false;
  std::vector<ObjectId> both;
  std::ranges::set_union(into, from, std::back_inserter(both));
  into = std::move(both);
  return true;
}

// A pointer that was loaded, or made from an integer, may point to any object whose address escaped.
void find_targets(const Kernel& kernel, Flow& flow) {
  std::vector<ObjectId> escaped;
  for (const ObjectId id : kernel.objects.ids())
    if (kernel.objects[id].initial) escaped.push_back(id);  // an initialiser may hold its address
  for (bool changed = true; changed;) {
    changed = false;
    for (const ValueId id : kernel.ops.ids()) {
      const Op& op = kernel[id];
      if (writes_memory(op.code)) changed |= unite(escaped, flow.targets[op.args[1]]);
      if (op.code == Opcode::bitcast) changed |= unite(escaped, flow.targets[op.args[0]]);
      if (op.type != Type::ptr) continue;
      if (op.code == Opcode::constant) {
        if (index_of(object_at(op.bits)) < kernel.objects.size())
          changed |= unite(flow.targets[id], {object_at(op.bits)});
      } else if (op.code == Opcode::offset || op.code == Opcode::select || op.code == Opcode::phi) {
        for (const ValueId source : flow.sources[id])
          changed |= unite(flow.targets[id], flow.targets[source]);
      } else if (op.code != Opcode::undefined) {
        changed |= unite(flow.targets[id], escaped);
      }
    }
  }
}

void find_accesses(const Kernel& kernel, Flow& flow) {
  for (const ObjectId id : kernel.objects.ids()) {
    const Layout& layout = kernel.objects[id].layout;
    flow.granule[id] = layout.fields.empty() ? 8 : std::gcd(8U, layout.size);
    for (const Field& field : layout.fields)
      flow.granule[id] = std::gcd(flow.granule[id], std::gcd(field.offset, size_of(field.scalar.type)));
  }
  for (const ValueId id : kernel.placed()) {
    const Op& op = kernel[id];
    if (!reads_memory(op.code) && !writes_memory(op.code)) continue;
    for (const ObjectId object : flow.targets[op.args[0]]) {
      if (reads_memory(op.code)) flow.readers[object].push_back(id);
      if (writes_memory(op.code)) flow.writers[object].push_back(id);
      if (kernel.objects[object].role == Role::image) continue;
      const unsigned step = std::gcd(size_of(kernel.access_type(op)), static_cast<unsigned>(op.bits));
      flow.granule[object] = std::gcd(flow.granule[object], step);
    }
  }
}

constexpr unsigned max_index_depth = 6;

// What an index such as `4 * i + 1` leaves modulo a small power of two, which no wrapping changes.
Stride low_bits_of(const Kernel& kernel, ValueId id, unsigned depth) {
  constexpr std::int64_t period = 64;
  const Op& op = kernel[id];
  if (op.type == Type::ptr || width_of(op.type) < 8 || op.operand_bits != 0 || depth == 0) return {0, 1};
  if (op.code == Opcode::constant) return {static_cast<std::int64_t>(op.bits % period), period};
  if (resizes(op.code)) return low_bits_of(kernel, op.args[0], depth - 1);
  const std::optional<Bits> shift = op.code == Opcode::shl ? kernel.constant(op.args[1]) : std::nullopt;
  if (op.code != Opcode::add && op.code != Opcode::sub && op.code != Opcode::mul && shift.value_or(8) > 6)
    return {0, 1};
  const Stride a = low_bits_of(kernel, op.args[0], depth - 1);
  const Stride b =
      shift ? Stride{std::int64_t{1} << *shift, period} : low_bits_of(kernel, op.args[1], depth - 1);
  Stride both{op.code == Opcode::add ? a.first + b.first : a.first - b.first, std::gcd(a.step, b.step)};
  if (op.code == Opcode::mul || shift)
    both = {a.first * b.first,
            std::gcd(std::gcd(a.step * b.step, period), std::gcd(a.first * b.step, b.first * a.step))};
  return {(both.first % both.step + both.step) % both.step, both.step};
}

// A count of bytes is a constant or a multiple of one. Anything that wraps around is out of bounds.
Stride stride_of_bytes(const Kernel& kernel, ValueId id) {
  constexpr std::int64_t largest = std::int64_t{1} << 40;
  const Op& op = kernel[id];
  const auto known =
      static_cast<std::int64_t>(kernel.constant(op.code == Opcode::mul ? op.args[1] : id).value_or(largest));
  if (known <= -largest || known >= largest) return {0, 1};
  if (op.code != Opcode::mul) return {known, 0};
  const Stride index = low_bits_of(kernel, op.args[0], max_index_depth);
  return {known * index.first, std::abs(known) * index.step};
}

std::optional<Stride> join(std::optional<Stride> a, std::optional<Stride> b) {
  if (!a || !b) return a ? a : b;
  return Stride{a->first, std::gcd(std::gcd(a->step, b->step), a->first - b->first)};
}

void find_offsets(const Kernel& kernel, Flow& flow) {
  IndexVector<ValueId, std::optional<Stride>> known(kernel.ops.size());
  for (bool changed = true; changed;) {
    changed = false;
    for (const ValueId id : kernel.ops.ids()) {
      const Op& op = kernel[id];
      if (op.type != Type::ptr) continue;
      std::optional<Stride> stride = known[id];
      if (op.code == Opcode::constant) {
        if (!flow.targets[id].empty())
          stride = Stride{static_cast<std::int64_t>(op.bits - address_of(object_at(op.bits))), 0};
      } else if (op.code == Opcode::offset) {
        const Stride bytes = stride_of_bytes(kernel, op.args[1]);
        if (const std::optional<Stride> base = known[op.args[0]])
          stride = join(stride, Stride{base->first + bytes.first, std::gcd(base->step, bytes.step)});
      } else if (op.code == Opcode::select || op.code == Opcode::phi) {
        for (const ValueId source : flow.sources[id]) stride = join(stride, known[source]);
      } else {
        stride = Stride{0, 1};
      }
      changed |= std::exchange(known[id], stride) != stride;
    }
  }
  for (const ValueId id : kernel.ops.ids()) flow.offsets[id] = known[id].value_or(Stride{0, 1});
}

// The channels of an image count as the bytes of its texels do.
Stride offsets_of(const Kernel& kernel, const Flow& flow, const Op& access) {
  if (access.code != Opcode::image_read && access.code != Opcode::image_write)
    return flow.offsets[access.args[0]];
  const Layout& texel = kernel.objects[flow.targets[access.args[0]].at(0)].layout;
  return {std::int64_t{access.lane} * size_of(texel.fields[0].scalar.type), texel.size};
}

void find_footprints(const Kernel& kernel, Flow& flow) {
  flow.footprints.resize(kernel.objects.size());
  for (const ObjectId object : kernel.objects.ids()) {
    std::map<std::tuple<std::int64_t, std::int64_t, unsigned>, std::size_t> known;
    std::vector<Footprint>& footprints = flow.footprints[object];
    for (const ValueId write : flow.writers[object]) {
      const Stride offsets = offsets_of(kernel, flow, kernel[write]);
      const unsigned size = size_of(kernel.access_type(kernel[write]));
      const auto [at, is_new] = known.try_emplace({offsets.first, offsets.step, size}, footprints.size());
      if (is_new) footprints.push_back({offsets, size});
      footprints[at->second].writes.push_back(write);
    }
  }
}

}  // namespace

bool Stride::meets(unsigned size, Stride other, unsigned other_size) const {
  const std::int64_t period = std::gcd(step, other.step);
  const std::int64_t ahead = other.first - first;
  if (period == 0) return ahead < std::int64_t{size} && -ahead < std::int64_t{other_size};
  const std::int64_t next = (ahead % period + period) % period;
  return next < std::int64_t{size} || period - next < std::int64_t{other_size};
}

void follow_pointers(const Kernel& kernel, Flow& flow) {
  find_targets(kernel, flow);
  find_offsets(kernel, flow);
  find_accesses(kernel, flow);
  find_footprints(kernel, flow);
}

std::vector<ValueId> writes_seen_by(const Kernel& kernel, const Flow& flow, ValueId read) {
  const Op& op = kernel[read];
  std::vector<ValueId> seen;
  for (const ObjectId object : flow.targets[op.args[0]])
    for (const Footprint& footprint : flow.footprints[object])
      if (offsets_of(kernel, flow, op)
              .meets(size_of(kernel.access_type(op)), footprint.offsets, footprint.size))
        seen.insert(seen.end(), footprint.writes.begin(), footprint.writes.end());
  return seen;
}

std::vector<const Field*> fields_read_by(const Kernel& kernel, const Flow& flow, ValueId read,
                                         ObjectId object) {
  const Op& op = kernel[read];
  const Layout& layout = kernel.objects[object].layout;
  const Stride offsets = offsets_of(kernel, flow, op);
  std::vector<const Field*> fields;
  for (const Field& field : layout.fields)
    if (offsets.meets(size_of(op.type), {field.offset, layout.size}, size_of(field.scalar.type)))
      fields.push_back(&field);
  return fields;
}

bool may_be_shared(const Kernel& kernel, const Flow& flow, ValueId access) {
  return std::ranges::any_of(flow.targets[kernel[access].args[0]], [&](ObjectId object) {
    return kernel.objects[object].space != Space::private_memory;
  });
}

bool may_be_torn(const Kernel& kernel, const Flow& flow, ValueId write) {
  const Op& op = kernel[write];
  if (op.code == Opcode::image_write) return false;
  const unsigned size = size_of(kernel.access_type(op));
  const Stride own = flow.offsets[op.args[0]];
  const auto tears = [&](ValueId id) {
    const Op& other = kernel[id];
    const unsigned other_size = size_of(kernel.access_type(other));
    const Stride stride = flow.offsets[other.args[0]];
    const bool in_step = std::min(op.bits, other.bits) >= size ||
                         std::gcd(std::gcd(own.step, stride.step), own.first - stride.first) % size == 0;
    return own.meets(size, stride, other_size) && (other_size != size || !in_step);
  };
  // The host reads a result as it is declared, so a float is torn by a declared one of another size.
  const auto splits = [&](const Layout& layout) {
    return is_float(kernel.access_type(op)) && std::ranges::any_of(layout.fields, [&](const Field& field) {
             const unsigned declared = size_of(field.scalar.type);
             return is_float(field.scalar.type) && declared != size && !field.is_in_union &&
                    own.meets(size, {field.offset, layout.size}, declared);
           });
  };
  return std::ranges::any_of(flow.targets[op.args[0]], [&](ObjectId object) {
    return std::ranges::any_of(flow.writers[object], tears) || splits(kernel.objects[object].layout);
  });
}

std::optional<ValueId> access_by_host_pointer(const Kernel& kernel, const Flow& flow) {
  // Whether a number is made from a pointer. What is added to such a one is only a distance.
  const auto is_cast = [&](ValueId id) {
    while (is_integer_arithmetic(kernel[id].code)) id = kernel[id].args[0];
    return kernel[id].code == Opcode::bitcast && kernel[kernel[id].args[0]].type == Type::ptr;
  };
  IndexVector<ValueId, bool> seen(kernel.ops.size());
  for (const ValueId access : kernel.placed()) {
    if (!accesses_by_pointer(kernel[access].code)) continue;
    for (std::vector<ValueId> work{kernel[access].args[0]}; !work.empty();) {
      const ValueId id = work.back();
      work.pop_back();
      if (seen[id]) continue;
      seen[id] = true;
      const Op& op = kernel[id];
      if (reads_memory(op.code)) {
        if (std::ranges::any_of(flow.targets[op.args[0]],
                                [&](ObjectId at) { return kernel.objects[at].is_input(); }))
          return access;
        for (const ValueId write : writes_seen_by(kernel, flow, id)) work.push_back(kernel[write].args[1]);
        continue;
      }
      const bool has_base = op.code != Opcode::select && std::ranges::any_of(op.args, is_cast);
      for (const ValueId source : flow.sources[id])
        if (op.type == Type::ptr && op.code != Opcode::bitcast
                ? kernel[source].type == Type::ptr
                : kernel[source].type != Type::i1 && (!has_base || is_cast(source)))
          work.push_back(source);
    }
  }
  return std::nullopt;
}

bool reads_whole_fields(const Kernel& kernel, const Flow& flow, ValueId read, ObjectId object) {
  const Op& op = kernel[read];
  const Layout& layout = kernel.objects[object].layout;
  if (op.code == Opcode::image_read) return op.type == layout.fields[0].scalar.type;
  const Stride offsets = offsets_of(kernel, flow, op);
  const std::int64_t period = std::gcd(offsets.step, std::int64_t{layout.size});
  const std::int64_t alignment = std::gcd(static_cast<std::int64_t>(op.bits), std::int64_t{layout.size});
  for (std::int64_t at = (offsets.first % period + period) % period; at < layout.size; at += period) {
    const Field* field = layout.field_at(static_cast<std::uint64_t>(at));
    if (at % alignment == 0 &&
        (field == nullptr || field->offset != at || size_of(field->scalar.type) != size_of(op.type)))
      return false;
  }
  return true;
}

}  // namespace cldrift::ir
