// What the layer and the reader of a trace agree on. It stands here because this folder also builds alone.
#pragma once

#include <cstdint>

namespace cldrift::trace_format {

inline constexpr unsigned version = 1;
inline constexpr std::uint64_t default_mebibytes = 1024;
// Of large contents, only every so-manieth block of this size is stored.
inline constexpr std::uint64_t block_size = 4096;

constexpr std::uint64_t stored_size(std::uint64_t size, std::uint64_t stride) {
  const std::uint64_t rest = size % (stride * block_size);
  return size / (stride * block_size) * block_size + (rest < block_size ? rest : block_size);
}

}  // namespace cldrift::trace_format
