// The file in which a trace keeps contents, within a limit.
//
// The first half takes every launch. The next three eighths take ever fewer launches of each kernel, by a rule
// that two runs follow alike. The last eighth is a ring, so that the end of a run is whole too.
#pragma once

#include <span>

#include "memory.h"

namespace cldrift::layer {

class Store {
 public:
  Store(int file, std::uint64_t limit) : file_(file), limit_(limit) {}

  // Whether a kernel's launch with this number is kept for good.
  bool keeps(std::uint64_t number) const;
  // Notes in `stored` where the bytes now are. False if the disk refuses them.
  bool put(std::span<const std::uint8_t> bytes, bool for_good, Stored& stored);

 private:
  std::uint64_t ring_size() const { return limit_ / 8; }
  std::uint64_t ring_start() const { return limit_ - ring_size(); }

  int file_;
  std::uint64_t limit_;
  std::uint64_t used_ = 0;
  std::uint64_t in_ring_ = 0;
};

}  // namespace cldrift::layer
