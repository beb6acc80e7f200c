// Logs the names on which the preprocessed text may depend.
#pragma once

#include "frontend/macro_log.h"
#include "frontend/math_reader.h"

namespace cldrift::frontend {

// The log must outlive the preprocessing. The conditionals of the math library are left out: they only
// withhold the overloads for types that a device lacks.
void watch_macros(clang::Preprocessor& preprocessor, MathReader& math, MacroLog& log);

}  // namespace cldrift::frontend
