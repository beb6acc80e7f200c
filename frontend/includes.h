// Makes one text of a source and its headers, for a compiler that cannot see these files.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "ir/kernel.h"

namespace cldrift::frontend {

struct Headers {
  std::vector<std::string> folders;
  std::map<std::string, std::string> given;  // texts by name, as clCompileProgram takes them
};

struct Inlined {
  std::string text;
  bool is_whole = true;              // no #include is left
  std::vector<std::string> headers;  // the paths of those that were put in
};

// Conditions are not evaluated, so the text means to any compiler what the files would. An #include of a
// macro, or of a file that is not found, stays. Throws ir::InputError past 64 MiB.
Inlined inline_includes(const ir::SourceFile& source, const Headers& headers);

}  // namespace cldrift::frontend
