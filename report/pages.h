// The page of each check. docs/checks/ holds the text, and the build puts it into the program.
#pragma once

#include "report/report.h"

namespace cldrift::report {

// The sentence after the title.
std::string summary_of(Check check);
// The whole page as plain text, with its examples indented.
std::string explanation_of(Check check);

}  // namespace cldrift::report
