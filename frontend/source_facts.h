// What Clang knows about the source and LLVM's IR forgets: ranges, names and declared types.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "frontend/annotations.h"
#include "ir/kernel.h"

namespace cldrift::frontend {

struct KernelFacts {
  std::string name;
  std::string symbol;
  ir::Span span;
  std::vector<ir::Object> arguments;
  std::optional<ir::Extent> required_local_size;
  std::optional<unsigned> required_sub_group_size;
  std::vector<Annotation> annotations;
};

// File name without leading "./", line and column, as debug locations give them.
using DebugPlace = std::tuple<std::string, unsigned, unsigned>;

struct SourceFacts {
  std::vector<KernelFacts> kernels;
  std::map<DebugPlace, ir::Span> spans;
  std::vector<Annotation> loose_annotations;  // those that no kernel has claimed, or can
  bool says_double = false;
  std::size_t double_literals = 0;
  bool has_foreign_pragmas = false;
  bool knows_math = false;  // it holds sections of cldrift_math.h, and nothing alters them
  std::string unmodelled;   // something in the file that no proof can cover, if there is any
};

}  // namespace cldrift::frontend
