// The frame of a page that needs no other file and no network.
#pragma once

#include "report/markup.h"

namespace cldrift::report {

// `script` is the name of one in this folder.
std::string page_of(std::string_view title, const Markup& body, std::string_view script);

}  // namespace cldrift::report
