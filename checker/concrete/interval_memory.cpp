// The values and the memory of an enclosure.
#include <cstring>

#include "checker/concrete/interval_executor.h"

namespace cldrift::checker {

using executor::Item;
using executor::Place;

Possible Possible::as(ir::Type wanted) const {
  if (wanted == type) return *this;
  return bits ? exactly(wanted, *bits) : any(wanted);
}

bool Possible::is_unbounded() const { return bounds::covers(fact.range, bounds::any_fact(type).range); }

bool Possible::admits(ir::Bits value) const {
  if (!ir::is_float(type))
    return fact.range.contains(ir::Scalar{type, true}.value(value)) ||
           fact.range.contains(ir::Scalar{type}.value(value));
  return ir::is_nan(type, value) ? fact.nan : fact.range.contains(ir::float_value(type, value));
}

Overlay::Key Overlay::key_of(Place place, Item item) const {
  return {place, model_->kernel.objects[place.object].space == ir::Space::private_memory ? item : 0};
}

bool Overlay::holds(Place place, ir::Type type) const {
  if (ir::index_of(place.object) >= model_->kernel.objects.size()) return false;
  const ir::Object& object = model_->kernel.objects[place.object];
  const std::uint64_t size =
      object.size != 0 || !object.is_argument() ? object.size : launch_->arguments[place.object].size;
  return place.offset <= size && ir::size_of(type) <= size - place.offset &&
         place.offset % model_->flow.granule[place.object] == 0;
}

void Overlay::store(Place place, Item item, const Possible& value) {
  const auto shared = std::make_shared<const Possible>(value);
  for (unsigned byte = 0; byte < ir::size_of(value.type); byte += model_->flow.granule[place.object])
    granules_[key_of({place.object, place.offset + byte}, item)] = {shared, byte};
}

// A value that is read whole keeps its own type, so that a copy made of integers loses nothing.
Possible Overlay::load(Place place, Item item, ir::Type type) const {
  const ir::Object& object = model_->kernel.objects[place.object];
  const unsigned step = model_->flow.granule[place.object];
  const auto first = granules_.find(key_of(place, item));
  bool whole = first != granules_.end() && ir::size_of(first->second.value->type) == ir::size_of(type);
  std::optional<ir::Bits> bits = 0;
  for (unsigned byte = 0; byte < ir::size_of(type); byte += step) {
    const auto found = granules_.find(key_of({place.object, place.offset + byte}, item));
    const bool stored = found != granules_.end();
    whole = whole && stored && found->second.value == first->second.value && found->second.byte == byte;
    const ir::Type part_type = ir::integer_type(8 * step);
    std::optional<ir::Bits> part;
    if (stored && found->second.value->bits) part = *found->second.value->bits >> (8 * found->second.byte);
    if (!stored && object.is_input())
      part = launch_->arguments[place.object].read(place.offset + byte, part_type);
    if (!stored && object.initial)
      std::memcpy(&part.emplace(0), &(*object.initial)[place.offset + byte], step);
    bits =
        bits && part ? std::optional(*bits | (*part & ir::mask_of(part_type)) << (8 * byte)) : std::nullopt;
  }
  if (whole) return *first->second.value;
  return bits ? Possible::exactly(type, *bits & ir::mask_of(type)) : Possible::any(type);
}

bool Overlay::has_exact_results() const {
  return std::ranges::all_of(granules_, [&](const auto& entry) {
    const Possible& value = *entry.second.value;
    return value.bits || (bounds::is_point(value.fact.range) && !value.fact.nan) ||
           !model_->kernel.objects[entry.first.first.object].is_result();
  });
}

}  // namespace cldrift::checker
