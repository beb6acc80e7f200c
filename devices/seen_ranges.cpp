#include "devices/seen_ranges.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "devices/seen_facts.h"

namespace cldrift::devices {
namespace {

constexpr std::size_t max_fields_apart = 64;
constexpr std::int64_t max_followed_size = std::int64_t{64} << 20;

// The hull of some values of one type.
struct Hull {
  ir::Scalar scalar;
  std::optional<std::pair<ir::Bits, ir::Bits>> ends;
  bool is_finite = true;
  bool is_known = true;

  void include(ir::Bits bits) {
    const ir::Real value = scalar.value(bits);
    is_finite &= std::isfinite(value);
    if (!ends) ends = {bits, bits};
    if (value < scalar.value(ends->first)) ends->first = bits;
    if (value > scalar.value(ends->second)) ends->second = bits;
  }
  void include(const Hull& other) {
    if (other.ends) include(other.ends->first);
    if (other.ends) include(other.ends->second);
    is_finite &= other.is_finite;
    is_known &= other.is_known;
  }
};

struct FieldReader {
  const ir::Layout& layout;
  const ir::Field& field;
  const std::vector<bool>* read;
  unsigned size = ir::size_of(field.scalar.type);

  bool is_aligned() const { return field.offset % size == 0 && layout.size % size == 0; }
  ir::Bits at(const report::Bytes& bytes, std::uint64_t offset) const {
    ir::Bits bits = 0;
    std::memcpy(&bits, &bytes[offset], size);
    return bits;
  }
  template <class Visit>
  void each_read(std::uint64_t end, Visit visit) const {
    for (std::uint64_t offset = field.offset; offset + size <= end; offset += layout.size) {
      bool is_read = read == nullptr;
      for (std::uint64_t byte = offset;
           !is_read && byte < std::min<std::uint64_t>(offset + size, read->size()); ++byte)
        is_read = (*read)[byte];
      if (is_read) visit(offset);
    }
  }

  Hull in_contents(const Records::Argument& seen) const {
    Hull hull{field.scalar};
    for (const report::Bytes& bytes : seen.contents)
      each_read(bytes.size(), [&](std::uint64_t offset) { hull.include(at(bytes, offset)); });
    return hull;
  }

  // Integers are in the order of floats, or in its reverse, as long as they have one sign.
  Hull in_envelopes(const Records::Argument& seen) const {
    Hull hull{.scalar = field.scalar, .is_known = !seen.envelopes.empty() && size >= 4 && is_aligned()};
    for (const Records::Envelope& envelope :
         hull.is_known ? std::span(seen.envelopes) : std::span<const Records::Envelope>()) {
      const report::Bytes& least = envelope[size == 4 ? 0 : 2];
      const report::Bytes& greatest = envelope[size == 4 ? 1 : 3];
      each_read(std::min(least.size(), greatest.size()), [&](std::uint64_t offset) {
        hull.include(at(least, offset));
        hull.include(at(greatest, offset));
        hull.is_known &= ir::is_float(field.scalar.type) ||
                         ((at(least, offset) ^ at(greatest, offset)) & ir::sign_bit(field.scalar.type)) == 0;
      });
    }
    return hull;
  }

  // Of every word of the argument, whichever field it belongs to.
  Hull in_extremes(const Records::Argument& seen) const {
    const auto found =
        seen.extremes.find({field.scalar.type, field.scalar.is_signed && !ir::is_float(field.scalar.type)});
    Hull hull{.scalar = field.scalar, .is_known = found != seen.extremes.end() && is_aligned()};
    if (hull.is_known)
      for (const ir::Bits bits : found->second) hull.include(bits);
    return hull;
  }
};

}  // namespace

BytesRead bytes_read(const Records& records, const Records::KernelKey& key, const ir::Kernel& kernel,
                     const ir::Flow& flow) {
  BytesRead read;
  for (const ir::ObjectId id : kernel.objects.ids())
    if (kernel.objects[id].role == ir::Role::buffer && !flow.readers[id].empty()) read[id];
  const std::vector<Records::Call>* calls = all_calls(records, key);
  const auto note = [&](const Touch& touch) {
    const auto found = touch.writes ? read.end() : read.find(touch.object);
    if (found == read.end()) return;
    if (!touch.offset || *touch.offset > max_followed_size) {
      read.erase(found);
    } else if (*touch.offset >= 0) {
      found->second.resize(std::max<std::size_t>(found->second.size(), *touch.offset + touch.size));
      std::fill_n(found->second.begin() + *touch.offset, touch.size, true);
    }
  };
  return !read.empty() && calls != nullptr && for_each_touch(kernel, flow, *calls, Order::any, note)
             ? read
             : BytesRead();
}

std::vector<SeenRange> ranges_of(const ir::Object& object, const Records::Argument& seen,
                                 const std::vector<bool>* read) {
  const std::vector<ir::Field>& fields = object.layout.fields;
  std::vector<Hull> hulls;
  bool are_apart = true;
  for (const ir::Field& field : fields) {
    const FieldReader reader{object.layout, field, read};
    hulls.push_back(seen.is_varied ? reader.in_envelopes(seen) : reader.in_contents(seen));
    are_apart &= hulls.back().is_known;
    if (!hulls.back().is_known) hulls.back() = reader.in_extremes(seen);
  }
  const bool is_uniform = std::ranges::all_of(fields, [&](const ir::Field& field) {
    return field.scalar.type == fields[0].scalar.type && field.scalar.is_signed == fields[0].scalar.is_signed;
  });
  // In a buffer, a name with an index would stand for one element.
  const bool has_names = object.role == ir::Role::value || !fields[0].suffix.starts_with('[');
  const bool is_joined = is_uniform && (!are_apart || !has_names || fields.size() > max_fields_apart);
  for (; is_joined && hulls.size() > 1; hulls.pop_back()) hulls[0].include(hulls.back());
  std::vector<SeenRange> ranges;
  for (std::size_t i = 0; i < hulls.size(); ++i)
    if (const auto& [scalar, ends, is_finite, is_known] = hulls[i]; is_known && ends)
      ranges.push_back(
          {object.name + (is_joined ? "" : fields[i].suffix), scalar, ends->first, ends->second, is_finite});
  return ranges;
}

}  // namespace cldrift::devices
