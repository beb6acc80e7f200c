#include "executor/memory.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace cldrift::executor {
namespace {

static_assert(std::endian::native == std::endian::little, "values are copied to and from memory as they are");

// All the copies of one private variable, over a group, may take this much.
constexpr std::uint64_t max_private_bytes = std::uint64_t{1} << 25;

constexpr std::size_t index_of(ir::Space space) { return static_cast<std::size_t>(space); }
constexpr Type in_bytes(Type type) { return type == Type::i1 ? Type::i8 : type; }

}  // namespace

Memory::Memory(const fp_models::Model& model) : ordering(model.kernel), model_(model) {
  for (const ObjectId id : model.kernel.objects.ids()) {
    const ir::Object& object = model.kernel.objects[id];
    stores_.add({&object, static_cast<unsigned>(std::countr_zero(model.flow.granule[id])),
                 object.space != ir::Space::private_memory && !model.flow.writers[id].empty()});
  }
}

void Memory::begin_run(const Inputs& inputs, const Limits& limits, fp_models::Schedule schedule) {
  inputs_ = &inputs;
  ordering.begin_run(static_cast<Item>(inputs.geometry().items_per_group()), limits.sub_group_size);
  stops_at_race_ = limits.stops_at_race;
  counts_same_stores_ = limits.counts_same_stores;
  stale_reads_ = schedule.stale_reads;
  lock_step_lanes_ = schedule.lock_step && !model_.kernel.sub_group_sizes.empty() ? limits.sub_group_size : 0;
  group_size_ = static_cast<Item>(inputs.geometry().items_per_group());
  stamps_.fill(++last_stamp_);
  fault = Ending::cleanly;
  races.clear();
  read_.clear();
  written_.clear();
  for (const ObjectId id : stores_.ids()) {
    Store& store = stores_[id];
    store.used = 0;
    store.limit = store.object->size;
    if (store.object->role == ir::Role::image) {
      const ir::Extent extent = inputs.extent(id);
      store.limit = extent[0] * extent[1] * extent[2] * store.object->layout.size;
    } else if (store.limit == 0) {
      store.limit = inputs.size(id);
    }
  }
}

void Memory::begin_group(Item first) {
  stamps_[index_of(ir::Space::local)] = ++last_stamp_;
  renew_private_variables();
  ordering.begin_group(first);
}

void Memory::switch_to(Item item, std::uint32_t slot) {
  ordering.switch_to(item);
  slot_ = slot;
}

bool Memory::races_with(const Access& access, Visit earlier, ValueId op) {
  const ObjectId id = ir::object_at(access.pointer);
  if (ordering.precedes(earlier, object(id).space)) return false;
  const auto sub_group_of = [&](Item item) {
    return std::pair(item / group_size_, item % group_size_ / lock_step_lanes_);
  };
  if (lock_step_lanes_ != 0 && op != access.op &&
      sub_group_of(earlier.item) == sub_group_of(ordering.now().item))
    return false;
  const Race race{
      {id, access.pointer - ir::address_of(id)}, {op, access.op}, {earlier.item, ordering.now().item}};
  if (std::ranges::count(races, race.ops, &Race::ops) == 0) races.push_back(race);
  if (stops_at_race_) fault = Ending::race;
  return true;
}

// Gives the granule at `place` its first value, with the rest of the field that it belongs to.
void Memory::fill(Store& store, Place place, std::uint64_t base, Type wanted) {
  const ir::Object& object = *store.object;
  const std::uint32_t stamp = stamps_[index_of(object.space)];
  Datum datum{place, {ir::integer_type(8U << store.shift)}};
  if (object.is_input()) {
    const auto are_untouched = [&](std::uint64_t count) {
      for (std::uint64_t byte = 0; byte < count; ++byte)
        if (store.cells.touch(base + place.offset + byte).stamp == stamp) return false;
      return true;
    };
    const ir::Field* field = object.layout.field_at(place.offset);
    const std::uint64_t size = ir::size_of(wanted);
    if (object.layout.size == 1 && place.offset % size == 0 && place.offset + size <= store.limit &&
        inputs_->is_untyped(place.object) && are_untouched(size)) {
      datum.scalar = {wanted, ir::is_float(wanted)};
    } else if (field != nullptr) {
      datum = {{place.object, place.offset - place.offset % object.layout.size + field->offset},
               field->scalar};
    }
    datum.bits = inputs_->value(datum.place, datum.scalar);
    read_.push_back(datum);
  } else if (object.initial) {
    std::memcpy(&datum.bits, &(*object.initial)[place.offset], ir::size_of(datum.scalar.type));
  }
  const std::uint64_t at = base + datum.place.offset;
  put_bits(store, at, datum.scalar.type, datum.bits);
  const ByteMask undefined =
      object.is_input() || object.initial ? ByteMask{0} : first_bytes(1U << store.shift);
  for (unsigned cell = 0; cell < ir::size_of(datum.scalar.type) >> store.shift; ++cell)
    store.cells.touch((at >> store.shift) + cell) = {.stamp = stamp, .undefined = undefined};
}

Memory::Found Memory::locate(Place place, Type type) {
  Store& store = stores_[place.object];
  const std::uint64_t size = ir::size_of(type);
  const std::uint64_t granule = std::uint64_t{1} << store.shift;
  if (place.offset > store.limit || size > store.limit - place.offset) {
    fault_offset = place.offset;
    fault =
        store.object->role == ir::Role::variable || store.object->role == ir::Role::value
            ? Ending::overrun
            : (static_cast<std::int64_t>(place.offset) < 0 ? Ending::before_buffer : Ending::out_of_bounds);
    return {};
  }
  const std::uint64_t base =
      store.object->space == ir::Space::private_memory ? slot_ * ((store.limit + 7) & ~std::uint64_t{7}) : 0;
  if (((place.offset | size) & (granule - 1)) != 0 || base > max_private_bytes) {
    fault = base > max_private_bytes ? Ending::steps_spent : Ending::misaligned;
    return {};
  }
  if (const std::uint64_t needed = base + place.offset + 2 * sizeof(Bits); needed > store.bytes.size())
    store.bytes.resize(std::bit_ceil(needed));
  store.used = std::max(store.used, place.offset + size);
  const std::uint32_t stamp = stamps_[index_of(store.object->space)];
  for (std::uint64_t offset = place.offset; offset < place.offset + size; offset += granule)
    if (store.cells.touch((base + offset) >> store.shift).stamp != stamp)
      fill(store, {place.object, offset}, base, type);
  return {&store, base + place.offset};
}

Memory::Found Memory::locate(const Access& access) {
  const ObjectId object = ir::object_at(access.pointer);
  if (ir::index_of(object) < stores_.size())
    return locate({object, access.pointer - ir::address_of(object)}, access.type);
  fault = Ending::out_of_bounds;
  fault_offset = ~std::uint64_t{0};
  return {};
}

Bits Memory::bits_at(const Store& store, std::uint64_t at, Type type) {
  Bits bits = 0;
  std::memcpy(&bits, &store.bytes[at], sizeof(Bits));
  return bits & ir::mask_of(type);
}

// By whole words, since a copy of a varying length is a call. `locate` leaves room for them.
void Memory::put_bits(Store& store, std::uint64_t at, Type type, Bits bits) {
  const Bits whole = ir::mask_of(in_bytes(type));
  const Bits word = (bits_at(store, at, Type::i64) & ~whole) | (bits & whole);
  std::memcpy(&store.bytes[at], &word, sizeof word);
}

Value Memory::value_at(Found found, Type type) {
  const Store& store = *found.store;
  Value value{bits_at(store, found.at, type)};
  for (unsigned byte = 0; byte < ir::size_of(type); byte += 1U << store.shift)
    value.undefined |= static_cast<ByteMask>(store.cells[(found.at + byte) >> store.shift].undefined << byte);
  return value;
}

// Most loads take one granule that has been read before, of memory on which no work-items can race.
Value Memory::load(const Access& access) {
  if (const ObjectId id = ir::object_at(access.pointer); ir::index_of(id) < stores_.size()) {
    const Store& store = stores_[id];
    const std::uint64_t offset = access.pointer - ir::address_of(id);
    const unsigned size = ir::size_of(access.type);
    const ir::Space space = store.object->space;
    if (!store.shared && size == 1U << store.shift && (offset & (size - 1)) == 0 && offset < store.used &&
        (slot_ == 0 || space != ir::Space::private_memory))
      if (const Cell* cell = store.cells.find(offset >> store.shift);
          cell != nullptr && cell->stamp == stamps_[index_of(space)])
        return {bits_at(store, offset, access.type), cell->undefined};
  }
  return checked_load(access);
}

Value Memory::checked_load(const Access& access) {
  const auto [store, at] = locate(access);
  if (store == nullptr) return {};
  Value value = value_at({store, at}, access.type);
  if (!store->shared) return value;
  const unsigned granule = 1U << store->shift;
  for (unsigned byte = 0; byte < ir::size_of(access.type); byte += granule) {
    Cell& cell = store->cells[(at + byte) >> store->shift];
    // A plain read of what atomics write is how every compare-and-swap loop begins, so it is no race.
    if (!cell.atomic && races_with(access, cell.write, cell.op) && stale_reads_) {
      std::memcpy(reinterpret_cast<std::uint8_t*>(&value.bits) + byte, &store->older[at + byte], granule);
      value.undefined |= static_cast<ByteMask>(cell.older_undefined << byte);
    }
    if (ordering.precedes(cell.first_read, store->object->space)) {
      cell.first_read = ordering.now();
      cell.first_read_op = access.op;
    }
    cell.last_read = ordering.now();
    cell.last_read_op = access.op;
  }
  return value;
}

void Memory::store(const Access& access, Value value) {
  const auto [store, at] = locate(access);
  if (store == nullptr) return;
  if (store->object->space == ir::Space::constant) fault = Ending::undefined;
  const unsigned size = ir::size_of(access.type);
  value.bits &= ~bits_in(value.undefined);
  const bool same =
      bits_at(*store, at, in_bytes(access.type)) == (value.bits & ir::mask_of(in_bytes(access.type)));
  changes += same ? 0 : 1;
  const bool can_race = store->shared && (!same || counts_same_stores_);
  if (stale_reads_) {
    store->older.resize(store->bytes.size());
    std::memcpy(&store->older[at], &store->bytes[at], size);
  }
  put_bits(*store, at, access.type, value.bits);
  for (std::uint64_t offset = at; offset < at + size; offset += std::uint64_t{1} << store->shift) {
    Cell& cell = store->cells[offset >> store->shift];
    // Storing what is there already cannot be seen, in any order.
    if (can_race && !(access.atomic && cell.atomic)) races_with(access, cell.write, cell.op);
    if (can_race && !access.atomic && !races_with(access, cell.first_read, cell.first_read_op))
      races_with(access, cell.last_read, cell.last_read_op);
    if (cell.write.time == 0 && store->object->is_result())
      written_.push_back({ir::object_at(access.pointer), offset});
    cell.older_undefined = cell.undefined;
    cell.undefined = value.undefined >> (offset - at) & first_bytes(1U << store->shift);
    cell.atomic = access.atomic;
    cell.starts_store = offset == at;
    cell.op = access.op;
    cell.write = ordering.now();
  }
}

std::vector<Written> Memory::results() const {
  std::vector<Written> found;
  for (const Place place : written_) {
    const Store& store = stores_[place.object];
    const Cell& cell = store.cells[place.offset >> store.shift];
    const Type type = model_.kernel.access_type(model_.kernel[cell.op]);
    if (cell.starts_store) {
      found.push_back({place, type, cell.op, cell.write.item});
    } else if (const Cell& before = store.cells[(place.offset >> store.shift) - 1]; before.op != cell.op) {
      found.push_back({place, ir::integer_type(8U << store.shift), cell.op,
                       cell.write.item});  // its start was overwritten
    }
  }
  return found;
}

bool Memory::was_only_written(Place input) const {
  const Store& store = stores_[input.object];
  return store.shared && store.cells[input.offset >> store.shift].last_read.time == 0;
}

Value Memory::peek(Place place, Type type) {
  const Ending ended = fault;
  const auto [store, at] = locate(place, type);
  fault = ended;
  return store != nullptr ? value_at({store, at}, type) : Value{0, all_bytes};
}

}  // namespace cldrift::executor
