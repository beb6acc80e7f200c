// What the functions of common libraries do with a text, by their names.
#pragma once

#include <string_view>

namespace cldrift::frontend::embedded {

// It gives its argument back as the same text.
bool keeps_text(std::string_view callee);
// What it gives is the same program, or holds it.
bool copies_text(std::string_view callee);
// Called on a text, it gives another.
bool fills_in(std::string_view method);
bool takes_template(std::string_view name);
// A copy in a buffer is made to be added to, and the buffer would not grow with an edit.
bool takes_piece(std::string_view name);
bool only_looks(std::string_view callee);
// It hands the text to the driver.
bool is_of_opencl(std::string_view callee);
// It is of the OpenCL API, none of whose results is a text.
bool is_of_api(std::string_view callee);

}  // namespace cldrift::frontend::embedded
