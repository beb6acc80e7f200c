// The hash by which records name programs and contents. It is the same on every machine.
#pragma once

#include <cstdint>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace cldrift::layer {

inline std::uint64_t digest_of(const void* bytes, std::size_t size) { return XXH3_64bits(bytes, size); }

}  // namespace cldrift::layer
