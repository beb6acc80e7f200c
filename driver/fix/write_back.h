// From a plan to the files on disk.
#pragma once

#include "driver/kernel_task.h"
#include "repair/plan.h"

namespace cldrift::driver {

struct Change {
  std::string path;
  std::string before;
  std::string after;
  bool is_new = false;
};

// These throw ir::InputError.

// `compiled` holds the texts that the plan was made for. What compiling leaves out of a file, such as a
// byte-order mark or the wrapper of a raw string, stays as it is.
std::vector<Change> source_changes(const repair::Files& compiled, const repair::Plan& plan);

// Adds a section for the task's file to its cldrift.toml, or to a new one beside it.
void add_option_change(const KernelTask& task, const report::Fix& fix, std::vector<Change>& changes);

// In the unified form that `patch -p0` and `git apply -p0` take.
std::string diff_of(const Change& change);

// Writes all the files or none, and none if one has changed since it was read.
void write_changes(const std::vector<Change>& changes);

}  // namespace cldrift::driver
