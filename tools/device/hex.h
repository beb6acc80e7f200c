// Bytes as text, and back. It stands here because this folder also builds alone, with no LLVM to do it.
#pragma once

#include <charconv>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace cldrift {

template <class Bytes>
std::string hex(const Bytes& bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  text.reserve(2 * bytes.size());
  for (const auto byte : bytes) text.append({digits[byte >> 4 & 15], digits[byte & 15]});
  return text;
}

// Throws std::invalid_argument.
inline std::vector<std::uint8_t> from_hex(const std::string& text) {
  std::vector<std::uint8_t> bytes((text.size() + 1) / 2);
  for (std::size_t i = 0; i < bytes.size(); ++i)
    if (std::from_chars(&text[2 * i], &text[2 * i] + 2, bytes[i], 16).ptr != &text[2 * i] + 2)
      throw std::invalid_argument("some bytes are not in hexadecimal");
  return bytes;
}

}  // namespace cldrift
