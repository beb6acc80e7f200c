// From a blamed kernel to its lines in the user's own file, and to the command that would pin them.
#pragma once

#include "devices/compare/measure.h"

namespace cldrift::devices {

class Culprits {
 public:
  // `command` is the program's, and empty if only its records are at hand.
  Culprits(const Catalog& catalog, Words command) : catalog_(catalog), command_(std::move(command)) {}

  // By the check that `--observed` uses, on the first run that is not as written. Throws ir::InputError,
  // which says why there are none.
  report::BlamedLines lines_of(const Start& start);
  Words commands_for(const std::vector<Records::KernelKey>& kernels);

 private:
  // A file that the host put into the program, and that gives the kernel the same code alone. Null if there
  // is none.
  const RecordedSource* own_file_of(const KnownKernel& known);

  const Catalog& catalog_;
  Words command_;
  std::map<std::string, std::vector<RecordedSource>> files_;  // by program
};

}  // namespace cldrift::devices
