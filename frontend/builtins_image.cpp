// Reads, writes and queries of images.
#include <map>

#include "frontend/builtins.h"

namespace cldrift::frontend {
namespace {

const std::map<std::string_view, ir::ImageQuery> queries{
    {"get_image_width", ir::ImageQuery::width},
    {"get_image_height", ir::ImageQuery::height},
    {"get_image_depth", ir::ImageQuery::depth},
    {"get_image_array_size", ir::ImageQuery::layers},
    {"get_image_channel_data_type", ir::ImageQuery::data_type},
    {"get_image_channel_order", ir::ImageQuery::channel_order},
};

ir::Object& image_of(Builder& builder, const Call& call) {
  const std::optional<ir::Bits> handle = builder.kernel.constant(call.arg(0));
  if (!handle) throw Unsupported("an image that is chosen at run time");
  return builder.kernel.objects[ir::object_at(*handle)];
}

// The source never states a format. The first access picks the one that holds its values exactly.
void settle_format(Builder& builder, const Call& call, Type channel, std::size_t channels) {
  for (const ir::Op& op : builder.kernel.ops)
    if ((op.code == Opcode::image_read || op.code == Opcode::image_write) && op.args[0] == call.arg(0))
      return;
  ir::Layout& texel = image_of(builder, call).layout;
  texel.size = static_cast<std::uint32_t>(channels) * ir::size_of(channel);
  texel.fields.resize(channels);
  for (std::uint32_t i = 0; i < channels; ++i) {
    texel.fields[i].offset = i * ir::size_of(channel);
    texel.fields[i].scalar = {channel, !call.name.ends_with("ui")};
  }
}

Lanes access(Builder& builder, const Call& call, ValueId second, Lanes coordinates) {
  const ir::ImageKind kind = image_of(builder, call).image;
  coordinates.resize(kind.dimensions + (kind.is_array ? 1 : 0));
  coordinates.resize(3, builder.constant(builder.type_of(coordinates[0]), 0));
  coordinates.insert(coordinates.begin(), {call.arg(0), second});
  return coordinates;
}

Lanes read(Builder& builder, const Call& call) {
  const bool sampled = call.parameters[1].is_sampler;
  if (call.args.size() != (sampled ? 3 : 2)) throw Unsupported("a mipmapped or multisampled image");
  settle_format(builder, call, call.type, call.count);
  const Lanes args =
      access(builder, call, sampled ? call.arg(1) : builder.constant(Type::i32, ir::Sampler{}.bits),
             call.args.back());
  return call.each_lane([&](unsigned lane) {
    return builder.emit({.code = Opcode::image_read,
                         .type = call.type,
                         .args = args,
                         .lane = static_cast<std::uint8_t>(lane)});
  });
}

Lanes write(Builder& builder, const Call& call) {
  if (call.args.size() != 3) throw Unsupported("a mipmapped image");
  const Lanes& texel = call.args[2];
  settle_format(builder, call, builder.type_of(texel[0]), texel.size());
  for (std::size_t lane = 0; lane < texel.size(); ++lane)
    builder.emit({.code = Opcode::image_write,
                  .args = access(builder, call, texel[lane], call.args[1]),
                  .lane = static_cast<std::uint8_t>(lane)});
  return {};
}

}  // namespace

Lowered lower_image(Builder& builder, const Call& call) {
  if (call.name.starts_with("read_image")) return read(builder, call);
  if (call.name.starts_with("write_image")) return write(builder, call);
  if (call.name == "__translate_sampler_initializer") return call.args[0];
  const auto query = queries.find(call.name);
  if (query == queries.end() && call.name != "get_image_dim") return std::nullopt;
  return call.each_lane([&](unsigned lane) {
    if (lane == 3) return builder.constant(call.type, 0);
    const auto what =
        query != queries.end() ? static_cast<std::uint8_t>(query->second) : static_cast<std::uint8_t>(lane);
    return builder.emit(
        {.code = Opcode::image_query, .type = call.type, .args = {call.arg(0)}, .mask = what});
  });
}

}  // namespace cldrift::frontend
