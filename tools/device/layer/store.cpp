#include "store.h"

#include <cstring>
#include <utility>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/uio.h>

#include "../trace_format.h"
#include "digest.h"

namespace cldrift::layer {
namespace {

using trace_format::block_size;

constexpr std::uint64_t page = 1 << 16;  // or a multiple of one
constexpr std::uint64_t max_mapped = 8 << 20;

Bytes blocks_of(std::span<const std::uint8_t> bytes, std::uint64_t stride) {
  Bytes blocks;
  for (std::uint64_t at = 0; at < bytes.size(); at += stride * block_size) {
    const std::span block = bytes.subspan(at, std::min(block_size, bytes.size() - at));
    blocks.insert(blocks.end(), block.begin(), block.end());
  }
  return blocks;
}

}  // namespace

Store::Store(int file, std::uint64_t limit) : file_(file), limit_(limit) {
  small_ = {(limit - limit / 8) / page * page, std::min(limit / 32, max_mapped)};
  large_ = {small_.start + small_.size, limit - small_.start - small_.size};
}

std::uint64_t Store::Ring::take(std::uint64_t length) {
  if (used + length > size) used = 0;
  used += length;
  return start + used - length;
}

bool Store::write(std::uint64_t offset, std::uint64_t digest, std::span<const std::uint8_t> bytes) {
  const auto place = [](std::uint64_t number) { return static_cast<off_t>(number); };
  if (offset < small_.start || offset >= large_.start) {
    const std::array<iovec, 2> parts{
        {{&digest, sizeof(digest)}, {const_cast<std::uint8_t*>(bytes.data()), bytes.size()}}};
    return pwritev(file_, parts.data(), parts.size(), place(offset)) == place(sizeof(digest) + bytes.size());
  }
  // With the blocks set aside first, a full disk is an error here and no signal later.
  if (mapped_ == nullptr) {
    if (posix_fallocate(file_, place(small_.start), place(small_.size)) != 0) return false;
    void* start = mmap(nullptr, small_.size, PROT_READ | PROT_WRITE, MAP_SHARED, file_, place(small_.start));
    if (start == MAP_FAILED) return false;
    mapped_ = static_cast<std::uint8_t*>(start);
  }
  std::memcpy(mapped_ + (offset - small_.start), &digest, sizeof(digest));
  std::memcpy(mapped_ + (offset - small_.start) + sizeof(digest), bytes.data(), bytes.size());
  return true;
}

// The steps are powers of two, so two runs that are not in step still have the coarser sample in common.
bool Store::keeps(std::uint64_t number) const {
  if (used_ < limit_ / 2) return true;
  return number % (std::uint64_t{4} << (used_ - limit_ / 2) / (limit_ / 32)) == 0;
}

// The digest stands in front, and shows a reader whether the ring has come round since.
bool Store::put(std::span<const std::uint8_t> bytes, bool for_good, Stored& stored) {
  const std::uint64_t digest = digest_of(bytes.data(), bytes.size());
  if (stored.lasts && stored.digest == digest) return true;
  const std::uint64_t size = bytes.size();
  // An odd stride does not keep to the same columns of an array whose rows are a power of two.
  const std::uint64_t stride = size + sizeof(digest) <= large_.size ? 1 : size / (limit_ / 64) | 1;
  const Bytes blocks = stride > 1 ? blocks_of(bytes, stride) : Bytes();
  if (stride > 1) bytes = blocks;
  const std::uint64_t length = sizeof(digest) + bytes.size();
  stored.digest = digest;
  stored.lasts = for_good && used_ + length <= small_.start;
  const std::uint64_t offset = stored.lasts ? std::exchange(used_, used_ + length)
                                            : (length <= small_.size / 32 ? small_ : large_).take(length);
  stored.place = std::to_string(size) + "," + std::to_string(stride) + "," + std::to_string(digest) + "," +
                 std::to_string(offset);
  return write(offset, digest, bytes);
}

}  // namespace cldrift::layer
