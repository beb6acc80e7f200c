// Users' text, made safe to show on a terminal.
#pragma once

#include <string>
#include <string_view>

namespace cldrift::report {

// Writes each control character but the tab as Clang does, such as <U+001B>. So it does with the marks that
// change the direction of text.
std::string escaped(std::string_view text);
// The same for each line of a text.
std::string escaped_lines(std::string_view text);

}  // namespace cldrift::report
