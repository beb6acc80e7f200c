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

}  // namespace

Memory::Memory(const fp_models::Model& model) : model_(model) {
  for (const ObjectId id : model.kernel.objects.ids()) {
    const ir::Object& object = model.kernel.objects[id];
    stores_.add({&object, static_cast<unsigned>(std::countr_zero(model.flow.granule[id])),
                 object.space != ir::Space::private_memory && !model.flow.writers[id].empty()});
  }
}

void Memory::begin_run(const Inputs& inputs, unsigned sub_group_size) {
  inputs_ = &inputs;
  sub_group_size_ = sub_group_size;
  stamps_.fill(++last_stamp_);
  fault = Ending::cleanly;
  time_ = 1;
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
  group_start_ = first;
  stamps_[index_of(ir::Space::local)] = ++last_stamp_;
  renew_private_variables();
  group_fenced_ = {};
  sub_group_fenced_.clear();
}

void Memory::switch_to(Item item, std::uint32_t slot) {
  item_ = item;
  slot_ = slot;
}

void Memory::synchronise(const ir::Op& barrier, Item member) {
  const std::size_t sub_group = (member - group_start_) / sub_group_size_;
  if (barrier.scope == ir::Scope::sub_group)
    sub_group_fenced_.resize(std::max(sub_group_fenced_.size(), sub_group + 1));
  Fenced& fenced = barrier.scope == ir::Scope::sub_group ? sub_group_fenced_[sub_group] : group_fenced_;
  if ((barrier.mask & ir::local_fence) != 0) fenced[0] = time_;
  if ((barrier.mask & (ir::global_fence | ir::image_fence)) != 0) fenced[1] = time_;
  ++time_;
}

bool Memory::precedes(Visit visit, const Store& store) const {
  if (visit.time == 0 || visit.item == item_) return true;
  if (visit.item < group_start_) return false;  // nothing orders two groups
  const std::size_t space = store.object->space == ir::Space::local ? 0 : 1;
  const std::size_t sub_group = (item_ - group_start_) / sub_group_size_;
  return visit.time <= group_fenced_[space] ||
         ((visit.item - group_start_) / sub_group_size_ == sub_group &&
          sub_group < sub_group_fenced_.size() && visit.time <= sub_group_fenced_[sub_group][space]);
}

// Gives the granule at `place` its first value, with the rest of the field that it belongs to.
void Memory::fill(Store& store, Place place, std::uint64_t base, Type wanted) {
  const ir::Object& object = *store.object;
  const std::uint32_t stamp = stamps_[index_of(object.space)];
  Datum datum{place, {ir::integer_type(8U << store.shift)}};
  if (object.is_input()) {
    const auto untouched = [&](const Cell& cell) { return cell.stamp != stamp; };
    const ir::Field* field = object.layout.field_at(place.offset);
    const std::uint64_t size = ir::size_of(wanted);
    if (object.layout.size == 1 && place.offset % size == 0 && place.offset + size <= store.limit &&
        inputs_->is_untyped(place.object) &&
        std::ranges::all_of(std::span(store.cells).subspan(base + place.offset, size), untouched)) {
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
  std::memcpy(&store.bytes[at], &datum.bits, ir::size_of(datum.scalar.type));
  std::fill_n(
      &store.cells[at >> store.shift], ir::size_of(datum.scalar.type) >> store.shift,
      Cell{.stamp = stamp,
           .undefined = object.is_input() || object.initial ? ByteMask{0} : first_bytes(1U << store.shift)});
}

Memory::Found Memory::locate(Place place, Type type) {
  Store& store = stores_[place.object];
  const std::uint64_t size = ir::size_of(type);
  const std::uint64_t granule = std::uint64_t{1} << store.shift;
  if (place.offset > store.limit || size > store.limit - place.offset) {
    fault = store.object->role == ir::Role::variable || store.object->role == ir::Role::value
                ? Ending::overrun
                : Ending::out_of_bounds;
    return {};
  }
  const std::uint64_t base =
      store.object->space == ir::Space::private_memory ? slot_ * ((store.limit + 7) & ~std::uint64_t{7}) : 0;
  if (((place.offset | size) & (granule - 1)) != 0 || base > max_private_bytes) {
    fault = base > max_private_bytes ? Ending::steps_spent : Ending::undefined;
    return {};
  }
  if (const std::uint64_t needed = base + place.offset + 2 * sizeof(Bits); needed > store.bytes.size()) {
    store.bytes.resize(std::bit_ceil(needed));
    store.cells.resize(store.bytes.size() >> store.shift);
  }
  store.used = std::max(store.used, place.offset + size);
  const std::uint32_t stamp = stamps_[index_of(store.object->space)];
  for (std::uint64_t offset = place.offset; offset < place.offset + size; offset += granule)
    if (store.cells[(base + offset) >> store.shift].stamp != stamp)
      fill(store, {place.object, offset}, base, type);
  return {&store, base + place.offset};
}

Memory::Found Memory::locate(const Access& access) {
  const ObjectId object = ir::object_at(access.pointer);
  if (ir::index_of(object) < stores_.size())
    return locate({object, access.pointer - ir::address_of(object)}, access.type);
  fault = Ending::out_of_bounds;
  return {};
}

Value Memory::value_at(Found found, Type type) {
  const Store& store = *found.store;
  Value value;
  std::memcpy(&value.bits, &store.bytes[found.at], sizeof(Bits));
  value.bits &= ir::mask_of(type);
  for (unsigned byte = 0; byte < ir::size_of(type); byte += 1U << store.shift)
    value.undefined |= static_cast<ByteMask>(store.cells[(found.at + byte) >> store.shift].undefined << byte);
  return value;
}

Value Memory::load(const Access& access) {
  const auto [store, at] = locate(access);
  if (store == nullptr) return {};
  const Value value = value_at({store, at}, access.type);
  if (!store->shared) return value;
  for (Cell& cell :
       std::span(store->cells).subspan(at >> store->shift, ir::size_of(access.type) >> store->shift)) {
    // A plain read of what atomics write is how every compare-and-swap loop begins, so it is no race.
    if (!cell.atomic && !precedes(cell.write, *store)) fault = Ending::race;
    if (precedes(cell.first_read, *store)) cell.first_read = {item_, time_};
    cell.last_read = {item_, time_};
  }
  return value;
}

void Memory::store(const Access& access, Value value) {
  const auto [store, at] = locate(access);
  if (store == nullptr) return;
  if (store->object->space == ir::Space::constant) fault = Ending::undefined;
  const unsigned size = ir::size_of(access.type);
  value.bits &= ~bits_in(value.undefined);
  const bool same = std::memcmp(&store->bytes[at], &value.bits, size) == 0;
  changes += same ? 0 : 1;
  std::memcpy(&store->bytes[at], &value.bits, size);
  for (std::uint64_t offset = at; offset < at + size; offset += std::uint64_t{1} << store->shift) {
    Cell& cell = store->cells[offset >> store->shift];
    // Storing what is there already cannot be seen, in any order.
    if (store->shared && !same && !(access.atomic && cell.atomic) && !precedes(cell.write, *store))
      fault = Ending::race;
    if (store->shared && !same && !access.atomic &&
        !(precedes(cell.first_read, *store) && precedes(cell.last_read, *store)))
      fault = Ending::race;
    if (cell.write.time == 0 && store->object->is_result())
      written_.push_back({ir::object_at(access.pointer), offset});
    cell.undefined = value.undefined >> (offset - at) & first_bytes(1U << store->shift);
    cell.atomic = access.atomic;
    cell.starts_store = offset == at;
    cell.op = access.op;
    cell.write = {item_, time_};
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
