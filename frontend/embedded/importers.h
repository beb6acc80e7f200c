// What a host does to the strings that it takes from other files, by an import, an include or the linker.
#pragma once

#include "frontend/embedded/programs.h"

namespace cldrift::frontend::embedded {

// Marks each program that this file joins with other text or fills in.
void follow_into(const ir::SourceFile& importer, Programs& programs);

}  // namespace cldrift::frontend::embedded
