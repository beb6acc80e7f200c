// The memory of one run: filled on demand, and watched for bad addresses, unset bytes and races.
#pragma once

#include <array>
#include <vector>

#include "executor/ordering.h"
#include "executor/sparse_array.h"
#include "fp_models/model.h"

namespace cldrift::executor {

using ir::Type;

// A bit for each byte. Padding, unions and vectors of three put defined and undefined bytes in one word.
using ByteMask = std::uint8_t;
inline constexpr ByteMask all_bytes = 0xff;
constexpr ByteMask first_bytes(unsigned count) { return static_cast<ByteMask>((1U << count) - 1); }
constexpr ByteMask all_if(bool undefined) { return undefined ? all_bytes : 0; }
constexpr Bits bits_in(ByteMask bytes) {
  Bits bits = 0;
  for (unsigned i = 0; bytes >> i != 0; ++i) bits |= (bytes >> i & 1) != 0 ? Bits{0xff} << (8 * i) : 0;
  return bits;
}

struct Value {
  Bits bits = 0;
  ByteMask undefined = 0;
};

struct Access {
  Bits pointer = 0;
  Type type = Type::none;
  ValueId op{};
  bool atomic = false;
};

// What the last store left somewhere in a result.
struct Written {
  Place place;
  Type type = Type::none;
  ValueId op{};
  Item item = 0;
};

// Two accesses of one place, one of them a write, of which neither happens before the other.
struct Race {
  Place place;
  std::array<ValueId, 2> ops{};  // the earlier and the later
  std::array<Item, 2> items{};
};

class Memory {
 public:
  explicit Memory(const fp_models::Model& model);

  void begin_run(const Inputs& inputs, const Limits& limits, fp_models::Schedule schedule);
  void begin_group(Item first);
  // The work-item that runs now, and which copy of the private variables is its own.
  void switch_to(Item item, std::uint32_t slot);
  void renew_private_variables() {
    stamps_[static_cast<std::size_t>(ir::Space::private_memory)] = ++last_stamp_;
  }
  Ordering ordering;

  // After a failure, `fault` says why.
  Value load(const Access& access);
  void store(const Access& access, Value value);
  Ending fault = Ending::cleanly;
  std::uint64_t fault_offset = 0;  // of the last access that left its object
  std::uint64_t changes = 0;       // counts the stores that changed something
  std::vector<Race> races;         // the first of each pair of operations

  const ir::Object& object(ObjectId id) const { return *stores_[id].object; }
  unsigned granule(ObjectId id) const { return 1U << stores_[id].shift; }
  Type access_type(const ir::Op& op) const { return model_.kernel.access_type(op); }
  bool is_constant(ValueId id) const { return model_.kernel.constant(id).has_value(); }
  ir::Extent extent(ObjectId image) const { return inputs_->extent(image); }

  // These are for after the run, while its inputs still exist.
  const std::vector<Datum>& inputs_read() const { return read_; }
  std::vector<Written> results() const;
  bool was_only_written(Place input) const;
  Value peek(Place place, Type type);
  std::uint64_t bytes_used(ObjectId object) const { return stores_[object].used; }

 private:
  // The state of one granule. It counts only while its stamp is that of the current run, group or work-item.
  struct Cell {
    std::uint32_t stamp = 0;
    ByteMask undefined = 0;
    ByteMask older_undefined = 0;
    bool atomic = false;
    bool starts_store = false;
    ValueId op{};
    ValueId first_read_op{};
    ValueId last_read_op{};
    Visit write;
    Visit first_read;
    Visit last_read;
  };
  struct Store {
    const ir::Object* object = nullptr;
    unsigned shift = 0;   // of the granule
    bool shared = false;  // several work-items can reach it, and one may write
    std::uint64_t limit = 0;
    std::uint64_t used = 0;
    std::vector<std::uint8_t> bytes;
    std::vector<std::uint8_t> older;  // before the last store; kept only for stale reads
    SparseArray<Cell> cells;
  };
  struct Found {
    Store* store = nullptr;
    std::uint64_t at = 0;  // into `bytes`
  };

  Found locate(Place place, Type type);
  Found locate(const Access& access);
  void fill(Store& store, Place place, std::uint64_t base, Type wanted);
  Value checked_load(const Access& access);
  static Bits bits_at(const Store& store, std::uint64_t at, Type type);
  static void put_bits(Store& store, std::uint64_t at, Type type, Bits bits);
  static Value value_at(Found found, Type type);
  bool races_with(const Access& access, Visit earlier, ValueId op);

  const fp_models::Model& model_;
  const Inputs* inputs_ = nullptr;
  ir::IndexVector<ObjectId, Store> stores_;
  std::vector<Datum> read_;
  std::vector<Place> written_;
  std::array<std::uint32_t, 4> stamps_{};  // by ir::Space
  std::uint32_t last_stamp_ = 0;
  std::uint32_t slot_ = 0;
  bool stops_at_race_ = true;
  bool counts_same_stores_ = false;
  bool stale_reads_ = false;
  Item lock_step_lanes_ = 0;  // of the stated sub-groups, whose lock step the user counts on
  Item group_size_ = 1;
};

}  // namespace cldrift::executor
