// What the formats of images hold (OpenCL C, "Conversion Rules").
//
// In a launch, a channel has the type in which the kernel accesses it, and the number that its level stands
// for: the float nearest to 0.2 for the `unorm8` level 51. Only reports have the bytes of the real format.
#pragma once

#include <span>

#include "ir/question.h"

namespace cldrift::ir {

// A normalised channel is read within so many ulps, and written within so many levels.
inline constexpr Real texel_read_ulps = 1.5;
inline constexpr Real texel_write_levels = 0.6L;

// A texel is picked by `(int)floor(u)` (OpenCL C, "Image Addressing and Filtering").
inline bool fits_int(Range coordinate) { return coordinate.low >= -0x1p31L && coordinate.high < 0x1p31L; }

// A channel as the device stores it. That of a normalised format is an integer, whose highest level is 1.
Scalar channel_of(ImageFormat format);
inline bool is_normalised(ImageFormat format) { return !is_float(channel_of(format).type); }
std::string_view channel_type_of(ImageFormat format);  // "CL_UNORM_INT8"
std::optional<ImageFormat> format_of_channel_type(std::string_view channel_type);

// The format that keeps all that an image's accesses move; none if those move integers.
std::optional<ImageFormat> exact_format(const Object& image);
// The stated format of an image of floats, or else that one.
std::optional<ImageFormat> format_in_force(const Object& image);
// Whether its channels hold other bytes than those of a launch.
inline bool converts(const Object& image) { return format_in_force(image) != exact_format(image); }
// What the last of these requests states of an argument, or else the kernel's annotations.
std::optional<ImageFormat> stated_format(const Kernel& kernel, const Object& image,
                                         std::span<const FormatRequest> requests);
// Whether OpenCL defines an access of this type to that format, and a launch can hold its every level.
bool suits(const Object& image, ImageFormat format, Type access);
const Object& image_of(const Kernel& kernel, const Op& access);

// The nearest level of a normalised format.
Real level_of(ImageFormat format, Real value);
// What a channel holds for a number that the host gave. It is monotone.
Real held_value(ImageFormat format, Real value);
// The nearest value that an object can hold, inside the range if there is one there.
Bits held_in(const Object& object, Range range, Bits bits);

// From the bytes of a launch to those that a device has, and back. Only those of an image can differ.
Layout stored_layout(const Object& object);
std::vector<std::uint8_t> stored_bytes(const Object& object, const std::vector<std::uint8_t>& bytes);
std::vector<std::uint8_t> launch_bytes(const Object& object, const std::vector<std::uint8_t>& stored);

}  // namespace cldrift::ir
