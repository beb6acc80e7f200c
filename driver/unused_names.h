// Names that match nothing. A misspelt one would otherwise check something else than was meant, without a
// word.
#pragma once

#include "driver/exec/scheduler.h"

namespace cldrift::driver {

struct Unmatched {
  Words errors;  // on the command line, and where a proof is required
  std::vector<report::Note> notices;
};

// Nothing, if some file did not compile: the name may be in there.
Unmatched find_unmatched(const Project& project, const std::vector<Checked>& all);

}  // namespace cldrift::driver
