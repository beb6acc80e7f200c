// Bytes as text, for the device tool and the capture layer, which have no LLVM to do it.
#pragma once

#include <string>
#include <string_view>

namespace cldrift {

template <class Bytes>
std::string hex(const Bytes& bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  text.reserve(2 * bytes.size());
  for (const auto byte : bytes) text.append({digits[byte >> 4 & 15], digits[byte & 15]});
  return text;
}

}  // namespace cldrift
