// What workers send and the cache stores, as sequences of texts with their lengths.
#pragma once

#include <optional>

#include "driver/kernel_task.h"

namespace cldrift::driver {

std::string pack(const Words& fields);
// Takes one field off the front, if all of it is there.
std::optional<std::string_view> take_field(std::string_view& packed);
Words unpack(std::string_view packed);

// What compiling a unit showed.
struct Outline {
  std::vector<report::Error> errors;
  std::vector<frontend::KernelOutline> kernels;
  frontend::Lookups lookups;
  bool is_fragment = false;
};

report::Error to_report(const frontend::Error& error);
std::string pack(const frontend::Translation& translation);
Outline unpack_outline(std::string_view packed);

std::string pack(const std::vector<frontend::Region>& regions);
std::vector<frontend::Region> unpack_regions(std::string_view packed);

}  // namespace cldrift::driver
