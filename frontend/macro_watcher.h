// Logs the names on which the preprocessed text may depend.
#pragma once

#include "frontend/macro_log.h"

namespace clang {
class Preprocessor;
}  // namespace clang

namespace cldrift::frontend {

// The log must outlive the preprocessing.
void watch_macros(clang::Preprocessor& preprocessor, MacroLog& log);

}  // namespace cldrift::frontend
