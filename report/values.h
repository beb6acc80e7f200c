// The bytes of a witness as numbers.
#pragma once

#include "report/report.h"

namespace cldrift::report {

// Fills in `scalar` and `lanes`, if every field has the same type.
void name_type(Argument& argument, const ir::Layout& layout);

// "out[3]" or "out[3], lane 1" for the number with this index.
std::string name_of_value(const Argument& argument, std::size_t index);

// Without a known type, each four bytes are shown in hexadecimal.
std::vector<std::string> values_of(const Bytes& bytes, const std::string& scalar);

}  // namespace cldrift::report
