// Messages on a pipe, each with its length in front. It stands here because this folder also builds alone.
#pragma once

#include <cstring>
#include <optional>
#include <string>

namespace cldrift {

inline std::string framed(const std::string& text) {
  const std::size_t size = text.size();
  return std::string(reinterpret_cast<const char*>(&size), sizeof(size)) + text;
}

// Takes one off the front, if all of it is there.
inline std::optional<std::string> take_frame(std::string& text) {
  std::size_t size = 0;
  if (text.size() < sizeof(size)) return std::nullopt;
  std::memcpy(&size, text.data(), sizeof(size));
  if (text.size() - sizeof(size) < size) return std::nullopt;
  std::string frame = text.substr(sizeof(size), size);
  text.erase(0, sizeof(size) + size);
  return frame;
}

}  // namespace cldrift
