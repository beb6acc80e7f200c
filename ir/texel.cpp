#include "ir/texel.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace cldrift::ir {
namespace {

struct Row {
  ImageFormat format;
  Scalar channel;
  std::string_view channel_type;
};
constexpr std::array table{Row{ImageFormat::float32, {Type::f32, true}, "CL_FLOAT"},
                           Row{ImageFormat::half, {Type::f16, true}, "CL_HALF_FLOAT"},
                           Row{ImageFormat::unorm8, {Type::i8, false}, "CL_UNORM_INT8"},
                           Row{ImageFormat::unorm16, {Type::i16, false}, "CL_UNORM_INT16"},
                           Row{ImageFormat::snorm8, {Type::i8, true}, "CL_SNORM_INT8"},
                           Row{ImageFormat::snorm16, {Type::i16, true}, "CL_SNORM_INT16"}};

const Row& row_of(ImageFormat format) { return *std::ranges::find(table, format, &Row::format); }

std::optional<ImageFormat> inexact_format(const Object& object) {
  return converts(object) ? object.image.format : std::nullopt;
}

Real scale_of(ImageFormat format) { return is_normalised(format) ? channel_of(format).highest() : 1; }

std::vector<std::uint8_t> converted(const std::vector<std::uint8_t>& bytes, Scalar from, Scalar to,
                                    Real factor) {
  const Argument given{bytes};
  const std::size_t count = (bytes.size() + size_of(from.type) - 1) / size_of(from.type);
  std::vector<std::uint8_t> result(count * size_of(to.type));
  for (std::size_t i = 0; i < count; ++i) {
    // As `held_value` has it, a finite number stays finite.
    const Real value = from.value(given.read(i * size_of(from.type), from.type)) * factor;
    const Bits bits = to.bits(std::isfinite(value) ? std::clamp(value, to.lowest(), to.highest()) : value);
    std::memcpy(&result[i * size_of(to.type)], &bits, size_of(to.type));
  }
  return result;
}

}  // namespace

Scalar channel_of(ImageFormat format) { return row_of(format).channel; }
std::string_view channel_type_of(ImageFormat format) { return row_of(format).channel_type; }

std::optional<ImageFormat> format_of_channel_type(std::string_view channel_type) {
  const auto* found = std::ranges::find(table, channel_type, &Row::channel_type);
  return found != table.end() ? std::optional(found->format) : std::nullopt;
}

std::optional<ImageFormat> exact_format(const Object& image) {
  if (image.role != Role::image || !is_float(image.layout.fields[0].scalar.type)) return std::nullopt;
  return image.layout.fields[0].scalar.type == Type::f16 ? ImageFormat::half : ImageFormat::float32;
}

std::optional<ImageFormat> format_in_force(const Object& image) {
  const std::optional<ImageFormat> exact = exact_format(image);
  return exact && image.image.format ? image.image.format : exact;
}

std::optional<ImageFormat> stated_format(const Kernel& kernel, const Object& image,
                                         std::span<const FormatRequest> requests) {
  std::optional<ImageFormat> format = image.image.format;
  for (const std::span<const FormatRequest> stated : {std::span(kernel.annotations.formats), requests})
    for (const FormatRequest& request : stated)
      if (image.role == Role::image && request.image.argument == image.name) format = request.format;
  return format;
}

bool suits(const Object& image, ImageFormat format, Type access) {
  if (!is_float(access) || access != image.layout.fields[0].scalar.type) return false;
  return access == Type::f32 || format == ImageFormat::half || channel_of(format).type == Type::i8;
}

const Object& image_of(const Kernel& kernel, const Op& access) {
  return kernel.objects[object_at(kernel[access.args[0]].bits)];
}

Real level_of(ImageFormat format, Real value) {
  const Scalar channel = channel_of(format);
  const Real lowest = channel.is_signed ? -1 : 0;
  return std::isnan(value) ? 0 : std::rint(std::clamp<Real>(value, lowest, 1) * channel.highest()) + 0.0L;
}

Real held_value(ImageFormat format, Real value) {
  if (is_normalised(format)) return level_of(format, value) / scale_of(format);
  const Scalar channel = channel_of(format);
  if (!std::isfinite(value)) return value;
  return rounded_value(channel.type, std::clamp(value, channel.lowest(), channel.highest()));
}

Bits held_in(const Object& object, Range range, Bits bits) {
  const std::optional<ImageFormat> format = inexact_format(object);
  if (!format) return bits;
  const Scalar scalar = object.layout.fields[0].scalar;
  const Real value = scalar.value(bits);
  const Real step = is_normalised(*format) ? 1 / scale_of(*format) : ulp_at(Type::f16, value);
  for (const Real near : {value, value + step, value - step})
    if (const Bits held = scalar.bits(held_value(*format, near)); range.contains(scalar.value(held)))
      return held;
  return scalar.bits(held_value(*format, value));
}

Layout stored_layout(const Object& object) {
  Layout layout = object.layout;
  const std::optional<ImageFormat> format = inexact_format(object);
  if (!format) return layout;
  layout.size = 0;
  for (Field& field : layout.fields) {
    field.offset = layout.size;
    field.scalar = channel_of(*format);
    layout.size += size_of(field.scalar.type);
  }
  return layout;
}

std::vector<std::uint8_t> stored_bytes(const Object& object, const std::vector<std::uint8_t>& bytes) {
  const std::optional<ImageFormat> format = inexact_format(object);
  return format ? converted(bytes, object.layout.fields[0].scalar, channel_of(*format), scale_of(*format))
                : bytes;
}

std::vector<std::uint8_t> launch_bytes(const Object& object, const std::vector<std::uint8_t>& stored) {
  const std::optional<ImageFormat> format = inexact_format(object);
  return format
             ? converted(stored, channel_of(*format), object.layout.fields[0].scalar, 1 / scale_of(*format))
             : stored;
}

}  // namespace cldrift::ir
