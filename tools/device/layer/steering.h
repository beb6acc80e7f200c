// Gives the host one device, whichever platform and type it asks for.
#pragma once

#include <string>

#include "dispatch.h"

namespace cldrift::layer {

// As "NAME (PLATFORM)".
std::string name_of(cl_device_id device);

// Picks the first device that has this text in its name, in any case. If none has, the host finds none.
void steer_to(const std::string& text);

}  // namespace cldrift::layer
