#include "executor/run.h"

#include <array>

namespace cldrift::executor {

Bits LaunchInputs::value(Place place, ir::Scalar scalar) const {
  const std::vector<std::uint8_t>& bytes = launch_.arguments[place.object].bytes;
  Bits bits = 0;
  for (unsigned i = 0; i < ir::size_of(scalar.type) && place.offset + i < bytes.size(); ++i)
    bits |= Bits{bytes[place.offset + i]} << (8 * i);
  return bits;
}

std::string_view name_of(Ending ending) {
  constexpr std::array names{"cleanly",       "overrun",       "barrier-divergence", "hang",
                             "out-of-bounds", "uninitialised", "undefined",          "race",
                             "steps-spent",   "unsupported"};
  return names.at(static_cast<std::size_t>(ending));
}

}  // namespace cldrift::executor
