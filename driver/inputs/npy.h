// The contents of an argument from a file: NumPy's .npy, or raw little-endian bytes.
#pragma once

#include "ir/launch.h"

namespace cldrift::driver {

// The executor keeps some forty bytes for each scalar, in each of several runs.
inline constexpr std::uint64_t max_launch_bytes = std::uint64_t{32} << 20;

struct Array {
  ir::Argument argument;
  std::vector<std::uint64_t> shape;  // in elements, the fastest first
  unsigned channels = 4;             // that the file has, of an image
};

// Throws ir::InputError if the file does not fit the argument.
Array read_array(const std::string& path, const ir::Object& object);

}  // namespace cldrift::driver
