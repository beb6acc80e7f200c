// The bytes of a witness as numbers.
#pragma once

#include "report/report.h"

namespace cldrift::report {

// "float" or "uchar", if every field has that type. Otherwise it is empty.
std::string scalar_of(const ir::Layout& layout);

// Without a known type, each four bytes are shown in hexadecimal.
std::vector<std::string> values_of(const Bytes& bytes, const std::string& scalar);

}  // namespace cldrift::report
