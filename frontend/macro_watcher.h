// Notices when the preprocessed text may depend on the device.
#pragma once

#include <memory>

#include "frontend/source_facts.h"

namespace clang {
class PPCallbacks;
class Preprocessor;
}  // namespace clang

namespace cldrift::frontend {

// Any name may be some compiler's, unless the source or its options define it. Sets `tests_device_macros`.
std::unique_ptr<clang::PPCallbacks> make_macro_watcher(clang::Preprocessor& preprocessor, SourceFacts& facts);

}  // namespace cldrift::frontend
