// Joins the units of a linked program into one text, in which each means what it meant alone.
#pragma once

#include "devices/recorded_sources.h"

namespace cldrift::devices {

// Adds the other units to a compiled source, which is the unit with this index, if its kernels need them.
// Where that cannot be done, the calls stay without a definition and the source gets a warning.
void link(RecordedSource& source, const std::vector<RecordedSource>& units, std::size_t own);

}  // namespace cldrift::devices
