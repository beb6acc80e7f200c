// The shape of a kernel: order, loops, control dependence, uses, and what pointers may point to.
#pragma once

#include <optional>
#include <vector>

#include "ir/kernel.h"

namespace cldrift::ir {

struct Loop {
  LocationId header{};
  std::vector<LocationId> body;  // in `Flow::order`, so the header comes first; inner loops included
  IndexVector<LocationId, bool> contains;
};

// The offsets `first + k * step` for every whole k. A step of zero leaves one offset.
struct Stride {
  std::int64_t first = 0;
  std::int64_t step = 0;

  // Whether `size` bytes at one of these offsets can meet `other_size` bytes at one of the other's.
  bool meets(unsigned size, Stride other, unsigned other_size) const;
  bool operator==(const Stride&) const = default;
};

// The writes that may touch the same bytes.
struct Footprint {
  Stride offsets;
  unsigned size = 0;
  std::vector<ValueId> writes;
};

struct Flow {
  explicit Flow(const Kernel& kernel);

  std::vector<LocationId> order;  // reverse postorder
  IndexVector<LocationId, std::vector<LocationId>> predecessors;
  // The locations whose choice of edge decides directly whether this one runs.
  IndexVector<LocationId, std::vector<LocationId>> controllers;
  std::vector<Loop> loops;
  bool reducible = true;  // otherwise `loops` misses some cycles

  IndexVector<ValueId, std::optional<LocationId>> home;
  IndexVector<ValueId, std::vector<ValueId>> sources;  // arguments, or the incoming values of a phi
  IndexVector<ValueId, std::vector<ValueId>> users;

  // For each pointer, the objects that it may point into.
  IndexVector<ValueId, std::vector<ObjectId>> targets;
  IndexVector<ValueId, Stride> offsets;
  IndexVector<ObjectId, std::vector<ValueId>> readers;
  IndexVector<ObjectId, std::vector<ValueId>> writers;
  IndexVector<ObjectId, std::vector<Footprint>> footprints;  // of its writers
  // A size that divides the size and the offset of every access to the object, and of each of its fields.
  IndexVector<ObjectId, unsigned> granule;

  const Loop* loop_headed_by(LocationId location) const;
};

// The writes, by any work-item and at any time, that a read may see.
std::vector<ValueId> writes_seen_by(const Kernel& kernel, const Flow& flow, ValueId read);
// For each read, those of them that can come before it if there is no race.
IndexVector<ValueId, std::vector<ValueId>> earlier_writes(const Kernel& kernel, const Flow& flow);
// The fields of `object` that a read may touch.
std::vector<const Field*> fields_read_by(const Kernel& kernel, const Flow& flow, ValueId read,
                                         ObjectId object);
// Whether it always reads exactly one of them: no padding, and no part of a field.
bool reads_whole_fields(const Kernel& kernel, const Flow& flow, ValueId read, ObjectId object);

// Whether an access may touch memory that other work-items can reach.
bool may_be_shared(const Kernel& kernel, const Flow& flow, ValueId access);

// Whether another write may replace a part of this one's bytes, and so make another number of the rest.
bool may_be_torn(const Kernel& kernel, const Flow& flow, ValueId write);

// The first access whose pointer may have come in the bytes of an input, and so may point anywhere.
std::optional<ValueId> access_by_host_pointer(const Kernel& kernel, const Flow& flow);

// Fills in the members of `flow` that concern pointers.
void follow_pointers(const Kernel& kernel, Flow& flow);

}  // namespace cldrift::ir
