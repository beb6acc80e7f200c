#include "executor/images.h"

#include <algorithm>
#include <cmath>

#include "executor/texels.h"
#include "fp_models/mark_images.h"
#include "ir/texel.h"

namespace cldrift::executor {
namespace {

using ir::Addressing;

constexpr Bits filters = 0x20;  // CLK_FILTER_LINEAR

// CLK_FLOAT and its kin, in the order of ir::ImageFormat.
constexpr std::array<Bits, 6> data_types{0x10DE, 0x10DD, 0x10D2, 0x10D3, 0x10D0, 0x10D1};

// Along one axis: the two texels that a coordinate lies between, and the weight of the second.
struct Axis {
  std::array<std::int64_t, 2> index{};
  float weight = 0;
};

class Image {
 public:
  Image(const fp_models::Operation& operation, ValueId id, std::span<const Value> args, Memory& memory)
      : operation_(operation),
        op_(*operation.op),
        id_(id),
        args_(args),
        memory_(memory),
        handle_(ir::object_at(args[0].bits)),
        object_(memory.object(handle_)),
        extent_(memory.extent(handle_)),
        channel_(object_.layout.fields[0].scalar) {}

  Bits query() const {
    switch (static_cast<ir::ImageQuery>(op_.mask)) {
      case ir::ImageQuery::layers: return extent_.at(object_.image.dimensions);
      case ir::ImageQuery::channel_order:
        return object_.layout.fields.size() == 1 ? 0x10BD : 0x10B5;  // CLK_DEPTH, CLK_RGBA
      case ir::ImageQuery::data_type:
        if (const std::optional<ir::ImageFormat> format = ir::format_in_force(object_))
          return data_types.at(static_cast<std::size_t>(*format));
        return channel_.is_signed ? 0x10D9 : 0x10DC;  // CLK_SIGNED_INT32, CLK_UNSIGNED_INT32
      default: return extent_.at(op_.mask);
    }
  }

  ImageResult write() {
    Texel texel{};
    for (unsigned d = 0; d < 3; ++d) texel[d] = layer_or(d, ir::signed_value(Type::i32, args_[2 + d].bits));
    if (!contains(texel)) return fail(Ending::outside_image);
    if (memory_.access_type(op_) != channel_.type) return fail();
    memory_.store(access(texel),
                  {written_texel(object_, operation_.behaviour, args_[1].bits), args_[1].undefined});
    return {{}, packed(texel)};
  }

  ImageResult read() {
    sampler_ = {args_[1].bits};
    const bool whole = !ir::is_float(operation_.last);
    const bool repeats = sampler_.repeats();
    const bool is_open = fp_models::is_undefined_read(sampler_, operation_.last, op_.type);
    // Where the host passes the sampler, it is the host's duty to pass one that suits.
    if (op_.type != channel_.type || (repeats && (whole || !sampler_.normalised())) ||
        (is_open && !memory_.is_constant(op_.args[1])))
      return fail();
    const bool heeds_sampler = !is_open || operation_.behaviour.has(fp_models::fixes_point);
    if (!heeds_sampler) sampler_.bits &= ~filters;
    std::array<Axis, 3> axes{};
    for (unsigned d = 0; d < object_.image.dimensions + (object_.image.is_array ? 1U : 0U); ++d) {
      const Bits bits = args_[2 + d].bits;
      if (!whole && !ir::is_finite(Type::f32, bits)) return fail();
      const std::int64_t index = ir::signed_value(Type::i32, bits);
      if (is_layer(d) || (whole && !(is_open && heeds_sampler)))
        axes[d].index[0] = addressed(d, layer_or(d, whole ? index : floored(std::rint(ir::as_float(bits)))));
      else
        axes[d] = locate(d, whole ? static_cast<float>(index) : ir::as_float(bits));
    }
    if (sampler_.linear() && ir::is_float(op_.type)) return {blend(axes)};
    const Texel texel{axes[0].index[0], axes[1].index[0], axes[2].index[0]};
    // A device that cannot filter integers may give zero for them.
    return {sampler_.linear() ? Value{} : fetch(texel), packed(texel)};
  }

 private:
  using Texel = std::array<std::int64_t, 3>;

  ImageResult fail(Ending ending = Ending::undefined) {
    memory_.fault = ending;
    return {};
  }
  std::int64_t floored(float value) const {
    if (operation_.behaviour.has(fp_models::wraps) && !ir::fits_int({value, value})) return -0x8000'0000LL;
    return static_cast<std::int64_t>(std::floor(std::clamp(value, -0x1p40F, 0x1p40F)));
  }
  std::int64_t size(unsigned d) const { return static_cast<std::int64_t>(extent_.at(d)); }
  bool is_layer(unsigned d) const { return object_.image.is_array && d == object_.image.dimensions; }
  std::int64_t layer_or(unsigned d, std::int64_t index) const {
    return is_layer(d) ? std::clamp<std::int64_t>(index, 0, size(d) - 1) : index;
  }
  bool contains(const Texel& texel) const {
    for (unsigned d = 0; d < 3; ++d)
      if (texel[d] < 0 || texel[d] >= size(d)) return false;
    return true;
  }
  // All that lies outside counts as one texel, since it has one colour.
  Bits packed(const Texel& texel) const {
    return contains(texel) ? static_cast<Bits>(texel[0] | texel[1] << 16 | texel[2] << 32) : ~Bits{0};
  }

  Access access(const Texel& texel) const {
    const auto index = static_cast<std::uint64_t>(texel[0] + size(0) * (texel[1] + size(1) * texel[2]));
    return {ir::address_of(handle_) + index * object_.layout.size + object_.layout.fields.at(op_.lane).offset,
            channel_.type, id_};
  }

  std::int64_t addressed(unsigned d, std::int64_t index) const {
    const Addressing mode = sampler_.addressing();
    if (mode == Addressing::repeat) return (index + size(d)) % size(d);
    return mode == Addressing::edge || mode == Addressing::mirrored
               ? std::clamp<std::int64_t>(index, 0, size(d) - 1)
               : index;
  }

  Axis locate(unsigned d, float coordinate) const {
    if (sampler_.addressing() == Addressing::repeat) coordinate -= std::floor(coordinate);
    if (sampler_.addressing() == Addressing::mirrored)
      coordinate = std::fabs(coordinate - 2 * std::rint(0.5F * coordinate));
    if (sampler_.normalised()) coordinate *= static_cast<float>(size(d));
    if (sampler_.linear()) coordinate -= 0.5F;
    const bool inexact = sampler_.linear() || sampler_.normalised();
    if (inexact && operation_.behaviour.has(fp_models::fixes_point) && std::fabs(coordinate) < 0x1p23F)
      coordinate = std::rint(coordinate * 256) / 256;
    if (inexact && operation_.behaviour.ulps == fp_models::Behaviour::farthest) coordinate += 1;
    const std::int64_t low = floored(coordinate);
    return {{addressed(d, low), addressed(d, low + 1)},
            sampler_.linear() ? coordinate - std::floor(coordinate) : 0};
  }

  // The border of an image with an alpha channel is transparent black.
  Value fetch(const Texel& texel) {
    if (contains(texel)) {
      const Value held = memory_.load(access(texel));
      return {read_texel(object_, operation_.behaviour, held.bits), held.undefined};
    }
    if (sampler_.addressing() == Addressing::none) fail(Ending::outside_image);
    return {};
  }

  Value blend(const std::array<Axis, 3>& axes) {
    float sum = 0;
    bool undefined = false;
    for (unsigned corner = 0; corner < 1U << object_.image.dimensions; ++corner) {
      float weight = 1;
      Texel texel{};
      for (unsigned d = 0; d < 3; ++d) {
        const unsigned side = corner >> d & 1;
        weight *= side != 0 ? axes[d].weight : 1 - axes[d].weight;
        texel[d] = axes[d].index[side];
      }
      if (weight == 0) continue;
      const Value value = fetch(texel);
      if (!ir::is_finite(op_.type, value.bits)) fail();
      undefined |= value.undefined != 0;
      sum += weight * static_cast<float>(ir::float_value(op_.type, value.bits));
    }
    return {ir::round_to(op_.type, sum), all_if(undefined)};
  }

  const fp_models::Operation& operation_;
  const ir::Op& op_;
  ValueId id_;
  std::span<const Value> args_;
  Memory& memory_;
  ObjectId handle_;
  const ir::Object& object_;
  ir::Extent extent_;
  ir::Scalar channel_;
  ir::Sampler sampler_;
};

}  // namespace

ImageResult access_image(const fp_models::Operation& operation, ValueId id, std::span<const Value> args,
                         Memory& memory) {
  Image image(operation, id, args, memory);
  if (operation.op->code == ir::Opcode::image_query) return {{image.query()}};
  if (std::ranges::any_of(args.subspan(2), &Value::undefined)) {
    memory.fault = Ending::uninitialised;
    return {};
  }
  return operation.op->code == ir::Opcode::image_read ? image.read() : image.write();
}

}  // namespace cldrift::executor
