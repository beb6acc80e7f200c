// Takes each kernel of a project from the cache, or has a worker check it.
#pragma once

#include "driver/exec/serialise.h"
#include "driver/project/discover.h"

namespace cldrift::driver {

struct Checked {
  Outline outline;
  report::File file;  // no gate has seen it
};

// Gives the file the errors of its outline, unless it is a fragment that was found in a folder or a string
// that may be one. That is skipped.
void take_errors(const Project& project, const Unit& unit, Checked& checked);

// One for each unit, whatever the number of workers and the state of the cache. `outlined` is called once, as
// soon as all outlines are known, and may throw to end the run. Throws Interrupted.
std::vector<Checked> check_units(const Project& project,
                                 const std::function<void(const std::vector<Checked>&)>& outlined);

}  // namespace cldrift::driver
