// Which facts about the host held in every launch that was recorded of a kernel.
#pragma once

#include "devices/records.h"

namespace cldrift::devices {

// Of an image that always had the same one, if that can be stated.
std::optional<ir::ImageFormat> seen_format(const Records::Argument& image);

// Null if some are missing.
const std::vector<Records::Call>* all_calls(const Records& records, const Records::KernelKey& key);

// Whether the records show an annotation to have held. What they cannot tell has not.
bool always_held(const Records& records, const Records::KernelKey& key, const ir::Kernel& kernel,
                 const std::string& annotation);

// The numbers of "16x16".
std::vector<std::uint64_t> numbers_in(const std::string& size);

}  // namespace cldrift::devices
