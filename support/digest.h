// A 128-bit hash of a sequence of texts and numbers.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/core.h>
#include <xxhash.h>

namespace cldrift::support {

class Digest {
 public:
  Digest& add(std::string_view text) {
    add(text.size());
    bytes_ += text;
    return *this;
  }
  Digest& add(std::uint64_t number) {
    bytes_.append(reinterpret_cast<const char*>(&number), sizeof number);
    return *this;
  }
  Digest& add_all(const std::vector<std::string>& texts) {
    for (const std::string& text : texts) add(text);
    return add(texts.size());
  }
  std::string hex() const {
    const XXH128_hash_t hash = XXH3_128bits(bytes_.data(), bytes_.size());
    return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
  }

 private:
  std::string bytes_;
};

inline std::string digest_of(std::string_view text) { return Digest().add(text).hex(); }

}  // namespace cldrift::support
