#include "store.h"

#include <sys/uio.h>

#include "../trace_format.h"
#include "digest.h"

namespace cldrift::layer {
namespace {

using trace_format::block_size;

Bytes blocks_of(std::span<const std::uint8_t> bytes, std::uint64_t stride) {
  Bytes blocks;
  for (std::uint64_t at = 0; at < bytes.size(); at += stride * block_size) {
    const std::span block = bytes.subspan(at, std::min(block_size, bytes.size() - at));
    blocks.insert(blocks.end(), block.begin(), block.end());
  }
  return blocks;
}

}  // namespace

// The steps are powers of two, so two runs that are not in step still have the coarser sample in common.
bool Store::keeps(std::uint64_t number) const {
  if (used_ < limit_ / 2) return true;
  return number % (std::uint64_t{4} << (used_ - limit_ / 2) / (limit_ / 32)) == 0;
}

// The digest stands in front, and shows a reader whether the ring has come round since.
bool Store::put(std::span<const std::uint8_t> bytes, bool for_good, Stored& stored) {
  std::uint64_t digest = digest_of(bytes.data(), bytes.size());
  if (stored.lasts && stored.digest == digest) return true;
  const std::uint64_t size = bytes.size();
  // An odd stride does not keep to the same columns of an array whose rows are a power of two.
  const std::uint64_t stride = size + sizeof(digest) <= ring_size() ? 1 : size / (limit_ / 64) | 1;
  const Bytes blocks = stride > 1 ? blocks_of(bytes, stride) : Bytes();
  if (stride > 1) bytes = blocks;
  const std::uint64_t length = sizeof(digest) + bytes.size();
  stored.digest = digest;
  stored.lasts = for_good && used_ + length <= ring_start();
  if (!stored.lasts && in_ring_ + length > ring_size()) in_ring_ = 0;
  const std::uint64_t offset = stored.lasts ? used_ : ring_start() + in_ring_;
  (stored.lasts ? used_ : in_ring_) += length;
  stored.place = std::to_string(size) + "," + std::to_string(stride) + "," + std::to_string(digest) + "," +
                 std::to_string(offset);
  const std::array<iovec, 2> parts{
      {{&digest, sizeof(digest)}, {const_cast<std::uint8_t*>(bytes.data()), bytes.size()}}};
  return pwritev(file_, parts.data(), parts.size(), static_cast<off_t>(offset)) == static_cast<ssize_t>(length);
}

}  // namespace cldrift::layer
