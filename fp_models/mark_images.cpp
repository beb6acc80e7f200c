#include "fp_models/mark_images.h"

#include <algorithm>

#include <fmt/core.h>

#include "fp_models/marker.h"
#include "ir/texel.h"

namespace cldrift::fp_models {
namespace {

using ir::ImageFormat;
using ir::Range;

constexpr Range all_numbers{-ir::infinity, ir::infinity};
constexpr unsigned max_depth = 8;

bool is_access(const ir::Op& op) { return op.code == Opcode::image_read || op.code == Opcode::image_write; }

// The values of a coordinate that is a work-item's id and an offset. By `int-ids`, an id fits an int even as
// a float, and 2^31 - 64 is the first that rounds up to 2^31.
Range range_of(const ir::Kernel& kernel, ValueId id, unsigned depth) {
  const ir::Op& op = kernel[id];
  if (op.code == Opcode::query && static_cast<ir::Query>(op.mask) == ir::Query::global_id)
    return {0, 0x1p31L - 65};
  if (op.code == Opcode::constant && ir::is_float(op.type) && ir::is_finite(op.type, op.bits))
    return {ir::float_value(op.type, op.bits), ir::float_value(op.type, op.bits)};
  const bool converts = op.code == Opcode::int_to_float || op.code == Opcode::fconvert;
  if (depth == 0 || ir::size_of(op.type) < 4 || !(ir::is_sum(op.code) || converts || ir::resizes(op.code)))
    return all_numbers;
  Range range = range_of(kernel, op.args[0], depth - 1);
  if (ir::resizes(op.code)) return range;
  if (!converts) {
    const Range other = range_of(kernel, op.args[1], depth - 1);
    range = op.code == Opcode::fadd ? Range{range.low + other.low, range.high + other.high}
                                    : Range{range.low - other.high, range.high - other.low};
  }
  return {ir::rounded_value(op.type, range.low, op.rounding),
          ir::rounded_value(op.type, range.high, op.rounding)};
}

void mark_coordinates(Marker& marker, ValueId id) {
  const ir::Kernel& kernel = marker.model.kernel;
  const auto may_overflow = [&](ValueId arg) {
    return ir::is_float(kernel[arg].type) && !ir::fits_int(range_of(kernel, arg, max_depth));
  };
  const std::optional<Bits> sampler = kernel.constant(kernel[id].args[1]);
  const bool is_exact = sampler && !ir::Sampler{*sampler}.linear() && !ir::Sampler{*sampler}.normalised();
  if ((is_exact || !marker.latitude.has(Freedom::sampling)) &&
      std::ranges::any_of(kernel[id].args, may_overflow))
    marker.add(id, Freedom::conversion, {.open = always},
               {{.effect = "read at a coordinate that is wrapped instead of saturated when out of range",
                 .behaviour = {wraps}}});
}

// The envelope only says that the conversion is inexact. Its size follows from the format.
void mark_conversion(Marker& marker, ValueId id, ImageFormat format) {
  const bool reads = marker.code(id) == Opcode::image_read;
  if (ir::is_normalised(format) && reads) {
    marker.add(id, Freedom::builtin, {{.ulps = ir::texel_read_ulps}},
               {{.effect = "read one ulp high from its normalised channel", .behaviour = {.ulps = 1}},
                {.effect = "read one ulp low from its normalised channel", .behaviour = {.ulps = -1}}});
  } else if (ir::is_normalised(format)) {
    marker.add(id, Freedom::builtin,
               {{.absolute = ir::texel_write_levels / ir::channel_of(format).highest()}},
               {{.effect = "rounded up to a level, from just below half-way", .behaviour = {.ulps = 1}},
                {.effect = "rounded down to a level, from just above half-way", .behaviour = {.ulps = -1}}});
  } else if (!reads && marker.model.kernel.access_type(marker.op(id)) > ir::channel_of(format).type) {
    marker.add(id, Freedom::builtin, {.truncates = true},
               {{.effect = "rounded to half toward zero", .behaviour = {truncates}},
                {.effect = "flushed to zero as a subnormal half", .behaviour = {flushes}}});
  }
}

}  // namespace

void take_in_formats(ir::Kernel& kernel, const Overrides& overrides) {
  for (ir::Object& object : kernel.objects)
    object.image.format = ir::stated_format(kernel, object, overrides.formats);
  for (ir::Op& op : kernel.ops) {
    if (!is_access(op)) continue;
    const ir::Object& image = ir::image_of(kernel, op);
    if (image.image.format && !ir::suits(image, *image.image.format, kernel.access_type(op)))
      op = {.code = Opcode::unsupported,
            .type = op.type,
            .name = fmt::format("an access of this type to an image of the format {}",
                                ir::name_of(*image.image.format)),
            .span = op.span};
  }
}

// An image whose format is not stated counts as one that keeps every value. A prover makes that a condition.
void mark_images(Marker& marker) {
  const ir::Kernel& kernel = marker.model.kernel;
  for (const ValueId id : marker.ops) {
    if (!is_access(kernel[id])) continue;
    if (marker.latitude.has(Freedom::conversion) && marker.code(id) == Opcode::image_read)
      mark_coordinates(marker, id);
    const std::optional<ImageFormat> format = ir::format_in_force(ir::image_of(kernel, kernel[id]));
    const Type type = kernel.access_type(kernel[id]);
    if (!format || !ir::is_float(type)) continue;
    if (marker.latitude.has(Freedom::builtin)) mark_conversion(marker, id, *format);
    if (ir::channel_of(*format).type == type && marker.latitude.flushes(type))
      marker.add(id, Freedom::subnormals, {.flushes = true},
                 {{.effect = "flushed to zero where it holds a subnormal", .behaviour = {flushes}}});
  }
}

}  // namespace cldrift::fp_models
