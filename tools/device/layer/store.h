// The file in which a trace keeps contents, within a limit.
//
// The first half takes every launch. The next three eighths take ever fewer launches of each kernel, by a
// rule that two runs follow alike. The last eighth holds the latest launches in two rings, so that the end of
// a run is whole too.
#pragma once

#include <span>

#include "memory.h"

namespace cldrift::layer {

class Store {
 public:
  Store(int file, std::uint64_t limit);

  // Whether a kernel's launch with this number is kept for good.
  bool keeps(std::uint64_t number) const;
  // Notes in `stored` where the bytes now are. False if the disk refuses them.
  bool put(std::span<const std::uint8_t> bytes, bool for_good, Stored& stored);

 private:
  struct Ring {
    std::uint64_t start = 0;
    std::uint64_t size = 0;
    std::uint64_t used = 0;

    // Gives the offset in the file.
    std::uint64_t take(std::uint64_t length);
  };

  bool write(std::uint64_t offset, std::uint64_t digest, std::span<const std::uint8_t> bytes);

  int file_;
  std::uint64_t limit_;
  std::uint64_t used_ = 0;
  // Most launches of a long run pass through the small one, so it is mapped into memory.
  Ring small_;
  Ring large_;
  std::uint8_t* mapped_ = nullptr;
};

}  // namespace cldrift::layer
