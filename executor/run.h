// What goes into one run of a kernel, and what comes out.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "ir/launch.h"

namespace cldrift::executor {

using ir::Bits;
using ir::ObjectId;
using ir::Place;
using ir::ValueId;

struct Datum {
  Place place;
  ir::Scalar scalar;
  Bits bits = 0;
};

// Arguments are read on demand, so that a search pays only for what the kernel touches.
class Inputs {
 public:
  virtual ~Inputs() = default;
  virtual const ir::Geometry& geometry() const = 0;
  // In bytes for a buffer, and in texels for an image.
  virtual std::uint64_t size(ObjectId buffer) const = 0;
  virtual ir::Extent extent(ObjectId image) const = 0;
  // The same place always gives the same bits.
  virtual Bits value(Place place, ir::Scalar scalar) const = 0;
  // Whether a buffer of bytes may be filled with whatever wider type is read from it.
  virtual bool is_untyped(ObjectId /*buffer*/) const { return false; }
};

class LaunchInputs : public Inputs {
 public:
  explicit LaunchInputs(const ir::Launch& launch) : launch_(launch) {}
  const ir::Geometry& geometry() const override { return launch_.geometry; }
  std::uint64_t size(ObjectId buffer) const override { return launch_.arguments[buffer].size; }
  ir::Extent extent(ObjectId image) const override { return launch_.arguments[image].extent; }
  Bits value(Place place, ir::Scalar scalar) const override;

 private:
  const ir::Launch& launch_;
};

// Work-items are numbered group by group, and within a group with the first dimension running fastest.
using Item = std::uint32_t;

struct Limits {
  std::uint64_t steps = 100'000'000;
  // Runs only this work-item, with the rest of its group if they communicate. That is no whole launch, and no
  // witness.
  std::optional<Item> only;
  std::optional<Item> groups;    // runs only so many, which is no whole launch either
  unsigned sub_group_size = 32;  // unless the kernel or the schedule has its own
  bool stops_at_race = true;
  bool counts_same_stores = false;  // as races, although they store what is there already
  // The run is interrupted at this event: a watched operation, and how many of its events come before.
  std::optional<std::pair<ValueId, std::uint64_t>> until;
};

enum class Ending : std::uint8_t {
  cleanly,
  overrun,  // of an array whose size the source declares
  barrier_divergence,
  hang,           // the work-item came back to an earlier state
  out_of_bounds,  // of anything else
  before_buffer,
  outside_image,  // where no sampler says what lies there
  uninitialised,  // such a value decided a branch or an address
  misaligned,
  undefined,
  race,
  steps_spent,
  unsupported,
  interrupted,
};
std::string_view name_of(Ending ending);

// One of the two runs of a witness may end so, after they have parted.
constexpr bool is_consequence(Ending ending) { return ending >= Ending::overrun && ending <= Ending::hang; }

// So may the second, though a larger buffer or more time might have let it end cleanly.
constexpr bool is_doubtful(Ending ending) {
  return ending == Ending::out_of_bounds || ending == Ending::before_buffer || ending == Ending::steps_spent;
}

// A watched operation ran. For an image, the value is the texel's index.
struct Event {
  ValueId op{};
  Item item = 0;
  Bits value = 0;
  Bits left = 0;  // its first two arguments
  Bits right = 0;
};

struct Outcome {
  Ending ending = Ending::cleanly;
  ValueId ended_at{};
  Item ended_in = 0;
  bool idles = false;  // it was stopped since all its work-items spin, and nothing changes
  std::uint64_t steps = 0;
  std::vector<Event> events;
  ir::IndexVector<ir::LocationId, std::uint8_t> reached;

  bool may_be_witness() const { return ending == Ending::cleanly || is_consequence(ending) || idles; }
};

}  // namespace cldrift::executor
