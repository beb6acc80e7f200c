// What a buffer or an image holds, summed up without knowing the type of its elements.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <CL/cl.h>

namespace cldrift::layer {

using Bytes = std::vector<std::uint8_t>;

// The bits of the least and the greatest element, with the bytes read as each of char, uchar, short, ushort,
// int, uint, long, ulong, half, float and double. NaNs lie beyond the infinities.
class Extremes {
 public:
  static constexpr std::size_t type_count = 11;
  using Pair = std::array<std::uint64_t, 2>;

  Extremes() = default;
  explicit Extremes(std::span<const std::uint8_t> bytes);

  // Says whether anything grew.
  bool include(const Extremes& other);
  std::optional<Pair> bits(std::size_t type) const;

 private:
  std::array<std::optional<Pair>, type_count> ranks_;
};

// The least and the greatest float that each word of a buffer has held. Whoever learns which elements a
// kernel reads can take their range from it.
template <class Word>
class Envelope {
 public:
  void include(std::span<const std::uint8_t> bytes);
  // All the least, or all the greatest, as a buffer would hold them.
  Bytes least() const { return bytes_of(least_); }
  Bytes greatest() const { return bytes_of(greatest_); }

 private:
  static Bytes bytes_of(std::vector<Word> ranks);

  std::vector<Word> least_;
  std::vector<Word> greatest_;
};

// With a bit for each type of integer, in the order of `Extremes`.
struct Order {
  static constexpr unsigned every_type = 0xff;

  unsigned distinct = every_type;    // no two elements are equal
  unsigned increasing = every_type;  // none is below the one before it

  // Clears the bits of what these bytes do not show. Numbers that lie too far apart to be indices are not
  // tested for repeats, so that this takes linear time.
  void include(std::span<const std::uint8_t> bytes);
};

// The name of a channel type that cldrift models, and "other" for the rest.
std::string_view channel_type_of(cl_image_format format);

// An image as a kernel reads it: four channels of 32 bits for each texel.
struct Texels {
  Bytes bytes;
  unsigned exact_channels = 0;  // how many of the first channels keep every value that a kernel writes
};
// Gives nothing for the packed and sRGB formats.
std::optional<Texels> texels_of(std::span<const std::uint8_t> bytes, cl_image_format format);

}  // namespace cldrift::layer
