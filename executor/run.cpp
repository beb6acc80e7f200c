#include "executor/run.h"

#include <array>

namespace cldrift::executor {

Bits LaunchInputs::value(Place place, ir::Scalar scalar) const {
  return launch_.arguments[place.object].read(place.offset, scalar.type);
}

std::string_view name_of(Ending ending) {
  constexpr std::array names{
      "cleanly",       "overrun",       "barrier-divergence", "hang",       "out-of-bounds",
      "before-buffer", "outside-image", "uninitialised",      "misaligned", "undefined",
      "race",          "steps-spent",   "unsupported",        "interrupted"};
  return names.at(static_cast<std::size_t>(ending));
}

}  // namespace cldrift::executor
