// Records, for `cldrift capture`, what each kernel is given.
#pragma once

#include "launches.h"

namespace cldrift::layer {

std::unique_ptr<Observer> make_capture(const std::string& path);

}  // namespace cldrift::layer
