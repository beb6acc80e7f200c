// Finds the headers of a source while it is built, since records may be read where those files are not.
#pragma once

#include <map>
#include <string>

namespace cldrift::layer {

// Texts, by the name that an #include gives.
using Headers = std::map<std::string, std::string>;

// `given` and all that the source may include, in any arm. Only `given`, if one name stands for two files.
Headers headers_of(const std::string& source, const std::string& options, const Headers& given);

}  // namespace cldrift::layer
