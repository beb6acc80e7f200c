// The gap between what several runs hold in one buffer or image.
#pragma once

#include <set>

#include "report/drift.h"

namespace cldrift::devices {

struct MeasuredGap {
  report::Gap gap;
  std::uint64_t widest_at =
      0;  // the offset of the element with the widest gap; one beyond the tolerance, if any is
};

// All sides have the same size, and hold every `stride`th block. NaNs are alike, and padding does not count.
// A gap is beyond the tolerances if none of them accepts it.
// The fields at the offsets in `exact` are taken as integers, to which no tolerance applies.
MeasuredGap gap_between(std::span<const report::Bytes* const> sides, std::uint64_t stride,
                        const ir::Layout& layout, std::span<const ir::Tolerance> tolerances,
                        const std::set<std::uint32_t>& exact = {});

}  // namespace cldrift::devices
