#include "contents.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>
#include <map>

#include <CL/cl_half.h>

namespace cldrift::layer {
namespace {

enum class Kind : std::uint8_t { whole, natural, real };
constexpr std::array<std::pair<unsigned, Kind>, Extremes::type_count> types{{{8, Kind::whole},
                                                                             {8, Kind::natural},
                                                                             {16, Kind::whole},
                                                                             {16, Kind::natural},
                                                                             {32, Kind::whole},
                                                                             {32, Kind::natural},
                                                                             {64, Kind::whole},
                                                                             {64, Kind::natural},
                                                                             {16, Kind::real},
                                                                             {32, Kind::real},
                                                                             {64, Kind::real}}};

template <class Channel>
Channel channel_at(const std::uint8_t* at) {
  Channel channel{};
  std::memcpy(&channel, at, sizeof(Channel));
  return channel;
}

// These loops see every byte of every launch, and only AVX2 compares words of all sizes side by side.
#ifdef __x86_64__
#define CLDRIFT_IN_LANES __attribute__((target_clones("avx2", "default")))
#else
#define CLDRIFT_IN_LANES
#endif

using Ranks = std::array<std::optional<Extremes::Pair>, Extremes::type_count>;

// A rank is an unsigned number in the order of the values. Those of floats follow from the other two kinds:
// the negative ones are the greatest unsigned numbers, and the positive ones the greatest signed.
template <class Word>
[[gnu::always_inline]] inline void add_ranks(std::span<const std::uint8_t> bytes, Ranks& ranks) {
  using Signed = std::make_signed_t<Word>;
  constexpr Word all = std::numeric_limits<Word>::max();
  constexpr Word sign = all - all / 2;
  constexpr std::size_t width = std::countr_zero(sizeof(Word));
  if (bytes.size() < sizeof(Word)) return;
  Word least = all;
  Word most = 0;
  Signed lowest = std::numeric_limits<Signed>::max();
  Signed highest = std::numeric_limits<Signed>::min();
  for (std::size_t i = 0; i < bytes.size() / sizeof(Word); ++i) {
    const auto word = channel_at<Word>(&bytes[i * sizeof(Word)]);
    least = std::min(least, word);
    most = std::max(most, word);
    lowest = std::min(lowest, static_cast<Signed>(word));
    highest = std::max(highest, static_cast<Signed>(word));
  }
  const auto as_whole = [&](Signed value) { return static_cast<Word>(static_cast<Word>(value) ^ sign); };
  const auto as_real = [&](Word bits) { return static_cast<Word>(bits ^ (bits >= sign ? all : sign)); };
  ranks[2 * width] = {as_whole(lowest), as_whole(highest)};
  ranks[2 * width + 1] = {least, most};
  if (width > 0)
    ranks[7 + width] = {as_real(most >= sign ? most : least),
                        as_real(highest >= 0 ? static_cast<Word>(highest) : least)};
}

CLDRIFT_IN_LANES void find_ranks(std::span<const std::uint8_t> bytes, Ranks& ranks) {
  add_ranks<std::uint8_t>(bytes, ranks);
  add_ranks<std::uint16_t>(bytes, ranks);
  add_ranks<std::uint32_t>(bytes, ranks);
  add_ranks<std::uint64_t>(bytes, ranks);
}

// As a signed number, a float's bits are in order once those below a set sign are flipped. That undoes
// itself.
template <class Word>
Word ranked(Word bits) {
  return bits < 0 ? bits ^ std::numeric_limits<Word>::max() : bits;
}

template <class Word>
[[gnu::always_inline]] inline void widen_all(const std::uint8_t* bytes, std::size_t count,
                                             Word* __restrict least, Word* __restrict greatest) {
  for (std::size_t i = 0; i < count; ++i) {
    const Word rank = ranked(channel_at<Word>(&bytes[i * sizeof(Word)]));
    least[i] = std::min(least[i], rank);
    greatest[i] = std::max(greatest[i], rank);
  }
}
CLDRIFT_IN_LANES void widen(const std::uint8_t* bytes, std::size_t count, std::int32_t* least,
                            std::int32_t* greatest) {
  widen_all(bytes, count, least, greatest);
}
CLDRIFT_IN_LANES void widen(const std::uint8_t* bytes, std::size_t count, std::int64_t* least,
                            std::int64_t* greatest) {
  widen_all(bytes, count, least, greatest);
}

template <class Channel>
std::uint32_t whole(const std::uint8_t* at) {
  return static_cast<std::uint32_t>(std::int64_t{channel_at<Channel>(at)});
}
template <class Channel>
std::uint32_t normalised(const std::uint8_t* at) {
  return std::bit_cast<std::uint32_t>(
      std::max(-1.0F, static_cast<float>(channel_at<Channel>(at)) / std::numeric_limits<Channel>::max()));
}
std::uint32_t half(const std::uint8_t* at) {
  return std::bit_cast<std::uint32_t>(cl_half_to_float(channel_at<cl_half>(at)));
}

template <class Whole>
void include_as(std::span<const std::uint8_t> bytes, unsigned bit, Order& order) {
  constexpr std::size_t max_spread = 64;
  constexpr std::size_t least_room = 1 << 20;
  const std::size_t count = bytes.size() / sizeof(Whole);
  const auto at = [&](std::size_t i) { return channel_at<Whole>(&bytes[i * sizeof(Whole)]); };
  for (std::size_t i = 1; i < count && (order.increasing & bit) != 0; ++i)
    if (at(i) < at(i - 1)) order.increasing &= ~bit;
  if ((order.distinct & bit) == 0) return;
  std::vector<bool> seen(std::max(max_spread * count, least_room));
  for (std::size_t i = 0; i < count && (order.distinct & bit) != 0; ++i) {
    const std::uint64_t place =
        static_cast<std::uint64_t>(at(i)) - static_cast<std::uint64_t>(at(0)) + seen.size() / 2;
    if (place >= seen.size() || seen[place])
      order.distinct &= ~bit;
    else
      seen[place] = true;
  }
}

struct Channel {
  std::size_t size;
  std::uint32_t (*read)(const std::uint8_t*);
  std::uint32_t one;
};
constexpr std::uint32_t float_one = std::bit_cast<std::uint32_t>(1.0F);

}  // namespace

Extremes::Extremes(std::span<const std::uint8_t> bytes) { find_ranks(bytes, ranks_); }

bool Extremes::include(const Extremes& other) {
  const auto before = ranks_;
  for (std::size_t type = 0; type < type_count; ++type) {
    if (!other.ranks_[type]) continue;
    const Pair added = *other.ranks_[type];
    const Pair held = ranks_[type].value_or(added);
    ranks_[type] = {std::min(held[0], added[0]), std::max(held[1], added[1])};
  }
  return ranks_ != before;
}

std::optional<Extremes::Pair> Extremes::bits(std::size_t type) const {
  const auto [width, kind] = types.at(type);
  const std::uint64_t sign = std::uint64_t{1} << (width - 1);
  std::optional<Pair> pair = ranks_[type];
  if (pair && kind != Kind::natural)
    for (std::uint64_t& rank : *pair) rank ^= kind == Kind::real && rank < sign ? 2 * sign - 1 : sign;
  return pair;
}

template <class Word>
void Envelope<Word>::include(std::span<const std::uint8_t> bytes) {
  const std::size_t count = bytes.size() / sizeof(Word);
  least_.resize(std::max(least_.size(), count), std::numeric_limits<Word>::max());
  greatest_.resize(least_.size(), std::numeric_limits<Word>::min());
  widen(bytes.data(), count, least_.data(), greatest_.data());
}

template <class Word>
Bytes Envelope<Word>::bytes_of(std::vector<Word> ranks) {
  std::ranges::transform(ranks, ranks.begin(), ranked<Word>);
  const auto* start = reinterpret_cast<const std::uint8_t*>(ranks.data());
  return {start, start + ranks.size() * sizeof(Word)};
}

template class Envelope<std::int32_t>;
template class Envelope<std::int64_t>;

void Order::include(std::span<const std::uint8_t> bytes) {
  constexpr std::array by_type{include_as<std::int8_t>,   include_as<std::uint8_t>, include_as<std::int16_t>,
                               include_as<std::uint16_t>, include_as<std::int32_t>, include_as<std::uint32_t>,
                               include_as<std::int64_t>,  include_as<std::uint64_t>};
  for (std::size_t type = 0; type < by_type.size(); ++type) by_type[type](bytes, 1U << type, *this);
}

std::string_view channel_type_of(cl_image_format format) {
  const std::map<cl_channel_type, std::string_view> names{
      {CL_FLOAT, "CL_FLOAT"},           {CL_HALF_FLOAT, "CL_HALF_FLOAT"},
      {CL_UNORM_INT8, "CL_UNORM_INT8"}, {CL_UNORM_INT16, "CL_UNORM_INT16"},
      {CL_SNORM_INT8, "CL_SNORM_INT8"}, {CL_SNORM_INT16, "CL_SNORM_INT16"}};
  const auto found = names.find(format.image_channel_data_type);
  return found != names.end() && texels_of({}, format) ? found->second : "other";
}

std::optional<Texels> texels_of(std::span<const std::uint8_t> bytes, cl_image_format format) {
  // Where each of red, green, blue and alpha is stored; z is zero and u is one.
  const std::map<cl_channel_order, std::pair<std::size_t, std::string_view>> orders{
      {CL_R, {1, "0zzu"}},         {CL_A, {1, "zzz0"}},        {CL_RG, {2, "01zu"}},
      {CL_RA, {2, "0zz1"}},        {CL_RGBA, {4, "0123"}},     {CL_BGRA, {4, "2103"}},
      {CL_ARGB, {4, "1230"}},      {CL_ABGR, {4, "3210"}},     {CL_DEPTH, {1, "0000"}},
      {CL_INTENSITY, {1, "0000"}}, {CL_LUMINANCE, {1, "000u"}}};
  const std::map<cl_channel_type, Channel> channels{
      {CL_SNORM_INT8, {1, normalised<std::int8_t>, float_one}},
      {CL_SNORM_INT16, {2, normalised<std::int16_t>, float_one}},
      {CL_UNORM_INT8, {1, normalised<std::uint8_t>, float_one}},
      {CL_UNORM_INT16, {2, normalised<std::uint16_t>, float_one}},
      {CL_SIGNED_INT8, {1, whole<std::int8_t>, 1}},
      {CL_SIGNED_INT16, {2, whole<std::int16_t>, 1}},
      {CL_SIGNED_INT32, {4, whole<std::int32_t>, 1}},
      {CL_UNSIGNED_INT8, {1, whole<std::uint8_t>, 1}},
      {CL_UNSIGNED_INT16, {2, whole<std::uint16_t>, 1}},
      {CL_UNSIGNED_INT32, {4, whole<std::uint32_t>, 1}},
      {CL_HALF_FLOAT, {2, half, float_one}},
      {CL_FLOAT, {4, whole<std::uint32_t>, float_one}}};
  if (!orders.contains(format.image_channel_order) || !channels.contains(format.image_channel_data_type))
    return std::nullopt;
  const auto [count, places] = orders.at(format.image_channel_order);
  const Channel channel = channels.at(format.image_channel_data_type);
  Texels texels{Bytes(bytes.size() / (count * channel.size) * 16)};
  for (std::size_t i = 0; i < texels.bytes.size() / 4; ++i) {
    const char place = places[i % 4];
    std::uint32_t value = place == 'u' ? channel.one : 0;
    if (place <= '3')
      value = channel.read(&bytes[(i / 4 * count + static_cast<std::size_t>(place - '0')) * channel.size]);
    std::memcpy(&texels.bytes[4 * i], &value, 4);
  }
  while (channel.size == 4 && texels.exact_channels < count && places[texels.exact_channels] <= '3')
    ++texels.exact_channels;
  return texels;
}

}  // namespace cldrift::layer
