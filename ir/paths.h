// Which operations one work-item can execute after which.
#pragma once

#include "ir/flow.h"

namespace cldrift::ir {

enum class Barriers : std::uint8_t { pass, block };

class Paths {
 public:
  Paths(const Kernel& kernel, const Flow& flow);

  bool lead(ValueId from, ValueId to, Barriers barriers = Barriers::pass) const;

 private:
  using Locations = IndexVector<LocationId, bool>;
  // Those whose start can be reached from its end.
  const Locations& after(LocationId location, Barriers barriers) const;

  const Kernel& kernel_;
  const Flow& flow_;
  IndexVector<ValueId, std::uint32_t> position_;
  IndexVector<ValueId, std::uint32_t> barriers_before_;  // in its own location
  IndexVector<LocationId, std::uint32_t> barriers_in_;
  mutable IndexVector<LocationId, std::array<Locations, 2>> after_;
};

}  // namespace cldrift::ir
