#include "devices/compare/buffer_gap.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "tools/device/trace_format.h"

namespace cldrift::devices {
namespace {

using ir::Bits;
using Sides = std::span<const report::Bytes* const>;

constexpr double infinity = std::numeric_limits<double>::infinity();

class Meter {
 public:
  Meter(Sides sides, std::span<const ir::Tolerance> tolerances) : sides_(sides), tolerances_(tolerances) {}

  MeasuredGap result;

  // Of any two sides, those with the least and the greatest value are furthest apart, by every measure.
  void add(std::size_t at, std::uint64_t offset, ir::Scalar scalar, bool is_exact) {
    const Bits first = bits_at(0, at, scalar.type);
    bool are_alike = true;
    for (std::size_t side = 1; side < sides_.size(); ++side)
      are_alike &= bits_at(side, at, scalar.type) == first;
    if (are_alike) return;
    if (is_exact && ir::is_float(scalar.type))
      scalar = {ir::integer_type(8 * ir::size_of(scalar.type)), true};
    std::size_t nans = 0;
    std::pair<ir::Real, Bits> least{ir::infinity, first};
    std::pair<ir::Real, Bits> greatest{-ir::infinity, first};
    for (std::size_t side = 0; side < sides_.size(); ++side) {
      const Bits bits = bits_at(side, at, scalar.type);
      const ir::Real value = scalar.type == ir::Type::f64 ? ir::as_double(bits) : scalar.value(bits);
      nans += std::isnan(value) ? 1 : 0;
      if (value <= least.first) least = {value, bits};
      if (value >= greatest.first) greatest = {value, bits};
    }
    if (nans == sides_.size()) return;
    const ir::Real size = std::max(std::fabs(least.first), std::fabs(greatest.first));
    const bool is_infinite = nans > 0 || std::isinf(size);
    const double gap = is_infinite ? infinity : static_cast<double>(greatest.first - least.first);
    const bool is_beyond = is_infinite || is_exact ||
                           (gap > 0 && std::ranges::none_of(tolerances_, [&](const ir::Tolerance& each) {
                              return each.accepts(scalar, least.second, greatest.second);
                            }));
    report::Gap& all = result.gap;
    if (!all.differs || std::pair(is_beyond, gap) > std::pair(all.is_beyond, widest_)) {
      result.widest_at = offset;
      widest_ = gap;
    }
    all.absolute = std::max(all.absolute, gap);
    if (gap > 0)
      all.relative = std::max(all.relative, is_infinite ? infinity : gap / static_cast<double>(size));
    ++all.elements;
    all.lone_nans += nans > 0 ? 1 : 0;
    all.differs = true;
    all.is_beyond |= is_beyond;
  }

 private:
  Bits bits_at(std::size_t side, std::size_t at, ir::Type type) const {
    const report::Bytes& bytes = *sides_[side];
    Bits bits = 0;
    if (at + sizeof(Bits) <= bytes.size())
      std::memcpy(&bits, &bytes[at], sizeof(Bits));
    else
      std::memcpy(&bits, &bytes[at], ir::size_of(type));
    return bits & ir::mask_of(type);
  }

  Sides sides_;
  std::span<const ir::Tolerance> tolerances_;
  double widest_ = 0;
};

}  // namespace

MeasuredGap gap_between(Sides sides, std::uint64_t stride, const ir::Layout& layout,
                        std::span<const ir::Tolerance> tolerances, const std::set<std::uint32_t>& exact) {
  Meter meter(sides, tolerances);
  const std::size_t size = sides[0]->size();
  const std::size_t block = stride == 1 ? size : trace_format::block_size;
  for (std::size_t start = 0; start < size; start += block) {
    const std::uint64_t begin = start * stride;
    const std::uint64_t end = begin + std::min(block, size - start);
    for (std::uint64_t element = begin - begin % layout.size; element < end; element += layout.size)
      for (const ir::Field& field : layout.fields)
        if (const std::uint64_t offset = element + field.offset;
            offset >= begin && offset + ir::size_of(field.scalar.type) <= end)
          meter.add(start + (offset - begin), offset, field.scalar,
                    !exact.empty() && exact.contains(field.offset));
  }
  if (stride > 1) meter.result.gap.measured = report::Gap::Measured::part;
  meter.result.gap.differs |= stride > 1;
  return meter.result;
}

}  // namespace cldrift::devices
