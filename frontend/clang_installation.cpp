#include "frontend/clang_installation.h"

#include <clang/Basic/Version.inc>

#include "support/installation.h"

namespace cldrift::frontend {

std::string clang_version() { return CLANG_VERSION_STRING; }

std::string clang_headers() { return support::bundled("clang-headers").value_or(CLDRIFT_CLANG_HEADERS); }

}  // namespace cldrift::frontend
