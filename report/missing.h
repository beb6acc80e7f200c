// Compile errors, grouped by the macro, type, function or header that a host would have supplied.
#pragma once

#include "report/report.h"

namespace cldrift::report {

struct Lack {
  Missing kind = Missing::macro;
  std::string name;
  std::optional<std::string> found_in;
  std::vector<std::string> files;

  std::string remedy() const;
};

// What most files lack comes first.
std::vector<Lack> lacks_of(std::span<const File> files);

// The remark on a file that compiles without these macros, although it tests them.
std::string arms_not_compiled(const std::vector<std::string>& macros);
bool is_about_arms(const Note& notice);

}  // namespace cldrift::report
