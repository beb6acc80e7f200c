// `cldrift fix`: one plan for all the findings of a job, checked as a whole.
#pragma once

#include "driver/fix/write_back.h"
#include "driver/run.h"

namespace cldrift::driver {

struct Goal {
  report::Severity least = report::Severity::medium;  // of the findings to remove
  bool is_identical = false;                          // pin every choice that an edit can
  bool includes_math = false;                         // in place of a copy of what is needed
};

struct Repaired {
  report::Report report;            // of the unedited files
  std::vector<report::Note> notes;  // what was done and what is left, at places in the unedited files
  std::vector<Change> changes;
  Words reminders;  // of what the host has to follow
  unsigned warnings_before = 0;
  unsigned warnings_after = 0;
};

// Writes nothing. Throws ir::InputError.
Repaired fix(const Job& job, Goal goal);

}  // namespace cldrift::driver
