// From a plan to the files on disk.
#pragma once

#include "driver/project/discover.h"
#include "repair/plan.h"

namespace cldrift::driver {

struct Change {
  std::string path;
  std::string before;
  std::string after;
  bool is_new = false;
};

// Only where a write fails, and so does putting the files before it back.
struct PartlyWritten : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// These throw ir::InputError.

// `compiled` holds the texts that the plan was made for. What compiling leaves out of a file, such as a
// byte-order mark or the wrapper of a raw string, stays as it is.
std::vector<Change> source_changes(const Project& project, const repair::Files& compiled,
                                   const repair::Plan& plan);

// As a patch names it.
std::string path_in_patch(const std::string& path);

// In the unified form that `patch -p0` and `git apply -p0` take, one after the other.
struct Patch {
  std::string own;      // to the user's code
  std::string library;  // what then adds the copies of portable functions
};
Patch patch_of(const std::vector<Change>& changes);

// Refuses a file that has changed since it was read, or that a new one cannot stand in for.
void check_writable(const std::vector<Change>& changes);
// Writes all the files or none. The caller holds back signals.
void write_changes(const std::vector<Change>& changes);

}  // namespace cldrift::driver
