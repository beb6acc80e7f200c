// Records, for `cldrift compare`, every launch with what it found and what it left.
#pragma once

#include "launches.h"

namespace cldrift::layer {

std::unique_ptr<Observer> make_trace(const std::string& folder);

}  // namespace cldrift::layer
