// What the preprocessor was asked while it read a file, and which arms it took.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "ir/kernel.h"

namespace cldrift::frontend {

// The uses of a name that the source itself had not defined or undefined by then.
struct MacroUse {
  std::string name;   // `__has_builtin(x)` also asks for `__has_builtin_x`, once that operator is redefined
  std::string value;  // as spelled; empty if it is undefined
  ir::Span span;      // of the first
  bool tests_definition = false;
  bool tests_value = false;
  bool is_in_code = false;
  bool is_defined_later = false;     // by the source, so it is an include guard or has a default
  bool is_more_than_guard = false;   // it chooses between arms, or the value of its default is read
  std::set<std::uint64_t> compared;  // the numbers on the lines that read it
};

struct Conditional {
  ir::Span span;
  bool is_taken = false;
};

struct MacroLog {
  std::vector<MacroUse> uses;             // in the order of their first
  std::vector<Conditional> conditionals;  // each `#if`, `#elif` and the like that was evaluated
  std::set<std::string> enabled;          // by `#pragma OPENCL EXTENSION`

  const MacroUse* find(std::string_view name) const {
    for (const MacroUse& use : uses)
      if (use.name == name) return &use;
    return nullptr;
  }
};

}  // namespace cldrift::frontend
